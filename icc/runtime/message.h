// A program's own send or receive, and several that complete together.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <span>

#include "icc/base/memory.h"

namespace icc::core {

// Far from 0, so that a rank that was counted down too far is refused.
inline constexpr int kNoRank = -32765;
inline constexpr int kAnySource = -32764;

inline constexpr int kAnyTag = -1;

// The library's own tags, which kAnyTag does not match.
inline constexpr int kShiftTag = -2;
inline constexpr int kFirstHaloTag = -3;  // They descend from here.

// What a receiver learns of a message.
struct MessageStatus {
  int source = kNoRank;
  int tag = kAnyTag;
  std::int64_t bytes = 0;
};

struct MessageGroup;

struct Message {
  bool has_library_tag() const { return tag < kAnyTag; }

  bool matches(const MessageStatus& sent) const {
    return (peer == sent.source || peer == kAnySource) &&
           (tag == sent.tag || (tag == kAnyTag && sent.tag >= 0));
  }

  bool is_send = false;
  int peer = kNoRank;
  int tag = 0;
  Memory memory{};
  std::int64_t bytes = 0;  // A receive takes fewer too, unless its tag is the library's.
  std::int64_t element_size = 1;

  // While it is pending, only the holder of the progress lock touches these.
  MessageStatus status{};    // Of a receive.
  std::uint32_t serial = 0;  // Of a long message, among those between its two ranks.
  bool is_declined = false;  // A receive that does not fit its message.
  MessageGroup* group = nullptr;
  Message* next = nullptr;
};

struct MessageGroup {
  bool is_pending() const { return unfinished.load(std::memory_order_acquire) > 0; }

  std::span<Message> messages;  // They start in this order.
  std::exception_ptr failure{};
  std::atomic<int> unfinished = 0;
  MessageGroup* previous = nullptr;  // Among the mailbox's pending groups.
  MessageGroup* next = nullptr;
};

}  // namespace icc::core
