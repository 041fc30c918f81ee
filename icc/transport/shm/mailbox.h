// A ring of letters from one rank to one neighbour. A letter is a short message, or announces a
// long one. It carries its tag, and one that is in the way is copied aside, so no call blocks
// another.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "icc/transport/shm/unexpected_queue.h"

namespace icc::core {

inline constexpr std::int64_t kCacheLine = 64;

// The memory of a ring: how far the reader has come, then the letters. The last may run on past the
// ring's end, so that none is ever cut in two.
class Ring {
 public:
  static std::int64_t longest_body(std::int64_t capacity) { return capacity / 4; }
  static std::int64_t footprint(std::int64_t capacity) {
    return kCacheLine + capacity + longest_body(capacity) + kCacheLine;
  }

  // `capacity` is a power of two. `secret` is random, with its top bit set.
  Ring(std::byte* memory, std::int64_t capacity, std::uint64_t secret)
      : memory_(memory), capacity_(capacity), secret_(secret) {}

 protected:
  // A letter is there once its stamp is right. Old bodies pass for one with a chance of 2^-63.
  struct alignas(16) Header {
    std::atomic<std::uint64_t> stamp;
    int tag;
    std::uint16_t length;
    bool announces;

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

class Outbox : Ring {
 public:
  using Ring::Ring;

  bool has_room_for(std::int64_t length) {
    const std::int64_t end = position_ + size_for(length);
    if (end > room_until_)
      room_until_ = read_position().load(std::memory_order_acquire) + capacity_;
    return end <= room_until_;
  }

  // There must be room. fill(body) writes the letter's `length` bytes.
  template <typename Fill>
  void post(int tag, bool announces, std::int64_t length, Fill fill) {
    Header& next = header();
    fill(next.body());
    next.tag = tag;
    next.length = static_cast<std::uint16_t>(length);
    next.announces = announces;
    next.stamp.store(stamp(), std::memory_order_release);
    position_ += size_for(length);
  }

 private:
  std::int64_t room_until_ = 0;
};

class Inbox : Ring {
 public:
  using Ring::Ring;

  // Gives the oldest letter with this tag to use(Letter), if there is one.
  template <typename Use>
  bool take(int tag, Use use) {
    if (!aside_.empty()) {
      if (const std::optional<Letter> letter = aside_.take(tag)) {
        use(*letter);
        return true;
      }
    }
    while (has_mail()) {
      if (header().tag == tag) {
        try {
          use(next_letter());
        } catch (...) {
          pass();
          throw;
        }
        pass();
        return true;
      }
      set_aside();
    }
    return false;
  }

  // Takes every letter whose tag is in [first, end).
  template <typename Use>
  void take_all(int first, int end, Use use) {
    set_all_aside();
    for (int tag = first; tag < end && !aside_.empty(); ++tag) {
      while (take(tag, use)) {
      }
    }
  }

  // Makes room for a sender that may be waiting for it.
  void set_all_aside() {
    while (has_mail()) set_aside();
  }

 private:
  bool has_mail() const { return header().stamp.load(std::memory_order_acquire) == stamp(); }
  Letter next_letter() const {
    return {header().tag, header().announces, {header().body(), header().length}};
  }

  void pass() {
    position_ += size_for(header().length);
    read_position().store(position_, std::memory_order_release);
  }

  void set_aside() {
    aside_.put(next_letter());
    pass();
  }

  Pigeonholes aside_;
};

}  // namespace icc::core
