// A ring buffer of packets from one rank to one local peer. A packet is an eager message or a
// rendezvous request. It carries its tag, and one that is in the way moves to the unexpected queue,
// so no call blocks another.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "icc/schedule/shared_memory.h"
#include "icc/transport/shm/unexpected_queue.h"

namespace icc::core {

inline constexpr std::int64_t kCacheLine = 64;

// The memory of a ring: how far the reader has come, then the packets. The last may run on past the
// ring's end, so that none is ever cut in two.
class RingBuffer {
 public:
  static std::int64_t footprint(std::int64_t capacity) {
    return kCacheLine + capacity + eager_limit_in(capacity) + kCacheLine;
  }

  // `capacity` is a power of two. `secret` is random, with its top bit set.
  RingBuffer(std::byte* memory, std::int64_t capacity, std::uint64_t secret)
      : memory_(memory), capacity_(capacity), secret_(secret) {}

 protected:
  // A packet is there once its stamp is right. Old bodies pass for one with a chance of 2^-63.
  struct alignas(16) Header {
    std::atomic<std::uint64_t> stamp;
    int tag;
    std::uint16_t length;
    bool is_rendezvous;

    std::byte* body() { return reinterpret_cast<std::byte*>(this + 1); }
  };

  static std::int64_t size_for(std::int64_t body) {
    return (static_cast<std::int64_t>(sizeof(Header)) + body + kCacheLine - 1) & -kCacheLine;
  }

  std::atomic<std::int64_t>& read_position() const {
    return *reinterpret_cast<std::atomic<std::int64_t>*>(memory_);
  }
  Header& header() const {
    return *reinterpret_cast<Header*>(memory_ + kCacheLine + (position_ & (capacity_ - 1)));
  }
  std::uint64_t stamp() const { return secret_ ^ position_; }

  std::byte* memory_;
  std::int64_t capacity_;
  std::uint64_t secret_;
  std::int64_t position_ = 0;
};

class RingWriter : RingBuffer {
 public:
  using RingBuffer::RingBuffer;

  bool has_room_for(std::int64_t length) {
    const std::int64_t end = position_ + size_for(length);
    if (end > room_until_)
      room_until_ = read_position().load(std::memory_order_acquire) + capacity_;
    return end <= room_until_;
  }

  // There must be room. fill(body) writes the packet's `length` bytes.
  template <typename Fill>
  void post(int tag, bool is_rendezvous, std::int64_t length, Fill fill) {
    Header& next = header();
    fill(next.body());
    next.tag = tag;
    next.length = static_cast<std::uint16_t>(length);
    next.is_rendezvous = is_rendezvous;
    next.stamp.store(stamp(), std::memory_order_release);
    position_ += size_for(length);
  }

  // Takes the next packet's cache line from the reader. A rank that sends one packet after another
  // would otherwise wait for each line in turn.
  void prefetch() const {
#ifdef __x86_64__
    asm volatile("prefetchw %0" : : "m"(header()));  // The builtin would ask only to read.
#else
    __builtin_prefetch(&header(), 1);
#endif
  }

 private:
  std::int64_t room_until_ = 0;
};

class RingReader : RingBuffer {
 public:
  using RingBuffer::RingBuffer;

  // Gives the oldest packet with this tag to use(Packet), if there is one.
  template <typename Use>
  bool take(int tag, Use use) {
    if (!unexpected_.empty()) [[unlikely]] {
      if (const std::optional<Packet> packet = unexpected_.take(tag)) {
        use(*packet);
        return true;
      }
    }
    for (; has_packet(); queue_unexpected()) {
      if (header().tag != tag) continue;
      try {
        use(next_packet());
      } catch (...) {
        pass();
        throw;
      }
      pass();
      return true;
    }
    return false;
  }

  // Takes every packet whose tag is in [first, end).
  template <typename Use>
  void take_all(int first, int end, Use use) {
    queue_all_unexpected();
    for (int tag = first; tag < end && !unexpected_.empty(); ++tag) {
      while (take(tag, use)) {
      }
    }
  }

  // Makes room for a sender that may be waiting for it.
  void queue_all_unexpected() {
    while (has_packet()) queue_unexpected();
  }

 private:
  bool has_packet() const { return header().stamp.load(std::memory_order_acquire) == stamp(); }
  Packet next_packet() const {
    return {header().tag, header().is_rendezvous, {header().body(), header().length}};
  }

  void pass() {
    position_ += size_for(header().length);
    read_position().store(position_, std::memory_order_release);
  }

  [[gnu::noinline]] void queue_unexpected() {
    unexpected_.put(next_packet());
    pass();
  }

  UnexpectedQueue unexpected_;
};

}  // namespace icc::core
