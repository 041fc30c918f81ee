#include "icc/ops/logical.h"

#include <cstring>
#include <functional>

namespace icc::core {
namespace {

template <typename Combine>
void logical_kernel(const std::byte* left, const std::byte* right, std::byte* out,
                    std::int64_t count, const void* context) {
  const auto& values = *static_cast<const LogicalValues*>(context);
  const auto yes = static_cast<int>(*values.true_value);
  const auto no = static_cast<int>(*values.false_value);
  const auto is_true = [&](const std::byte* element) {
    int value = 0;
    std::memcpy(&value, element, sizeof value);
    return value == yes || (value != no && value != 0);
  };
  for (std::size_t offset = 0; offset < count * sizeof(int); offset += sizeof(int)) {
    const int result = Combine{}(is_true(left + offset), is_true(right + offset)) ? yes : no;
    std::memcpy(out + offset, &result, sizeof result);
  }
}

template <typename Combine>
Reduction logical_reduction(const LogicalValues& values) {
  return {.kernel = logical_kernel<Combine>,
          .context = &values,
          .element_size = sizeof(int),
          .exact = true};
}

}  // namespace

Reduction fortran_and(const LogicalValues& values) {
  return logical_reduction<std::logical_and<>>(values);
}

Reduction fortran_or(const LogicalValues& values) {
  return logical_reduction<std::logical_or<>>(values);
}

Reduction fortran_xor(const LogicalValues& values) {
  return logical_reduction<std::not_equal_to<>>(values);
}

}  // namespace icc::core
