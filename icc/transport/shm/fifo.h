// What carries one long message between local peers. It lives in the sender's shared file.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "icc/transport/shm/ring.h"

namespace icc::core {

struct Fifo {
  static constexpr std::int64_t kSlotBytes = 32 << 10;
  static constexpr std::int64_t kBytes = 8 * kSlotBytes;

  void leave() { users.fetch_sub(1, std::memory_order_acq_rel); }

  enum class Answer : std::uint8_t { none, single_copy, slots };

  // The message streams through the slots, which the receiver reduces from where they lie.
  alignas(kCacheLine) std::atomic<std::int64_t> written;
  alignas(kCacheLine) std::atomic<std::int64_t> consumed;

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
  int fifo;               // Its index, or one of those two.
  std::uintptr_t source;  // Nonzero offers a single copy.
};

}  // namespace icc::core
