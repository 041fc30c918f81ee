#include "icc/transport/shm/shm_transfer.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "icc/base/failure.h"
#include "icc/transport/notices.h"

namespace icc::core {
namespace {

// A message moves in at least four parts, so that both ends work at once, but in none too small.
constexpr std::int64_t kLeastSlotPart = 4 << 10;
constexpr std::int64_t kLeastCopyPart = 32 << 10;
constexpr std::int64_t kMostCopyPart = 1 << 20;

Announcement announcement_in(const Letter& letter) {
  Announcement announcement{};
  std::memcpy(&announcement, letter.body.data(), sizeof announcement);
  return announcement;
}

void decline(const Letter& letter, Node& node, int neighbour) {
  if (!letter.announces || announcement_in(letter).pipe == Announcement::kByHost) return;
  Pipe& pipe = node.pipe(neighbour, announcement_in(letter).pipe);
  pipe.abandoned = true;
  pipe.leave();
}

}  // namespace

void check_length(const Letter& letter, std::int64_t expected, Node& node,
                  const Envelope& envelope) {
  const std::int64_t sent =
      letter.announces ? announcement_in(letter).bytes : std::ssize(letter.body);
  if (sent == expected) return;
  decline(letter, node, envelope.neighbour);
  throw Failure(Code::unequal_counts,
                "world rank " + std::to_string(envelope.peer) + " sent " + std::to_string(sent) +
                    " bytes where this rank expected " + std::to_string(expected) +
                    "; pass matching counts on all ranks");
}

void discard_letters(const Route& route, int tags) {
  if (route.node == nullptr) return;
  const int first = route.addresses[route.rank].first_tag;
  const std::scoped_lock lock(route.node->mutex());
  for (const Address& member : route.addresses) {
    if (member.neighbour == kOnAnotherNode) continue;
    route.node->inbox(member.neighbour).take_all(first, first + tags, [&](const Letter& letter) {
      decline(letter, *route.node, member.neighbour);
    });
  }
}

void SharedTransfer::prepare(const Payload& payload, const Envelope& envelope, Node& node) {
  payload_ = payload;
  envelope_ = envelope;
  node_ = &node;
  pipe_ = nullptr;
  state_ = State::unannounced;
  sending_ = payload.step().action == Action::send;
  bytes_ = payload.step().bytes;
  done_ = other_end_ = 0;
}

bool SharedTransfer::advance(std::int64_t limit, bool idle) {
  bool moved = false;
  if (state_ == State::unannounced) moved = sending_ ? post_letter(limit) : receive_letter(limit);
  if (state_ == State::offered) moved |= hear_answer();
  if (state_ == State::copying) moved |= copy(idle);
  if (state_ == State::streaming) moved |= stream(limit);
  if (!moved && idle && pipe_ != nullptr && pipe_->abandoned.load(std::memory_order_relaxed)) {
    throw_revoked(envelope_.peer);
  }
  return moved;
}

bool SharedTransfer::post_letter(std::int64_t limit) {
  if (is_letter() && limit < bytes_) return false;
  const std::scoped_lock lock(node_->mutex());
  Outbox& outbox = node_->outbox(envelope_.neighbour);
  const std::int64_t length = is_letter() ? bytes_ : sizeof(Announcement);
  if (!outbox.has_room_for(length)) return false;
  outbox.post(envelope_.tag, !is_letter(), length, [&](std::byte* body) {
    if (is_letter()) {
      payload_.read({0, bytes_}, body);
      finish();
    } else {
      const Announcement announcement = announce();
      std::memcpy(body, &announcement, sizeof announcement);
    }
  });
  return true;
}

bool SharedTransfer::receive_letter(std::int64_t limit) {
  if (is_letter() && limit < bytes_) return false;
  return take_letter(*node_, envelope_, payload_.step(), payload_.operands(),
                     [&](const Letter& letter) {
                       if (letter.announces) return accept(announcement_in(letter));
                       payload_.deliver({0, bytes_}, letter.body.data());
                       finish();
                     });
}

Announcement SharedTransfer::announce() {
  const int index =
      payload_.grain() > Pipe::kSlotBytes ? Announcement::kByHost : node_->take_pipe();
  if (index == Announcement::kByHost) {
    state_ = State::left_to_host;
    return {bytes_, index, 0};
  }
  pipe_ = &node_->pipe(node_->rank(), index);
  // A reduction is best made from the slots, and a pipeline must move bit by bit.
  const Step& step = payload_.step();
  const bool stands_alone = step.segment == 0 && step.trails_end == 0 && !step.trailed;
  const bool may_offer = node_->prefers_single_copy(bytes_) && stands_alone &&
                         (!payload_.is_of_reduction() || step.exchanges);
  const std::byte* const source = may_offer ? payload_.source({0, bytes_}) : nullptr;
  state_ = source != nullptr ? State::offered : State::streaming;
  return {bytes_, index, reinterpret_cast<std::uintptr_t>(source)};
}

void SharedTransfer::accept(const Announcement& announcement) {
  if (announcement.pipe == Announcement::kByHost) {
    state_ = State::left_to_host;
    return;
  }
  pipe_ = &node_->pipe(envelope_.neighbour, announcement.pipe);
  state_ = State::streaming;
  if (announcement.source == 0) return;
  const bool is_plain =
      payload_.step().action == Action::receive && payload_.step().trails_end == 0;
  std::byte* const destination = is_plain ? payload_.destination({0, bytes_}) : nullptr;
  if (destination != nullptr) state_ = State::copying;
  remote_ = announcement.source;
  pipe_->destination = reinterpret_cast<std::uintptr_t>(destination);
  pipe_->answer.store(destination != nullptr ? Pipe::Answer::single_copy : Pipe::Answer::slots,
                      std::memory_order_release);
}

bool SharedTransfer::hear_answer() {
  const Pipe::Answer answer = pipe_->answer.load(std::memory_order_acquire);
  if (answer == Pipe::Answer::none) return false;
  remote_ = pipe_->destination;
  state_ = answer == Pipe::Answer::single_copy ? State::copying : State::streaming;
  return true;
}

bool SharedTransfer::copy(bool idle) {
  bool moved = false;
  if ((idle || !sending_) && pipe_->claimed.load(std::memory_order_relaxed) < bytes_) {
    // In an exchange the sender is as busy as the receiver, and more parts would be more calls.
    const std::int64_t most = payload_.step().exchanges
                                  ? kMostCopyPart
                                  : std::clamp(bytes_ / 4, kLeastCopyPart, kMostCopyPart);
    const std::int64_t offset = pipe_->claimed.fetch_add(most);
    if (offset < bytes_) {
      const Range part{offset, std::min(most, bytes_ - offset)};
      const int pid = node_->pid(envelope_.neighbour);
      const bool copied =
          sending_ ? write_process(pid, payload_.source(part), remote_ + offset, part.length)
                   : read_process(pid, remote_ + offset, payload_.destination(part), part.length);
      if (!copied) pipe_->copy_failed = true;
      pipe_->settled.fetch_add(part.length);
      moved = true;
    }
  }
  if (pipe_->settled.load(std::memory_order_acquire) < bytes_) return moved;
  if (pipe_->copy_failed) {
    state_ = State::streaming;
  } else {
    finish();
  }
  return true;
}

bool SharedTransfer::stream(std::int64_t limit) {
  const std::int64_t grain = payload_.grain();
  const std::int64_t capacity = Pipe::kBytes / grain * grain;
  const std::int64_t slack = sending_ ? capacity : 0;
  if (other_end_ + slack <= done_) {
    other_end_ = (sending_ ? pipe_->consumed : pipe_->written).load(std::memory_order_acquire);
  }
  const std::int64_t most =
      std::max(grain, std::clamp(bytes_ / 4, kLeastSlotPart, Pipe::kSlotBytes) / grain * grain);
  const std::int64_t slot = done_ % capacity;
  const Range part{done_,
                   std::min({limit - done_, other_end_ + slack - done_, capacity - slot, most})};
  if (part.length <= 0) return false;
  if (sending_) {
    payload_.read(part, &pipe_->slots[slot]);
  } else {
    payload_.deliver(part, &pipe_->slots[slot]);
  }
  done_ = part.end();
  (sending_ ? pipe_->written : pipe_->consumed).store(done_, std::memory_order_release);
  if (done_ == bytes_) finish();
  return true;
}

void SharedTransfer::finish() {
  if (pipe_ != nullptr) std::exchange(pipe_, nullptr)->leave();
  done_ = bytes_;
  state_ = State::finished;
}

// Claiming what is left keeps the other end out of this one's buffer, once the part that it may be
// copying is settled.
void SharedTransfer::abandon(Outstanding& outstanding) {
  if (pipe_ == nullptr) return;
  pipe_->copy_failed = true;
  pipe_->abandoned = true;
  pipe_->settled += std::max<std::int64_t>(0, bytes_ - pipe_->claimed.fetch_add(bytes_));
  outstanding.add_single_copy(*std::exchange(pipe_, nullptr), bytes_, envelope_.neighbour);
}

}  // namespace icc::core
