#include "icc/ops/user.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>

#include "icc/ops/copy.h"
#include "icc/ops/repack.h"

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
  std::byte* in;
  std::byte* inout;
};

void reduce_chunk(const UserOperator& user, const std::byte* left, const std::byte* right,
                  std::byte* out, std::int64_t count, Staging staging) {
  const std::int64_t bytes = count * user.element_size;
  const void* in = left;
  if (!is_aligned(left, user.element_size)) {
    copy_bytes(staging.in, left, bytes);
    in = staging.in;
  }
  std::byte* const inout = out != in && is_aligned(out, user.element_size) ? out : staging.inout;
  if (inout != right) copy_bytes(inout, right, bytes);
  user.function(in, inout, count, user.context);
  if (inout != out) copy_bytes(out, inout, bytes);
}

void user_kernel(const std::byte* left, const std::byte* right, std::byte* out, std::int64_t count,
                 const void* context) {
  const auto& user = *static_cast<const UserOperator*>(context);
  Chunk in;
  Chunk inout;
  Staging staging{in.bytes.data(), inout.bytes.data()};
  OperandMemory large;
  if (user.element_size > kChunkBytes) {
    const std::int64_t each = (user.element_size / kMaxAlignment + 1) * kMaxAlignment;
    std::byte* const memory = large.reserve(2 * each);
    if (memory == nullptr) throw std::bad_alloc();
    staging = {memory, memory + each};
  }
  const std::int64_t step = std::max<std::int64_t>(kChunkBytes / user.element_size, 1);
  for (std::int64_t done = 0; done < count; done += step) {
    const std::int64_t offset = done * user.element_size;
    reduce_chunk(user, left + offset, right + offset, out + offset, std::min(step, count - done),
                 staging);
  }
}

// Some elements of one operand, either packed or in the operator's layout.
struct Batch {
  std::byte* address;
  bool is_packed;
  bool is_spare = false;
};

void copy_into_layout(const Packer& packer, Batch from, std::byte* to, std::int64_t bytes) {
  if (from.is_packed) return packer.unpack(to, 0, bytes, from.address);
  if (from.address != to) repack({to, &packer}, 0, {from.address, &packer}, 0, bytes);
}

void reduce_batch(const UserOperator& user, Batch left, Batch right, Batch out,
                  std::int64_t count) {
  const OperandLayout& layout = *user.layout;
  const Packer& packer = *layout.packer;
  const std::int64_t bytes = count * user.element_size;
  std::byte* const in = left.is_packed ? layout.in : left.address;
  std::byte* inout = out.address;
  if (out.is_packed || out.address == left.address)
    inout = right.is_spare ? right.address : layout.inout;
  copy_into_layout(packer, left, in, bytes);
  copy_into_layout(packer, right, inout, bytes);
  user.function(in, inout, count, user.context);
  if (out.is_packed) return packer.pack(inout, 0, bytes, out.address);
  copy_into_layout(packer, {inout, false}, out.address, bytes);
}

void reduce_batches(const UserOperator& user, const ElementsAt& left, const ElementsAt& right,
                    const ElementsAt& out, std::int64_t count) {
  const OperandLayout& layout = *user.layout;
  for (std::int64_t done = 0; done < count; done += layout.batch) {
    const auto batch_of = [&](const ElementsAt& all) -> Batch {
      const std::int64_t offset = all.offset + done * user.element_size;
      if (all.memory.packer == nullptr) return {displaced(all.memory.base, offset), true};
      return {displaced(all.memory.base, offset / user.element_size * layout.extent), false,
              all.is_spare};
    };
    reduce_batch(user, batch_of(left), batch_of(right), batch_of(out),
                 std::min(layout.batch, count - done));
  }
}

void layout_kernel(const std::byte* left, const std::byte* right, std::byte* out,
                   std::int64_t count, const void* context) {
  reduce_batches(*static_cast<const UserOperator*>(context), {left}, {right}, {out}, count);
}

}  // namespace

bool has_layout(const Reduction& reduction) { return reduction.kernel == layout_kernel; }

bool reduce_in_layout(const Reduction& reduction, ElementsAt left, ElementsAt right, ElementsAt out,
                      std::int64_t bytes) {
  if (!has_layout(reduction)) return false;
  const auto& user = *static_cast<const UserOperator*>(reduction.context);
  reduce_batches(user, left, right, out, bytes / user.element_size);
  return true;
}

Memory reserve_element(const Reduction& reduction, OperandMemory& memory) {
  const OperandLayout packed{.array_bytes = reduction.element_size};
  const OperandLayout& layout =
      has_layout(reduction) ? *static_cast<const UserOperator*>(reduction.context)->layout : packed;
  std::byte* const start = memory.reserve(layout.array_bytes);
  if (start == nullptr) throw std::bad_alloc();
  return {displaced(start, layout.array_base), layout.packer};
}

Reduction user_reduction(const UserOperator& user) {
  return {.kernel = user.layout != nullptr ? layout_kernel : user_kernel,
          .context = &user,
          .element_size = user.element_size,
          .commutative = user.commutative,
          .calls_program = true};
}

}  // namespace icc::core
