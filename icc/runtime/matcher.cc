#include "icc/runtime/matcher.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "icc/base/failure.h"
#include "icc/base/hash.h"
#include "icc/base/pool.h"

namespace icc::core {
namespace {

// Only a message to oneself is so long, and its copy is not worth keeping.
constexpr std::int64_t kLongestKeptBody = 1 << 20;

// For all communicators. The progress lock guards it.
template <typename T>
Pool<T>& pool_of() {
  static auto* const kPool = new Pool<T>(false);
  return *kPool;
}

void recycle(UnexpectedMessage& message) {
  if (!message.is_long && message.status.bytes > kLongestKeptBody) message.body = {};
  pool_of<UnexpectedMessage>().give_back(message);
}

std::uint64_t hash_of_packet(std::uint64_t sender, std::uint64_t receiver) {
  return scramble(sender << 32, receiver) | 1;
}

bool fits(const Message& receive, std::int64_t bytes) {
  return bytes == receive.bytes ||
         (!receive.has_library_tag() && bytes < receive.bytes && bytes % receive.element_size == 0);
}

std::exception_ptr misfit(const Message& receive, int world_rank) {
  const MessageStatus& sent = receive.status;
  std::string text =
      "world rank " + std::to_string(world_rank) + " sent " + std::to_string(sent.bytes) + " bytes";
  if (receive.has_library_tag()) {
    text += receive.tag == kShiftTag ? " in a shift" : " in a halo exchange";
    text += " where this rank expected " + std::to_string(receive.bytes) +
            "; pass lengths and widths that agree with the neighbours'";
  } else if (sent.bytes > receive.bytes) {
    text += " with tag " + std::to_string(sent.tag) + ", but the buffer holds " +
            std::to_string(receive.bytes) + "; pass a longer one, or probe for the length first";
  } else {
    text += " with tag " + std::to_string(sent.tag) + ", which is no whole number of elements of " +
            std::to_string(receive.element_size) + " bytes; receive the type that was sent";
  }
  return std::make_exception_ptr(Failure(Code::unequal_counts, text));
}

}  // namespace

Matcher::Matcher(const Route& route) : route_(route), link_(route), peers_(route.addresses.size()) {
  active_.reserve(peers_.size());
  for (int member = 0; member < std::ssize(peers_); ++member) {
    if (member != route.rank && link_.is_local(member)) local_peers_.push_back(member);
  }
}

void Matcher::start(MessageGroup& group, UnexpectedMessage* claimed) {
  if (group.messages.empty()) return;
  group.unfinished.store(static_cast<int>(group.messages.size()), std::memory_order_relaxed);
  group.previous = nullptr;
  group.next = std::exchange(groups_, &group);
  if (group.next != nullptr) group.next->previous = &group;
  for (Message& message : group.messages) {
    message.group = &group;
    message.status = {};
    if (message.peer == kNoRank) {
      finish(message);
    } else if (message.is_send) {
      start_send(message);
    } else {
      start_receive(message, claimed);
    }
  }
}

bool Matcher::has_sends() const {
  return std::ranges::any_of(active_, [&](int member) {
    const Peer& peer = peers_[member];
    return !peer.unsent.empty() || !peer.unanswered.empty() || !peer.outgoing.messages.empty();
  });
}

void Matcher::start_send(Message& send) {
  if (send.peer == route_.rank) {
    arrive({route_.rank, send.tag, send.bytes}, send.memory, nullptr);
    return finish(send);
  }
  if (peers_[send.peer].unsent.empty()) {
    if (const std::optional<Kind> kind = try_send_packet(send.peer, send))
      return after_packet(send.peer, send, *kind);
  }
  activate(send.peer).unsent.push(send);
}

void Matcher::start_receive(Message& receive, UnexpectedMessage* claimed) {
  UnexpectedMessage* const early =
      claimed != nullptr ? claimed : unexpected_.take([&](const UnexpectedMessage& message) {
        return receive.matches(message.status);
      });
  if (early == nullptr) {
    posted_.push(receive);
    ++(receive.peer == kAnySource ? receives_from_any_ : activate(receive.peer).receives);
    return;
  }
  deliver(receive, early->status, early->body.reserve(0),
          early->is_long ? &early->serial : nullptr);
  recycle(*early);
}

// Counts a receive that has just left the posted ones, if one has.
bool Matcher::unpost(const Message* receive) {
  if (receive == nullptr) return false;
  --(receive->peer == kAnySource ? receives_from_any_ : peers_[receive->peer].receives);
  return true;
}

bool Matcher::cancel(const Message& receive) {
  Message* const posted = posted_.take([&](const Message& each) { return &each == &receive; });
  if (!unpost(posted)) return false;
  finish(*posted);
  return true;
}

Matcher::Peer& Matcher::activate(int member) {
  if (!std::exchange(peers_[member].is_active, true)) active_.push_back(member);
  return peers_[member];
}

// Once a group's last message has finished, its owner may destroy it.
void Matcher::finish(Message& message) {
  MessageGroup& group = *message.group;
  const int left = group.unfinished.load(std::memory_order_relaxed) - 1;
  if (left == 0) {
    (group.previous != nullptr ? group.previous->next : groups_) = group.next;
    if (group.next != nullptr) group.next->previous = group.previous;
  }
  group.unfinished.store(left, std::memory_order_release);
}

// A send's first packet, or a receive's reply. Empty if there is no room for it.
std::optional<Matcher::Kind> Matcher::try_send_packet(int member, Message& message) {
  constexpr std::int64_t kHeaderBytes = PacketLink::kHeaderBytes;
  static_assert(sizeof(Header) == kHeaderBytes);
  Peer& peer = peers_[member];
  Header header{message.is_declined ? Kind::decline : Kind::accept, route_.rank, message.tag,
                message.serial};
  Memory body;
  std::int64_t length = 0;
  if (message.is_send && message.bytes <= link_.longest_data(member)) {
    header.kind = Kind::eager;
    body = message.memory;
    length = message.bytes;
  } else if (message.is_send) {
    header.kind = Kind::request;
    header.serial = message.serial = peer.next_serial++;
    body = &message.bytes;
    length = sizeof message.bytes;
  }
  const bool is_sent = link_.try_send(member, kHeaderBytes + length, [&](std::byte* packet) {
    std::memcpy(packet, &header, sizeof header);
    LoneTransfer::copy(packet + sizeof header, body, length);
  });
  return is_sent ? std::optional(header.kind) : std::nullopt;
}

void Matcher::after_packet(int member, Message& message, Kind kind) {
  balance_ += hash_of_packet(route_.rank, member);
  if (link_.is_sending(member)) activate(member);
  if (kind == Kind::request) return activate(member).unanswered.push(message);
  if (kind == Kind::accept) return activate(member).incoming.messages.push(message);
  finish(message);
}

void Matcher::take_packet(std::span<const std::byte> packet) {
  Header header{};
  std::memcpy(&header, packet.data(), sizeof header);
  const std::span<const std::byte> body = packet.subspan(sizeof header);
  balance_ -= hash_of_packet(header.source, route_.rank);
  MessageStatus sent{header.source, header.tag, std::ssize(body)};
  if (header.kind == Kind::eager) return arrive(sent, body.data(), nullptr);
  if (header.kind == Kind::request) {
    std::memcpy(&sent.bytes, body.data(), sizeof sent.bytes);
    return arrive(sent, {}, &header.serial);
  }
  Peer& peer = peers_[header.source];
  Message& send =
      *peer.unanswered.take([&](const Message& each) { return each.serial == header.serial; });
  if (header.kind == Kind::accept) return peer.outgoing.messages.push(send);
  finish(send);
}

// A long message has a serial number instead of data.
void Matcher::arrive(const MessageStatus& sent, Memory data, const std::uint32_t* serial) {
  Message* const receive = posted_.take([&](const Message& each) { return each.matches(sent); });
  if (unpost(receive)) return deliver(*receive, sent, data, serial);
  UnexpectedMessage& early = pool_of<UnexpectedMessage>().borrow();
  early.status = sent;
  early.is_long = serial != nullptr;
  if (early.is_long) {
    early.serial = *serial;
  } else {
    LoneTransfer::copy(early.body.reserve(sent.bytes), data, sent.bytes);
  }
  unexpected_.push(early);
}

void Matcher::deliver(Message& receive, const MessageStatus& sent, Memory data,
                      const std::uint32_t* serial) {
  receive.status = sent;
  receive.is_declined = !fits(receive, sent.bytes);
  if (receive.is_declined && !receive.group->failure)
    receive.group->failure = misfit(receive, route_.addresses[sent.source].world_rank);
  if (serial != nullptr) {
    receive.serial = *serial;
    return activate(sent.source).unsent.push(receive);
  }
  if (!receive.is_declined) LoneTransfer::copy(receive.memory, data, sent.bytes);
  finish(receive);
}

bool Matcher::poll(int member) {
  if (member == route_.rank) return false;
  if (!link_.is_local(member)) return poll_host();
  return link_.try_receive_from_local_peer(
      member, [&](std::span<const std::byte> packet) { take_packet(packet); });
}

bool Matcher::poll_host() {
  return link_.try_receive_from_host(
      [&](std::span<const std::byte> packet) { take_packet(packet); });
}

// One packet from each source, so that none starves another.
bool Matcher::poll_any() {
  bool moved = false;
  for (const int member : local_peers_) moved |= poll(member);
  if (local_peers_.size() + 1 < peers_.size()) moved |= poll_host();
  return moved;
}

void Matcher::poll_all() {
  while (poll_any()) {
  }
}

UnexpectedMessage* Matcher::probe(const Message& receive, bool claims) {
  constexpr int kMostPolls = 1024;  // Other messages may never stop coming.
  const auto matches = [&](const UnexpectedMessage& each) { return receive.matches(each.status); };
  UnexpectedMessage* found = unexpected_.find(matches);
  for (int polls = 0; polls < kMostPolls && found == nullptr; ++polls) {
    const UnexpectedMessage* const seen = unexpected_.newest();
    if (!(receive.peer == kAnySource ? poll_any() : poll(receive.peer))) break;
    found = unexpected_.find(matches, seen);
  }
  return claims && found != nullptr ? unexpected_.take(matches) : found;
}

bool Matcher::advance() {
  bool moved = receives_from_any_ > 0 && poll_any();
  bool listens_to_host = false;
  for (std::size_t index = 0; index < active_.size();) {
    const int member = active_[index];
    moved |= advance(member, listens_to_host);
    Peer& peer = peers_[member];
    peer.is_active = peer.receives > 0 || !peer.unsent.empty() || !peer.unanswered.empty() ||
                     !peer.outgoing.messages.empty() || !peer.incoming.messages.empty() ||
                     link_.is_sending(member);
    if (peer.is_active) {
      ++index;
    } else {
      active_[index] = active_.back();
      active_.pop_back();
    }
  }
  return (listens_to_host && poll_host()) || moved;
}

bool Matcher::advance(int member, bool& listens_to_host) {
  Peer& peer = peers_[member];
  bool moved = link_.is_sending(member) && link_.retire_sends(member);
  // A peer that has no room for this rank's packets may be stuck in the same way.
  const bool listens = peer.receives > 0 || !peer.unanswered.empty() || !peer.unsent.empty() ||
                       link_.is_sending(member);
  if (listens && member != route_.rank) {
    if (link_.is_local(member)) {
      moved |= poll(member);
    } else {
      listens_to_host = true;
    }
  }
  while (!peer.unsent.empty()) {
    const std::optional<Kind> kind = try_send_packet(member, peer.unsent.front());
    if (!kind) break;
    after_packet(member, peer.unsent.pop(), *kind);
    moved = true;
  }
  for (Stream* stream : {&peer.incoming, &peer.outgoing}) {
    if (!stream->messages.empty()) moved |= advance(member, *stream);
  }
  return moved;
}

bool Matcher::advance(int member, Stream& stream) {
  const Message& message = stream.messages.front();
  bool moved = true;
  if (stream.transfer == nullptr) {
    stream.transfer = &pool_of<LoneTransfer>().borrow();
    const Step step{.action = message.is_send ? Action::send : Action::receive,
                    .exchanges = message.group->messages.size() > 1,
                    .peer = member,
                    .length = message.is_send ? message.bytes : message.status.bytes};
    stream.transfer->start(step, message.memory, route_);
  } else {
    moved = stream.transfer->advance();
  }
  if (!stream.transfer->finished()) return moved;
  pool_of<LoneTransfer>().give_back(*std::exchange(stream.transfer, nullptr));
  finish(stream.messages.pop());
  return true;
}

void Matcher::abandon(Outstanding& outstanding) noexcept {
  link_.close();
  for (Peer& peer : peers_) {
    // The host may still use their bounce memory, so these never return to the pool.
    for (const Stream* stream : {&peer.incoming, &peer.outgoing}) {
      if (stream->transfer != nullptr) stream->transfer->abandon(outstanding);
    }
    peer = {};
  }
  active_.clear();
  posted_ = {};
  receives_from_any_ = 0;
  while (!unexpected_.empty()) recycle(unexpected_.pop());
}

void Matcher::fail_groups(const std::exception_ptr& failure) noexcept {
  while (groups_ != nullptr) {
    MessageGroup& group = *std::exchange(groups_, groups_->next);
    group.failure = failure;
    group.unfinished.store(0, std::memory_order_release);
  }
}

}  // namespace icc::core
