// The compiler's vectors. Linkage is internal for the reason given in vector_kernels.h.
#pragma once

namespace icc::core {
namespace {

template <typename Number, int kBytes>
using Vector [[gnu::vector_size(kBytes)]] = Number;

// A vector's bits, as the vector of integers that comparing it gives.
template <typename V>
auto bits_of(V value) {
  return __builtin_bit_cast(decltype(value < V{}), value);
}

// The same bits, as a vector of another type of number.
template <typename Number, typename V>
auto view_as(V value) {
  return __builtin_bit_cast(Vector<Number, sizeof(V)>, value);
}

}  // namespace
}  // namespace icc::core
