// What carries one long message to one local peer or several. It lives in the shared file of its
// first writer.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "icc/schedule/shared_memory.h"
#include "icc/transport/shm/ring.h"

namespace icc::core {

struct Fifo {
  static constexpr std::int64_t kSlotBytes = 32 << 10;
  static constexpr std::int64_t kBytes = 8 * kSlotBytes;

  static_assert(kBytes == kLongestRelay);

  void leave() { users.fetch_sub(1, std::memory_order_acq_rel); }
  void give_up() {
    abandoned = true;
    leave();
  }

  std::int64_t consumed_by_all() const {
    std::int64_t least = cursors[0].consumed.load(std::memory_order_acquire);
    for (int cursor = 1; cursor < readers; ++cursor)
      least = std::min(least, cursors[cursor].consumed.load(std::memory_order_acquire));
    return least;
  }

  struct alignas(kCacheLine) Cursor {
    std::atomic<std::int64_t> consumed;
  };

  enum class Answer : std::uint8_t { none, single_copy, slots };

  // The message streams through the slots, which the receiver reduces from where they lie.
  alignas(kCacheLine) std::atomic<std::int64_t> written;
  int readers;
  std::array<Cursor, kMostReaders> cursors;

  // Or the kernel copies it. Whichever end has time claims the next part.
  alignas(kCacheLine) std::atomic<Answer> answer;
  std::uintptr_t destination;
  std::atomic<std::int64_t> claimed;
  std::atomic<std::int64_t> settled;
  std::atomic<bool> copy_failed;

  alignas(kCacheLine) std::atomic<int> users;  // It is free at 0.
  std::atomic<bool> abandoned;

  alignas(4096) std::array<std::byte, kBytes> slots;
};

// The body of the packet that comes ahead of a long message.
struct RendezvousRequest {
  static constexpr int kByHost = -1;
  static constexpr int kByPackets = -2;

  std::int64_t bytes;
  int fifo;       // Its index, or one of those two.
  int owner = 0;  // A local rank. In a relay it is not the sender's.
  int cursor = 0;
  std::uintptr_t source = 0;  // Nonzero offers a single copy.
};

}  // namespace icc::core
