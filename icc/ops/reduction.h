// A reduction with its element type erased, so that nothing above this folder is a template.
#pragma once

#include <cstddef>
#include <cstdint>

namespace icc::core {

// Sets out[i] = left[i] op right[i] for `count` elements, at any alignment. `out` may be `left` or
// `right`, but overlaps neither otherwise. The same operands give the same bits at every position.
using Kernel = void (*)(const std::byte* left, const std::byte* right, std::byte* out,
                        std::int64_t count, const void* context);

struct Reduction {
  Kernel kernel = nullptr;
  const void* context = nullptr;  // Outlives the reduction; null for the built-in kernels.
  std::int64_t element_size = 1;
  bool commutative = true;
  bool exact = false;          // Every bracketing gives the same bits, as it does for integers.
  bool calls_program = false;  // So it may block, and must not run under a lock.

  void operator()(const std::byte* left, const std::byte* right, std::byte* out,
                  std::int64_t bytes) const {
    kernel(left, right, out, bytes / element_size, context);
  }
};

}  // namespace icc::core
