// A communicator's point-to-point messages: how they start, advance in the background, are waited
// for and fail. They take no call numbers, and any thread may use it at any time.
//
// Once a message or a collective has failed halfway, all that are pending fail, and the
// communicator is revoked. They stay pending until no other rank can reach their buffers.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

#include "icc/runtime/message.h"
#include "icc/runtime/progress.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/waiter.h"

namespace icc::core {

class Communicator;
class Matcher;
struct UnexpectedMessage;

class Mailbox {
 public:
  explicit Mailbox(Communicator& comm);
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  bool is_busy() const { return busy_.load(std::memory_order_acquire); }

  // Never waits for another rank. If it throws, nothing has started. `claimed` is from claim().
  void start(MessageGroup& group, UnexpectedMessage* claimed = nullptr);

  // A failure, such as a time-out, is left in the group.
  void wait(const MessageGroup& group) noexcept;
  bool test(const MessageGroup& group, Waiter& waiter) noexcept;
  Waiter waiter_for_tests() const;

  // While a group is pending. Waits for every send, and then matches the messages that have come.
  void flush() noexcept;

  // Ends the group's first receive if no message has matched it, and returns whether it did.
  bool cancel(const MessageGroup& group) noexcept;

  // These set the status of a receive that has not started to that of the message that it would
  // take. The last keeps that message from other receives.
  bool try_probe(Message& receive);
  void probe(Message& receive) { await(receive, false); }
  UnexpectedMessage* claim(Message& receive) { return await(receive, true); }

  // When no group is pending. Returns a share of the checksum.
  std::uint64_t close() noexcept;

  // The rest need the progress lock.
  static bool advance_all() noexcept;  // Returns whether anything moved.
  static bool is_any_busy();

  // The communicator has failed. Returns whether the host may still be receiving for a message.
  bool abandon(const std::exception_ptr& failure) noexcept;

 private:
  Matcher& open();
  void enlist(const Progress::Lock& lock);
  bool is_empty() const;
  bool advance() noexcept;
  bool wind_down() noexcept;
  void fail(const std::exception_ptr& failure) noexcept;

  bool look(Message& receive, UnexpectedMessage** claimed);
  UnexpectedMessage* await(Message& receive, bool claims);
  bool idle(Waiter& waiter, const MessageGroup* group) noexcept;
  void give_up(const MessageGroup* group) noexcept;

  Communicator& comm_;
  std::unique_ptr<Matcher> matcher_;  // From the first message on.
  std::atomic<bool> busy_ = false;
  Mailbox* next_busy_ = nullptr;

  std::exception_ptr failure_;  // The first.
  std::atomic<bool> has_failed_ = false;
  bool is_winding_down_ = false;
  Outstanding outstanding_;
};

}  // namespace icc::core
