#include "icc/gmr/direct.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>

#include "icc/mpi/guard.h"

namespace icc::gmr {
namespace {

// A long transfer lets others in this often. It pauses at multiples of this in the address, so that
// even one of bytes never cuts an aligned number in two.
constexpr std::uintptr_t kBytesPerLock = 256 << 10;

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
  const std::int64_t unit =
      access.target.type.element != nullptr ? access.target.type.element->size : 1;
  for (std::int64_t done = 0; done < bytes;) {
    std::int64_t length = bytes - done;
    if (length > std::int64_t{kBytesPerLock}) {
      const auto to_boundary = static_cast<std::int64_t>(
          kBytesPerLock - reinterpret_cast<std::uintptr_t>(target + done) % kBytesPerLock);
      length = std::max(unit, to_boundary / unit * unit);
    }
    under_lock(access, lock, [&] {
      if (result != nullptr) iCC_detail_copy(result + done, target + done, length, bytes);
      if (access.op == MPI_REPLACE) iCC_detail_copy(target + done, source + done, length, bytes);
      if (access.combines()) access.combine(source + done, target + done, length);
    });
    done += length;
  }
}

using Bytes = std::unique_ptr<std::byte[]>;

Bytes packed(std::byte* buffer, const Operand& operand) {
  Bytes bytes(new std::byte[packed_length(operand)]);
  pack(operand.type, buffer, operand.bytes(), bytes.get());
  return bytes;
}

// For any types, and for buffers that overlap.
void access_packed(const Access& access, std::byte* target, SliceLock& lock) {
  const std::int64_t bytes = access.target.bytes();
  const Bytes source =
      access.source != nullptr ? packed(access.source->buffer, *access.source) : nullptr;
  Bytes old;
  under_lock(access, lock, [&] {
    if (access.result != nullptr || access.combines()) old = packed(target, access.target);
    // Every predefined operator commutes, so the old contents can stay as they are.
    if (access.combines()) access.combine(old.get(), source.get(), bytes);
    if (source != nullptr) unpack(access.target.type, target, bytes, source.get());
  });
  if (access.result != nullptr)
    unpack(access.result->type, access.result->buffer, bytes, old.get());
}

}  // namespace

int packed_length(const Operand& operand) {
  if (operand.bytes() <= std::numeric_limits<int>::max()) return static_cast<int>(operand.bytes());
  throw mpi::UsageError(MPI_ERR_COUNT, "data with gaps has " + std::to_string(operand.bytes()) +
                                           " bytes; move it in parts of less than 2 GiB");
}

void access_directly(const Access& access, std::byte* target, SliceLock& lock) {
  const std::int64_t bytes = access.target.bytes();
  const auto is_apart_array = [&](const Operand* local) {
    return local == nullptr || (local->type.is_dense && !overlap(local->buffer, target, bytes));
  };
  const std::byte* const source = access.source != nullptr ? access.source->buffer : nullptr;
  std::byte* const result = access.result != nullptr ? access.result->buffer : nullptr;
  if (access.target.type.is_dense && is_apart_array(access.source) &&
      is_apart_array(access.result) &&
      (source == nullptr || result == nullptr || !overlap(source, result, bytes))) {
    access_arrays(access, source, result, target, lock);
  } else {
    access_packed(access, target, lock);
  }
}

}  // namespace icc::gmr
