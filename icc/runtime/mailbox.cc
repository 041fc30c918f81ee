#include "icc/runtime/mailbox.h"

#include <optional>
#include <string>
#include <utility>

#include "icc/runtime/communicator.h"
#include "icc/runtime/matcher.h"
#include "icc/runtime/stall_report.h"
#include "icc/transport/notices.h"

namespace icc::core {
namespace {

constinit Mailbox* first_busy = nullptr;

std::string describe(const MessageGroup* group, const MemberList& members) {
  if (group == nullptr) return "a send";
  std::string text;
  for (const Message& message : group->messages) {
    if (message.tag <= kFirstHaloTag) return "a halo exchange";
    if (message.tag == kShiftTag) return "a shift";
    if (message.peer == kNoRank) continue;
    text += text.empty() ? "" : " and ";
    text += message.is_send ? "a send to " : "a receive from ";
    text += message.peer == kAnySource
                ? "any rank"
                : "world rank " + std::to_string(members.ranks[message.peer]);
    text += message.tag == kAnyTag ? " with any tag" : " with tag " + std::to_string(message.tag);
  }
  return text;
}

}  // namespace

Mailbox::Mailbox(Communicator& comm) : comm_(comm) {}

Mailbox::~Mailbox() = default;

Matcher& Mailbox::open() {
  if (comm_.is_broken()) Communicator::throw_broken();
  if (matcher_ == nullptr) [[unlikely]] {
    Route route = comm_.first_route_;
    route.comm = comm_.engine().message_channel();
    matcher_ = std::make_unique<Matcher>(route);
  }
  return *matcher_;
}

void Mailbox::start(MessageGroup& group, UnexpectedMessage* claimed) {
  const Progress::Lock lock;
  Matcher& matcher = open();
  try {
    matcher.start(group, claimed);
  } catch (...) {
    fail(std::current_exception());
  }
  if (!is_empty()) advance();
  enlist(lock);
}

bool Mailbox::cancel(const MessageGroup& group) noexcept {
  const Progress::Lock lock;
  return group.is_pending() && matcher_->cancel(group.messages.front());
}

// ---- The progress list.

bool Mailbox::is_empty() const { return matcher_->is_idle() && !is_winding_down_; }

void Mailbox::enlist(const Progress::Lock& lock) {
  if (is_empty()) return;
  if (!is_busy()) {
    busy_.store(true, std::memory_order_relaxed);
    next_busy_ = std::exchange(first_busy, this);
  }
  lock.announce_messages();
}

bool Mailbox::is_any_busy() { return first_busy != nullptr; }

bool Mailbox::advance_all() noexcept {
  bool moved = false;
  for (Mailbox** link = &first_busy; *link != nullptr;) {
    Mailbox& mailbox = **link;
    moved |= mailbox.advance();
    if (mailbox.is_empty()) {
      *link = mailbox.next_busy_;
      mailbox.busy_.store(false, std::memory_order_release);  // Its owner may now destroy it.
    } else {
      link = &mailbox.next_busy_;
    }
  }
  return moved;
}

bool Mailbox::advance() noexcept {
  try {
    if (!failure_) return matcher_->advance();
  } catch (...) {
    fail(std::current_exception());
  }
  return wind_down();
}

// ---- Failures.

bool Mailbox::abandon(const std::exception_ptr& failure) noexcept {
  if (!failure_) {
    failure_ = failure;
    has_failed_ = true;
    if (matcher_ != nullptr) matcher_->abandon(outstanding_);
  }
  return outstanding_.has_receives();
}

void Mailbox::fail(const std::exception_ptr& failure) noexcept {
  comm_.broken_ = true;
  is_winding_down_ = true;
  abandon(failure);
}

// The backlog revokes the communicator, once neither it nor this is receiving.
bool Mailbox::wind_down() noexcept {
  is_winding_down_ =
      !comm_.backlog().fail_with_messages(failure_) || outstanding_.has_any(comm_.first_route_);
  if (!is_winding_down_) matcher_->fail_groups(failure_);
  return !is_winding_down_;
}

// Inside a catch block: a wait has failed, and with it all that is pending.
void Mailbox::give_up(const MessageGroup* group) noexcept {
  const Progress::Lock lock;
  if (failure_ || (group != nullptr && !group->is_pending())) return;
  try {
    try {
      throw;
    } catch (const Stall& stall) {
      report_message_stall(stall, describe(group, comm_.members()), comm_.members(),
                           comm_.first_route_);
    }
  } catch (...) {
    fail(std::current_exception());
  }
  wind_down();
  enlist(lock);
}

// ---- Waiting.

bool Mailbox::idle(Waiter& waiter, const MessageGroup* group) noexcept {
  if (has_failed_.load(std::memory_order_relaxed)) waiter.stop_watching();
  const Progress::Presence presence;
  try {
    return waiter.idle();
  } catch (...) {
    give_up(group);
    return false;
  }
}

void Mailbox::wait(const MessageGroup& group) noexcept {
  for (Waiter waiter(&comm_.first_route_); group.is_pending();) idle(waiter, &group);
}

bool Mailbox::test(const MessageGroup& group, Waiter& waiter) noexcept {
  while (group.is_pending() && idle(waiter, &group)) {
  }
  return !group.is_pending();
}

void Mailbox::flush() noexcept {
  const auto has_sends = [&] {
    const Progress::Lock lock;
    return matcher_->has_sends();
  };
  Waiter waiter(&comm_.first_route_);
  while (has_sends()) idle(waiter, nullptr);
  const Progress::Lock lock;
  while (!failure_ && advance()) {
  }
}

Waiter Mailbox::waiter_for_tests() const {
  return Waiter(&comm_.first_route_, Waiter::Caller::tests);
}

bool Mailbox::look(Message& receive, UnexpectedMessage** claimed) {
  const Progress::Lock lock;
  Matcher& matcher = open();
  if (receive.peer == kNoRank) return true;
  try {
    UnexpectedMessage* const found = matcher.probe(receive, claimed != nullptr);
    if (found == nullptr) return false;
    receive.status = found->status;
    if (claimed != nullptr) *claimed = found;
    return true;
  } catch (...) {
    fail(std::current_exception());
    enlist(lock);
    throw;
  }
}

// A program may probe in a loop for as long as it likes, so this has no time limit.
bool Mailbox::try_probe(Message& receive) {
  if (look(receive, nullptr)) return true;
  if (const std::optional<int> sender = find_notice(Notice::revoke, comm_.first_route_))
    throw_revoked(*sender);
  offer_core(Clock::now(), comm_.first_route_.node);
  return false;
}

UnexpectedMessage* Mailbox::await(Message& receive, bool claims) {
  const MessageGroup awaited{.messages = {&receive, 1}, .unfinished = 1};
  UnexpectedMessage* claimed = nullptr;
  for (Waiter waiter(&comm_.first_route_); !look(receive, claims ? &claimed : nullptr);) {
    idle(waiter, &awaited);
    if (has_failed_) std::rethrow_exception(failure_);
  }
  return claimed;
}

// The host may still be sending packets, of messages that are complete as the program sees them.
std::uint64_t Mailbox::close() noexcept {
  if (matcher_ == nullptr) return 0;
  for (Waiter waiter(&comm_.first_route_); is_busy();) idle(waiter, nullptr);
  const Progress::Lock lock;
  try {
    if (!failure_) matcher_->poll_all();
  } catch (...) {
    comm_.broken_ = true;  // So its tags are never used again.
  }
  matcher_->abandon(outstanding_);
  return matcher_->share_of_checksum();
}

}  // namespace icc::core
