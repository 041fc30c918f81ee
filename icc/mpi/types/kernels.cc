#include "icc/mpi/types/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <type_traits>

namespace icc::core {
namespace {

template <typename T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// Gives all NaNs one form and clears padding, so that equal results have equal bytes.
template <typename T>
void store(std::byte* to, T value) {
  using Limits = std::numeric_limits<T>;
  constexpr bool kIsX87 = std::is_floating_point_v<T> && Limits::digits == 64;
  constexpr std::size_t kUsed = kIsX87 ? 10 : sizeof value;
  if (std::isnan(value)) value = Limits::quiet_NaN();
  std::memcpy(to, &value, kUsed);
  if constexpr (kIsX87) std::memset(to + kUsed, 0, sizeof value - kUsed);
}

template <typename T>
void store(std::byte* to, std::complex<T> value) {
  store(to, value.real());
  store(to + sizeof(T), value.imag());
}

// Min or max, with the built-in kernels' rules for NaNs and signed zeros.
template <Operator kOp>
struct Extreme {
  template <typename T>
  static bool beats(T first, T second) {
    if (std::isnan(first)) return !std::isnan(second);
    return kOp == Operator::min ? first < second : first > second;
  }

  template <typename T>
  T operator()(T left, T right) const {
    if (left == right) return std::signbit(left) == (kOp == Operator::min) ? left : right;
    return beats(left, right) ? left : right;
  }
};

template <typename T, typename Combine>
void scalar_kernel(const std::byte* left, const std::byte* right, std::byte* out,
                   std::int64_t count, const void* /*context*/) {
  for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
    store(out + at, Combine{}(load<T>(left + at), load<T>(right + at)));
  }
}

template <Element kPart>
void complex_sum(const std::byte* left, const std::byte* right, std::byte* out, std::int64_t count,
                 const void* /*context*/) {
  static const Kernel kSum = builtin_reduction(kPart, Operator::sum)->kernel;
  kSum(left, right, out, 2 * count, nullptr);
}

// Fortran compilers disagree on .TRUE., and the host knows which one it was built for.
int ask_fortran_true() {
  const int in = 1;
  int inout = 1;
  PMPI_Reduce_local(&in, &inout, 1, MPI_LOGICAL, MPI_LOR);
  return inout;
}

template <typename T, Operator kOp>
void logical_kernel(const std::byte* left, const std::byte* right, std::byte* out,
                    std::int64_t count, const void* /*context*/) {
  static const auto kTrue = static_cast<T>(ask_fortran_true());
  constexpr auto kHolds = [](bool first, bool second) {
    if (kOp == Operator::lxor) return first != second;
    return kOp == Operator::land ? first && second : first || second;
  };
  for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
    store(out + at, kHolds(load<T>(left + at) != 0, load<T>(right + at) != 0) ? kTrue : T{0});
  }
}

std::optional<Element> element_of(Number number) {
  const auto size = static_cast<unsigned>(number.size);
  if (size > 8 || !std::has_single_bit(size)) return std::nullopt;
  const auto sized = [size](Element smallest) {
    return static_cast<Element>(static_cast<int>(smallest) + std::countr_zero(size));
  };
  switch (number.family) {
    case Family::c_signed:
    case Family::fortran_integer:
      return sized(Element::int8);
    case Family::c_unsigned:
    case Family::byte:
    case Family::boolean:
      return sized(Element::uint8);
    case Family::real:
      if (size < 4) return std::nullopt;
      return size == 4 ? Element::float32 : Element::float64;
    default:
      return std::nullopt;
  }
}

// Copies an index of `bytes`, and the commonest size without a call.
void move_index(std::byte* to, const std::byte* from, int bytes) {
  if (bytes == sizeof(int)) {
    store(to, load<int>(from));
  } else {
    std::memmove(to, from, bytes);
  }
}

void store_lower_index(Number index, const std::byte* left, const std::byte* right,
                       std::byte* out) {
  if (index.family == Family::c_signed && index.size == sizeof(int))
    return store(out, std::min(load<int>(left), load<int>(right)));
  builtin_reduction(*element_of(index), Operator::min)->kernel(left, right, out, 1, nullptr);
}

// The context is the pair's HostType.
template <typename Value, Operator kOp>
void location_kernel(const std::byte* left, const std::byte* right, std::byte* out,
                     std::int64_t count, const void* context) {
  const auto& pair = *static_cast<const HostType*>(context);
  const Number index = pair.meaning.index;
  const std::int64_t size = pair.size;
  const bool is_padded = size != pair.meaning.value.size + index.size;
  const std::int64_t index_offset = is_padded ? pair.meaning.aligned_index_offset() : sizeof(Value);
  for (std::int64_t at = 0; at < count * size; at += size) {
    const auto first = load<Value>(left + at);
    const auto second = load<Value>(right + at);
    const std::int64_t index_at = at + index_offset;
    const bool left_wins = Extreme<kOp>::beats(first, second);
    if (left_wins == Extreme<kOp>::beats(second, first)) {
      store_lower_index(index, left + index_at, right + index_at, out + index_at);
      store(out + at, Extreme<kOp>{}(first, second));
    } else {
      move_index(out + index_at, (left_wins ? left : right) + index_at, index.size);
      store(out + at, left_wins ? first : second);
    }
  }
}

template <Operator kOp>
Kernel location_kernel_for(Number value) {
  // In the order of Element.
  static constexpr std::array<Kernel, kElementCount> kKernels{
      location_kernel<std::int8_t, kOp>,   location_kernel<std::int16_t, kOp>,
      location_kernel<std::int32_t, kOp>,  location_kernel<std::int64_t, kOp>,
      location_kernel<std::uint8_t, kOp>,  location_kernel<std::uint16_t, kOp>,
      location_kernel<std::uint32_t, kOp>, location_kernel<std::uint64_t, kOp>,
      location_kernel<float, kOp>,         location_kernel<double, kOp>};
  if (value.family == Family::long_real) return location_kernel<long double, kOp>;
  const std::optional<Element> element = element_of(value);
  return element ? kKernels[static_cast<int>(*element)] : nullptr;
}

template <typename T>
Kernel logical_kernel_for(Operator op) {
  if (op == Operator::land) return logical_kernel<T, Operator::land>;
  return op == Operator::lor ? logical_kernel<T, Operator::lor> : logical_kernel<T, Operator::lxor>;
}

template <typename T>
Kernel sum_or_product(Operator op, Kernel sum = scalar_kernel<T, std::plus<>>) {
  return op == Operator::sum ? sum : scalar_kernel<T, std::multiplies<>>;
}

// For the numbers that have no built-in kernel.
Kernel scalar_kernel_for(Operator op, Number number) {
  switch (number.family) {
    case Family::fortran_logical:
      if (number.size == 1) return logical_kernel_for<std::int8_t>(op);
      if (number.size == 2) return logical_kernel_for<std::int16_t>(op);
      if (number.size == 4) return logical_kernel_for<std::int32_t>(op);
      return number.size == 8 ? logical_kernel_for<std::int64_t>(op) : nullptr;
    case Family::long_real:
      if (op == Operator::min) return scalar_kernel<long double, Extreme<Operator::min>>;
      if (op == Operator::max) return scalar_kernel<long double, Extreme<Operator::max>>;
      return sum_or_product<long double>(op);
    case Family::complex:
      if (number.size == 8)
        return sum_or_product<std::complex<float>>(op, complex_sum<Element::float32>);
      if (number.size != 16) return nullptr;
      return sum_or_product<std::complex<double>>(op, complex_sum<Element::float64>);
    case Family::long_complex:
      return sum_or_product<std::complex<long double>>(op);
    default:
      return nullptr;
  }
}

bool is_defined(Operator op, Family family) {
  const bool is_arithmetic = op == Operator::sum || op == Operator::prod;
  const bool is_order = op == Operator::min || op == Operator::max;
  const bool is_bitwise = op == Operator::band || op == Operator::bor || op == Operator::bxor;
  const bool is_logical = !is_arithmetic && !is_order && !is_bitwise;
  switch (family) {
    case Family::c_signed:
    case Family::c_unsigned:
      return true;
    case Family::fortran_integer:
      return !is_logical;
    case Family::byte:
      return is_bitwise;
    case Family::boolean:
    case Family::fortran_logical:
      return is_logical;
    case Family::real:
    case Family::long_real:
      return is_arithmetic || is_order;
    case Family::complex:
    case Family::long_complex:
      return is_arithmetic;
    default:
      return false;
  }
}

Reduction location_reduction(Operator op, const HostType& pair) {
  if (!element_of(pair.meaning.index)) return {};
  const Number value = pair.meaning.value;
  return {.kernel = op == Operator::min ? location_kernel_for<Operator::min>(value)
                                        : location_kernel_for<Operator::max>(value),
          .context = &pair,
          .element_size = pair.size,
          .exact = true};
}

}  // namespace

std::optional<Reduction> predefined_reduction(MPI_Op handle, const HostType& type, Family family) {
  if (type.meaning.is_pair()) {
    if (handle != MPI_MINLOC && handle != MPI_MAXLOC) return std::nullopt;
    return location_reduction(handle == MPI_MINLOC ? Operator::min : Operator::max, type);
  }
  const std::optional<Operator> op = number_operator(handle);
  if (!op || !is_defined(*op, family)) return std::nullopt;
  const Number number = type.meaning.value;
  if (const std::optional<Element> element = element_of(number))
    return builtin_reduction(*element, *op);
  return Reduction{.kernel = scalar_kernel_for(*op, number),
                   .element_size = number.size,
                   .exact = op != Operator::sum && op != Operator::prod};
}

}  // namespace icc::core
