#include "icc/adjoint/source/reals.h"

#include <algorithm>
#include <cstring>

#include "icc/adjoint/errors.h"

namespace icc::ampi {
namespace {

Kind kind_of(core::Number number) {
  using enum core::Family;
  if (number.family < real) return Kind::passive;
  const int bytes = number.family >= complex ? number.size / 2 : number.size;
  if (bytes == 4 || bytes == 8) return bytes == 4 ? Kind::floats : Kind::doubles;
  throw UsageError(MPI_ERR_TYPE, "the datatype has real numbers of " + std::to_string(bytes) +
                                     " bytes, whose adjoints cannot be sent; use those of 4 or 8");
}

// The packed numbers say what the bytes are, and the type map where they come from.
Reals find_reals(const HostType& type) {
  Reals reals{.runs = {},
              .packed_starts = {},
              .size = type.size,
              .extent = type.extent,
              .is_predefined = type.element == &type};
  core::PackedNumbers numbers = bridged::packed_numbers_of(type.handle);
  auto stretch = numbers.runs.begin();
  std::int64_t packed = 0;
  core::for_each_run(type.map, [&](std::int64_t offset, std::int64_t left, int /*mark*/) {
    while (left > 0) {
      const std::int64_t bytes = std::min(left, stretch->bytes);
      if (const Kind kind = kind_of(stretch->number); kind != Kind::passive) {
        reals.has_complex |= stretch->number.family >= core::Family::complex;
        reals.runs.push_back({offset, bytes / Field::unit(kind), kind == Kind::floats});
        reals.packed_starts.push_back(packed);
        reals.count += reals.runs.back().count;
        reals.real_bytes += bytes;
      }
      offset += bytes;
      packed += bytes;
      left -= bytes;
      if ((stretch->bytes -= bytes) == 0) ++stretch;
    }
  });
  return reals;
}

}  // namespace

const std::shared_ptr<const Reals>& reals_of(MPI_Datatype type) {
  const HostType& decoded = type_of(type);
  std::shared_ptr<const Reals>& reals = fields_of(decoded).reals;
  if (reals == nullptr) reals = std::make_shared<Reals>(find_reals(decoded));
  return reals;
}

std::int64_t Reals::in_front(std::int64_t bytes) const {
  if (count == 0) return 0;
  std::int64_t total = bytes / size * count;
  const std::int64_t rest = bytes % size;
  for (std::size_t index = 0; index < runs.size() && packed_starts[index] < rest; ++index) {
    const RealRun& run = runs[index];
    total += std::min(run.count, (rest - packed_starts[index]) / (run.is_float ? 4 : 8));
  }
  return total;
}

void Reals::list(std::int64_t offset, std::int64_t length, std::vector<RealRun>& all) const {
  const bool is_one_run = runs.size() == 1 && runs[0].bytes() == extent;
  for (; length > 0; offset += extent) {
    for (auto run = runs.begin(); run != runs.end() && length > 0; ++run) {
      const RealRun next{offset + run->offset, is_one_run ? length : std::min(run->count, length),
                         run->is_float};
      length -= next.count;
      if (!all.empty() && all.back().is_float == next.is_float &&
          all.back().offset + all.back().bytes() == next.offset) {
        all.back().count += next.count;
      } else {
        all.push_back(next);
      }
    }
  }
}

void RealArray::append(const Typed& data) {
  if (data.bytes() == 0) return;
  const Reals& reals = *reals_of(data.type);
  append(data.buffer, reals, data.count * reals.count);
}

void RealArray::append(void* buffer, const Reals& reals, std::int64_t length) {
  reals.list(reinterpret_cast<std::intptr_t>(buffer), length, runs_);
  size_ += length;
}

void RealArray::append(void* base, RealRun run) {
  run.offset += reinterpret_cast<std::intptr_t>(base);
  runs_.push_back(run);
  size_ += run.count;
}

double* RealArray::in_place() const {
  if (runs_.size() != 1 || runs_[0].is_float || runs_[0].offset % 8 != 0) return nullptr;
  return reinterpret_cast<double*>(displaced(nullptr, runs_[0].offset));
}

// Calls visit(its first byte, its length, the index of its first number, a zero of its type).
template <typename Visit>
void RealArray::for_each_run(Visit visit) const {
  std::int64_t done = 0;
  for (const auto& [address, count, is_float] : runs_) {
    std::byte* const first = displaced(nullptr, address);
    is_float ? visit(first, count, done, 0.0F) : visit(first, count, done, 0.0);
    done += count;
  }
}

void RealArray::copy_to(double* numbers) const {
  for_each_run([&]<typename T>(std::byte* run, std::int64_t count, std::int64_t done, T) {
    convert<T, double>(run, count, numbers + done);
  });
}

const double* RealArray::read(Words& scratch) const {
  if (const double* const numbers = in_place()) return numbers;
  scratch = Words(size_);
  copy_to(scratch.data());
  return scratch.data();
}

void RealArray::write(const double* numbers) const {
  for_each_run([&]<typename T>(std::byte* run, std::int64_t count, std::int64_t done, T) {
    convert<double, T>(numbers + done, count, run);
  });
}

void RealArray::add(const double* numbers) const {
  if (double* const sums = in_place())
    return iCC_detail_combine(detail::Operator::sum, iCC_g_DOUBLE, numbers, sums, size_);
  for_each_run([&]<typename T>(std::byte* run, std::int64_t count, std::int64_t done, T sum) {
    for (std::int64_t index = 0; index < count; ++index, run += sizeof sum) {
      std::memcpy(&sum, run, sizeof sum);  // In a packed structure it may lie at any address.
      sum += static_cast<T>(numbers[done + index]);
      std::memcpy(run, &sum, sizeof sum);
    }
  });
}

void RealArray::zero() const {
  for (const RealRun& run : runs_) std::memset(displaced(nullptr, run.offset), 0, run.bytes());
}

}  // namespace icc::ampi
