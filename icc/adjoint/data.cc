#include "icc/adjoint/data.h"

#include <cstring>
#include <string>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

constexpr int kUnpackingTag = 0;

template <typename Number>
void store_as(const double* values, std::int64_t count, std::byte* packed) {
  for (std::int64_t index = 0; index < count; ++index) {
    const auto number = static_cast<Number>(values[index]);
    std::memcpy(packed + index * sizeof number, &number, sizeof number);
  }
}

template <typename Number>
void load_as(const std::byte* packed, std::int64_t count, double* values) {
  for (std::int64_t index = 0; index < count; ++index) {
    Number number = 0;
    std::memcpy(&number, packed + index * sizeof number, sizeof number);
    values[index] = number;
  }
}

}  // namespace

std::int64_t Typed::bytes() const {
  if (count < 0)
    throw Failure(MPI_ERR_COUNT, "a count is " + std::to_string(count) + "; pass 0 or more");
  const Layout& shape = layout();
  if (buffer == MPI_IN_PLACE)
    throw Failure(MPI_ERR_BUFFER, "this buffer cannot be MPI_IN_PLACE; pass an address");
  const bool starts_at_buffer =
      shape.is_dense || (!shape.fields.empty() && shape.fields[0].offset == 0);
  if (buffer == nullptr && starts_at_buffer && count * shape.size > 0)
    throw Failure(MPI_ERR_BUFFER, "a buffer is null; pass an address");
  return count * shape.size;
}

void Typed::pack(std::byte* packed) const {
  const std::int64_t length = bytes();
  if (length == 0) return;
  if (layout().is_dense) {
    std::memcpy(packed, buffer, length);
  } else {
    addon::pack(buffer, count, type, packed, length);
  }
}

void Typed::unpack(const std::byte* packed, std::int64_t length) const {
  if (length == 0) return;
  if (layout().is_dense) {
    std::memcpy(buffer, packed, length);
  } else if (length == bytes()) {
    addon::unpack(buffer, count, type, packed, length);
  } else {
    // Unlike MPI_Unpack, this can stop inside an element.
    MPI_Comm channel = session().channel;
    const int self = rank_in(channel);
    check(MPI_Sendrecv(packed, packed_length(length), MPI_PACKED, self, kUnpackingTag, buffer,
                       count, type, self, kUnpackingTag, channel, MPI_STATUS_IGNORE));
  }
}

MPI_Datatype tangent_type(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) return type;  // MPI may ignore it on this rank.
  MPI_Datatype plain = plain_type_of(type);
  if (!layout_of(plain).is_active() || &tool() == &kPlainNumbers) return plain;
  throw Failure(MPI_ERR_TYPE,
                "tangent mode takes plain numbers; derive the type from MPI_DOUBLE or MPI_FLOAT");
}

void ActiveData::add(const Typed& data) {
  if (data.bytes() == 0) return;
  std::vector<Field> fields;
  data.layout().append_to(fields, 0, data.count);
  for (const Field& field : fields) add(data.buffer, field);
}

void ActiveData::add(void* base, Field field) {
  std::byte* const first = displaced(base, field.offset);
  field.offset = reinterpret_cast<std::intptr_t>(first);
  fields_.push_back(field);
  bytes_ += field.packed_bytes();
  has_only_doubles_ &= field.kind == Kind::doubles;
  if (field.kind == Kind::passive) return;
  runs_.push_back({first, static_cast<std::size_t>(field.count), field.kind == Kind::floats});
  actives_ += field.count;
}

ActiveData ActiveData::front(std::int64_t length) const {
  ActiveData part;
  for (Field field : fields_) {
    const std::int64_t room = (length - part.bytes_) / Field::unit(field.kind);
    const bool is_cut = room < field.count;
    if (is_cut) field.count = room;
    if (field.count > 0) part.add(nullptr, field);
    if (is_cut) break;
  }
  return part;
}

std::int64_t ActiveData::bytes_in_memory() const {
  std::int64_t total = 0;
  for (const Field& field : fields_) total += field.bytes_in_memory();
  return total;
}

bool ActiveData::has_passive_fields() const { return runs_.size() != fields_.size(); }

void ActiveData::pack(std::byte* packed) const {
  if (has_only_doubles_) return tool().read(elements(), reinterpret_cast<double*>(packed));
  const Words values(actives_);
  tool().read(elements(), values.data());
  const double* next = values.data();
  for (const Field& field : fields_) {
    if (field.kind == Kind::passive) {
      std::memcpy(packed, displaced(nullptr, field.offset), field.count);
    } else {
      (field.kind == Kind::floats ? store_as<float> : store_as<double>)(next, field.count, packed);
      next += field.count;
    }
    packed += field.packed_bytes();
  }
}

const double* ActiveData::unpack(const std::byte* packed, Words& scratch) const {
  if (has_only_doubles_) return reinterpret_cast<const double*>(packed);
  scratch = Words(actives_);
  double* next = scratch.data();
  for (const Field& field : fields_) {
    if (field.kind == Kind::passive) {
      std::memcpy(displaced(nullptr, field.offset), packed, field.count);
    } else {
      (field.kind == Kind::floats ? load_as<float> : load_as<double>)(packed, field.count, next);
      next += field.count;
    }
    packed += field.packed_bytes();
  }
  return scratch.data();
}

}  // namespace icc::ampi
