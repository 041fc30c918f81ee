#include "icc/gmr/direct.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "icc/addon/packing.h"
#include "icc/gmr/gaps.h"
#include "icc/gmr/operators.h"

namespace icc::gmr {
namespace {

using addon::pack;
using addon::unpack;

// A long transfer lets others in this often. It pauses at multiples of this in the address, so that
// even one of bytes never cuts an aligned number in two.
constexpr std::uintptr_t kTurnBytes = 256 << 10;

template <typename Body>
void under_lock(const Access& access, SliceLock& lock, Body body) {
  if (access.op == MPI_NO_OP) {
    const std::shared_lock reading(lock);
    body();
  } else {
    const std::lock_guard writing(lock);
    body();
  }
}

void access_arrays(const Access& access, const std::byte* source, std::byte* result,
                   std::byte* target, SliceLock& lock) {
  const std::int64_t bytes = access.target.bytes();
  const TypeFacts& element = *access.target.type().element;
  for (std::int64_t done = 0; done < bytes;) {
    std::int64_t length = bytes - done;
    if (length > std::int64_t{kTurnBytes}) {
      const auto to_boundary = static_cast<std::int64_t>(
          kTurnBytes - reinterpret_cast<std::uintptr_t>(target + done) % kTurnBytes);
      length = std::max(element.size, to_boundary / element.size * element.size);
    }
    under_lock(access, lock, [&] {
      if (result != nullptr) iCC_detail_copy(result + done, target + done, length, bytes);
      if (access.op == MPI_REPLACE) iCC_detail_copy(target + done, source + done, length, bytes);
      if (access.combines())
        combine(access.op, element, source + done, target + done, length / element.size);
    });
    done += length;
  }
}

using Bytes = std::unique_ptr<std::byte[]>;

Bytes packed(std::byte* buffer, const Operand& operand) {
  Bytes bytes(new std::byte[addon::packed_length(operand.bytes())]);
  pack_operand(operand, buffer, bytes.get());
  return bytes;
}

void combine_packed(const Access& access, const std::byte* in, std::byte* inout) {
  const TypeFacts& element = *access.target.type().element;
  const std::int64_t bytes = access.target.bytes();
  const int count = static_cast<int>(bytes / element.size);
  if (element.is_dense) return combine(access.op, element, in, inout, count);
  // The pairs of MPI_MINLOC have padding, which packing drops.
  const Bytes left(new std::byte[count * element.extent]);
  const Bytes right(new std::byte[count * element.extent]);
  unpack(left.get(), count, element.handle, in, bytes);
  unpack(right.get(), count, element.handle, inout, bytes);
  combine(access.op, element, left.get(), right.get(), count);
  pack(right.get(), count, element.handle, inout, bytes);
}

// For any types, and for buffers that overlap.
void access_packed(const Access& access, std::byte* target, SliceLock& lock) {
  const Bytes source =
      access.source != nullptr ? packed(access.source->buffer, *access.source) : nullptr;
  Bytes old;
  under_lock(access, lock, [&] {
    if (access.result != nullptr || access.combines()) old = packed(target, access.target);
    // Every predefined operator commutes, so the old contents can stay as they are.
    if (access.combines()) combine_packed(access, old.get(), source.get());
    if (source != nullptr) unpack_operand(access.target, target, source.get());
  });
  if (access.result != nullptr) unpack_operand(*access.result, access.result->buffer, old.get());
}

}  // namespace

void access_directly(const Access& access, std::byte* target, SliceLock& lock) {
  const std::int64_t bytes = access.target.bytes();
  const auto is_apart_array = [&](const Operand* local) {
    return local == nullptr || (local->type().is_dense && !overlap(local->buffer, target, bytes));
  };
  const std::byte* const source = access.source != nullptr ? access.source->buffer : nullptr;
  std::byte* const result = access.result != nullptr ? access.result->buffer : nullptr;
  if (access.target.type().is_dense && is_apart_array(access.source) &&
      is_apart_array(access.result) &&
      (source == nullptr || result == nullptr || !overlap(source, result, bytes))) {
    access_arrays(access, source, result, target, lock);
  } else {
    access_packed(access, target, lock);
  }
}

}  // namespace icc::gmr
