#include "icc/transport/shm/shm_transfer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "icc/base/failure.h"
#include "icc/transport/notices.h"

namespace icc::core {
namespace {

// A stream moves in at least four parts, so that both ends work at once, but in none too small.
constexpr std::int64_t kLeastSlotPart = 4 << 10;
constexpr std::int64_t kUsualCopyPart = 64 << 10;
constexpr std::int64_t kMostCopyPart = 1 << 20;

// The two ends share a single copy in parts. While a message could fit a core's cache, their edges
// do not depend on its length, so that each core copies the same lines in the next call.
std::int64_t copy_part(std::uint64_t bytes) {
  if (bytes <= kUsualCopyPart) return kUsualCopyPart / 2;
  return std::clamp(static_cast<std::int64_t>(std::bit_floor(bytes / 8)), kUsualCopyPart,
                    kMostCopyPart);
}

RendezvousRequest request_in(const Packet& packet) {
  RendezvousRequest request{};
  std::memcpy(&request, packet.body.data(), sizeof request);
  return request;
}

void decline(const Packet& packet, Node& node) {
  if (!packet.is_rendezvous) return;
  const RendezvousRequest request = request_in(packet);
  if (request.fifo >= 0) node.fifo(request.owner, request.fifo).give_up();
}

}  // namespace

void check_length(const Packet& packet, std::int64_t expected, Node& node,
                  const Envelope& envelope) {
  const std::int64_t sent =
      packet.is_rendezvous ? request_in(packet).bytes : std::ssize(packet.body);
  if (sent == expected) return;
  decline(packet, node);
  throw Failure(Code::unequal_counts,
                "world rank " + std::to_string(envelope.peer) + " sent " + std::to_string(sent) +
                    " bytes where this rank expected " + std::to_string(expected) +
                    "; pass matching counts on all ranks");
}

void discard_packets(const Route& route, int tags) {
  if (route.node == nullptr) return;
  const int first = route.addresses[route.rank].first_tag;
  const std::scoped_lock lock(route.node->mutex());
  for (const Address& member : route.addresses) {
    if (member.local_rank == kOnAnotherNode) continue;
    route.node->reader(member.local_rank).take_all(first, first + tags, [&](const Packet& packet) {
      decline(packet, *route.node);
    });
  }
}

void ShmTransfer::prepare(const Payload& payload, const Envelope& envelope, Node& node) {
  payload_ = payload;
  envelope_ = envelope;
  node_ = &node;
  fifo_ = nullptr;
  state_ = State::unmatched;
  sending_ = payload.step().action == Action::send;
  bytes_ = payload.step().length;
  fans_out_ = relays_ = false;
  done_ = streamed_ = other_end_ = 0;
}

bool ShmTransfer::take_reader_of(const ShmTransfer& send) {
  if (!fans_out_) {
    const std::scoped_lock lock(node_->mutex());
    request_ = {bytes_, node_->take_fifo(), node_->rank()};
    if (request_.fifo == RendezvousRequest::kByHost) return false;
    fifo_ = &node_->fifo(request_.owner, request_.fifo);
    fan_out_.start(*fifo_, envelope_);
    fans_out_ = true;
    state_ = State::fanning_out;
  }
  return fan_out_.add(send.envelope_);
}

void ShmTransfer::pass_on(const RendezvousRequest& kept) {
  request_ = kept;
  fifo_ = &node_->fifo(kept.owner, kept.fifo);
  state_ = State::passing_on;
}

bool ShmTransfer::advance(std::int64_t limit, bool idle) {
  bool moved = false;
  if (state_ == State::unmatched) moved = sending_ ? post_packet(limit) : receive_packet(limit);
  if (state_ == State::fanning_out) moved = tell_readers();
  if (state_ == State::passing_on) moved = post_kept();
  if (state_ == State::offered) moved |= hear_answer();
  if (state_ == State::copying) moved |= copy(idle);
  if (state_ == State::streaming) moved |= stream(limit);
  if (state_ == State::clearing) moved |= pass_clear_to_send();
  if (state_ == State::in_packets) moved |= move_packet(limit);
  if (!moved && idle && fifo_ != nullptr && fifo_->abandoned.load(std::memory_order_relaxed)) {
    throw_revoked(envelope_.peer);
  }
  return moved;
}

template <typename Fill>
bool ShmTransfer::post(int tag, bool is_rendezvous, std::int64_t length, Fill fill) {
  const std::scoped_lock lock(node_->mutex());
  RingWriter& writer = node_->writer(envelope_.local_rank);
  if (!writer.has_room_for(length)) return false;
  writer.post(tag, is_rendezvous, length, fill);
  return true;
}

bool ShmTransfer::post_packet(std::int64_t limit) {
  if (is_eager() && limit < bytes_) return false;
  const std::int64_t length = is_eager() ? bytes_ : sizeof(RendezvousRequest);
  return post(envelope_.tag, !is_eager(), length, [&](std::byte* body) {
    if (is_eager()) {
      payload_.read({0, bytes_}, body);
      finish();
    } else {
      const RendezvousRequest request = request_rendezvous();
      std::memcpy(body, &request, sizeof request);
    }
  });
}

bool ShmTransfer::receive_packet(std::int64_t limit) {
  if (is_eager() && limit < bytes_) return false;
  return take_packet(*node_, envelope_, payload_.step(), bytes_, payload_.operands(),
                     [&](const Packet& packet) {
                       if (packet.is_rendezvous) return accept(request_in(packet));
                       relays_ = false;
                       payload_.deliver({0, bytes_}, packet.body.data());
                       finish();
                     });
}

RendezvousRequest ShmTransfer::request_rendezvous() {
  const int index = node_->take_fifo();
  if (index == RendezvousRequest::kByHost) {
    state_ = envelope_.avoids_host ? State::clearing : State::left_to_host;
    return {bytes_, envelope_.avoids_host ? RendezvousRequest::kByPackets : index};
  }
  fifo_ = &node_->fifo(node_->rank(), index);
  const bool may_offer = node_->prefers_single_copy(bytes_) &&
                         payload_.step().suits_single_copy(payload_.is_of_reduction());
  const std::byte* const source = may_offer ? payload_.source({0, bytes_}) : nullptr;
  state_ = source != nullptr ? State::offered : State::streaming;
  return {bytes_, index, node_->rank(), 0, reinterpret_cast<std::uintptr_t>(source)};
}

void ShmTransfer::accept(const RendezvousRequest& request) {
  request_ = request;
  request_.source = 0;
  if (request.fifo < 0) {
    relays_ = false;
    state_ = request.fifo == RendezvousRequest::kByHost ? State::left_to_host : State::clearing;
    return;
  }
  fifo_ = &node_->fifo(request.owner, request.fifo);
  state_ = State::streaming;
  relays_ = relays_ && bytes_ <= Fifo::kBytes && payload_.grain() <= Fifo::kSlotBytes &&
            payload_.operands().is_packed() && fifo_->readers == 1;
  if (request.source == 0) return;
  const bool is_plain =
      payload_.step().action == Action::receive && payload_.step().trails_end == 0;
  std::byte* const destination = is_plain ? payload_.destination({0, bytes_}) : nullptr;
  if (destination != nullptr) state_ = State::copying;
  remote_ = request.source;
  fifo_->destination = reinterpret_cast<std::uintptr_t>(destination);
  fifo_->answer.store(destination != nullptr ? Fifo::Answer::single_copy : Fifo::Answer::slots,
                      std::memory_order_release);
}

bool ShmTransfer::tell_readers() {
  const bool moved = fan_out_.tell_readers(*node_, request_);
  if (fan_out_.has_told_all()) state_ = State::streaming;
  return moved;
}

// The next reader takes this rank's place among the FIFO's users.
bool ShmTransfer::post_kept() {
  return post(envelope_.tag, true, sizeof request_, [&](std::byte* body) {
    std::memcpy(body, &request_, sizeof request_);
    fifo_ = nullptr;
    finish();
  });
}

bool ShmTransfer::hear_answer() {
  const Fifo::Answer answer = fifo_->answer.load(std::memory_order_acquire);
  if (answer == Fifo::Answer::none) return false;
  remote_ = fifo_->destination;
  state_ = answer == Fifo::Answer::single_copy ? State::copying : State::streaming;
  return true;
}

bool ShmTransfer::copy(bool idle) {
  bool moved = false;
  if ((idle || !sending_) && fifo_->claimed.load(std::memory_order_relaxed) < bytes_) {
    // In an exchange the sender is as busy as the receiver, and more parts would be more calls.
    const std::int64_t most = payload_.step().exchanges ? kMostCopyPart : copy_part(bytes_);
    const std::int64_t offset = fifo_->claimed.fetch_add(most);
    if (offset < bytes_) {
      const Range part{offset, std::min(most, bytes_ - offset)};
      const int pid = node_->pid(envelope_.local_rank);
      const bool copied =
          sending_ ? write_process(pid, payload_.source(part), remote_ + offset, part.length)
                   : read_process(pid, remote_ + offset, payload_.destination(part), part.length);
      if (!copied) fifo_->copy_failed = true;
      fifo_->settled.fetch_add(part.length);
      moved = true;
    }
  }
  if (fifo_->settled.load(std::memory_order_acquire) < bytes_) return moved;
  if (fifo_->copy_failed) {
    state_ = State::streaming;
  } else {
    finish();
  }
  return true;
}

bool ShmTransfer::stream(std::int64_t limit) {
  const std::int64_t element = payload_.grain();
  const bool cuts_elements = element > Fifo::kSlotBytes;
  const bool reassembles = cuts_elements && payload_.step().action == Action::reduce;
  const std::int64_t grain = cuts_elements ? 1 : element;
  const std::int64_t capacity = Fifo::kBytes / grain * grain;
  const std::int64_t slack = sending_ ? capacity : 0;
  if (other_end_ + slack <= streamed_) {
    other_end_ =
        sending_ ? fifo_->consumed_by_all() : fifo_->written.load(std::memory_order_acquire);
  }
  const std::int64_t most =
      std::max(grain, std::clamp(bytes_ / 4, kLeastSlotPart, Fifo::kSlotBytes) / grain * grain);
  const std::int64_t end = std::min(reassembles ? done_ + element : limit, other_end_ + slack);
  const std::int64_t slot = streamed_ % capacity;
  const Range part{streamed_, std::min({end - streamed_, capacity - slot, most})};
  if (part.length > 0) move_part(part, &fifo_->slots[slot], reassembles, limit);

  if (!reassembles) {
    done_ = cuts_elements ? streamed_ / element * element : streamed_;
  } else if (streamed_ == done_ + element && streamed_ <= limit) {
    reassembly_->reduce(payload_, std::exchange(done_, streamed_));
  } else {
    return part.length > 0;
  }
  if (done_ == bytes_) finish();
  return reassembles || part.length > 0;
}

void ShmTransfer::move_part(Range part, std::byte* slots, bool reassembles, std::int64_t limit) {
  if (sending_) {
    payload_.read(part, slots);
  } else if (reassembles) {
    if (!reassembly_) reassembly_.emplace();
    reassembly_->add(payload_, part, slots, limit);
  } else if (relays_) {
    payload_.reduce_into(part, slots);
  } else {
    payload_.deliver(part, slots);
  }
  streamed_ = part.end();
  (sending_ ? fifo_->written : fifo_->cursors[request_.cursor].consumed)
      .store(streamed_, std::memory_order_release);
}

// An empty packet back to the sender. Its tag is negative, so no message has it.
bool ShmTransfer::pass_clear_to_send() {
  bool has_passed = false;
  if (sending_) {
    const std::scoped_lock lock(node_->mutex());
    has_passed = node_->reader(envelope_.local_rank).take(~envelope_.tag, [](const Packet&) {});
  } else {
    has_passed = post(~envelope_.tag, false, 0, [](std::byte*) {});
  }
  if (has_passed) state_ = State::in_packets;
  return has_passed;
}

bool ShmTransfer::move_packet(std::int64_t limit) {
  const std::int64_t most = node_->eager_limit() / payload_.grain() * payload_.grain();
  const Range part{done_, std::min(most, bytes_ - done_)};
  if (part.end() > limit) return false;
  const auto read = [&](std::byte* body) { payload_.read(part, body); };
  const auto deliver = [&](const Packet& packet) { payload_.deliver(part, packet.body.data()); };
  if (sending_ ? !post(envelope_.tag, false, part.length, read)
               : !take_packet(*node_, envelope_, payload_.step(), part.length, payload_.operands(),
                              deliver)) {
    return false;
  }
  done_ = part.end();
  if (done_ == bytes_) finish();
  return true;
}

void ShmTransfer::finish() {
  if (fifo_ != nullptr && !relays_) fifo_->leave();
  fifo_ = nullptr;
  reassembly_.reset();
  done_ = bytes_;
  state_ = State::finished;
}

void ShmTransfer::list_awaited(std::vector<int>& world_ranks) const {
  if (fans_out_) return fan_out_.list_slowest(world_ranks);
  world_ranks.push_back(envelope_.peer);
}

// Claiming what is left keeps the other end out of this one's buffer, once the part that it may be
// copying is settled.
void ShmTransfer::abandon(Outstanding& outstanding) {
  reassembly_.reset();
  if (fifo_ == nullptr) return;
  if (fans_out_) fan_out_.abandon();
  fifo_->copy_failed = true;
  fifo_->abandoned = true;
  fifo_->settled += std::max<std::int64_t>(0, bytes_ - fifo_->claimed.fetch_add(bytes_));
  outstanding.add_single_copy(*std::exchange(fifo_, nullptr), bytes_, envelope_.local_rank);
}

}  // namespace icc::core
