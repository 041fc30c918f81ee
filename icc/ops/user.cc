#include "icc/ops/user.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

namespace icc::core {
namespace {

constexpr std::int64_t kChunkBytes = 8192;
constexpr std::int64_t kMaxAlignment = 64;

struct alignas(kMaxAlignment) Chunk {
  std::array<std::byte, kChunkBytes> bytes;
};

// A type's alignment is a power of two that divides its size.
bool is_aligned(const std::byte* address, std::int64_t element_size) {
  const std::int64_t alignment = std::min(element_size & -element_size, kMaxAlignment);
  return (reinterpret_cast<std::uintptr_t>(address) & (alignment - 1)) == 0;
}

// Room for an aligned copy of each operand.
struct Staging {
  void* in;
  void* inout;
};

void reduce_chunk(const UserOperator& user, const std::byte* left, const std::byte* right,
                  std::byte* out, std::int64_t count, Staging staging) {
  const std::int64_t bytes = count * user.element_size;
  const void* in = left;
  if (!is_aligned(left, user.element_size)) in = std::memcpy(staging.in, left, bytes);
  void* inout = out != in && is_aligned(out, user.element_size) ? out : staging.inout;
  if (inout != right) std::memcpy(inout, right, bytes);
  user.function(in, inout, count, user.context);
  if (inout != out) std::memcpy(out, inout, bytes);
}

void user_kernel(const std::byte* left, const std::byte* right, std::byte* out, std::int64_t count,
                 const void* context) {
  const auto& user = *static_cast<const UserOperator*>(context);
  Chunk in;
  Chunk inout;
  Staging staging{&in, &inout};
  std::vector<Chunk> large;
  if (user.element_size > kChunkBytes) {
    const std::int64_t chunks = (user.element_size + kChunkBytes - 1) / kChunkBytes;
    large.resize(2 * chunks);
    staging = {large.data(), large.data() + chunks};
  }
  const std::int64_t step = std::max<std::int64_t>(kChunkBytes / user.element_size, 1);
  for (std::int64_t done = 0; done < count; done += step) {
    const std::int64_t offset = done * user.element_size;
    reduce_chunk(user, left + offset, right + offset, out + offset, std::min(step, count - done),
                 staging);
  }
}

}  // namespace

Reduction user_reduction(const UserOperator& user) {
  return {.kernel = user_kernel,
          .context = &user,
          .element_size = user.element_size,
          .commutative = user.commutative,
          .calls_program = true};
}

}  // namespace icc::core
