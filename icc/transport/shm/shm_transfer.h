// One send or receive between local peers.
//
// A short message is eager: it travels in its packet. A long one follows a rendezvous request and
// goes through a FIFO, by slots or by single copies. If the sender has no FIFO free, its request
// says that the host will carry the message, so a call never waits for another's memory. Where
// the host must not be called, it goes in packets instead, once the receiver is clear to take them.
//
// The sends of a fan-out share one FIFO, which the first of them writes. A relay reduces into the
// FIFO that it reads, and the next send passes that on. Both save copies, and neither is needed:
// each rank decides alone, and otherwise makes plain transfers.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "icc/ops/copy.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"
#include "icc/transport/shm/fan_out.h"
#include "icc/transport/shm/node.h"
#include "icc/transport/shm/reassembly.h"

namespace icc::core {

// Throws unless the packet is for a message of this many bytes.
void check_length(const Packet& packet, std::int64_t expected, Node& node,
                  const Envelope& envelope);

// Gives the packet of a step with so many bytes to use(Packet), if it has come. That runs under the
// node's lock, unless it would call the program's own operator.
template <typename Use>
[[gnu::always_inline]] inline bool take_packet(Node& node, const Envelope& envelope,
                                               const Step& step, std::int64_t bytes,
                                               Operands& operands, Use use) {
  const bool calls_program = operands.reduction.calls_program && step.action == Action::reduce &&
                             bytes <= node.eager_limit();
  std::byte* const copy = calls_program ? operands.packet.reserve(node.eager_limit()) : nullptr;
  std::unique_lock lock(node.mutex());
  const bool has_come =
      node.reader(envelope.local_rank).take(envelope.tag, [&](const Packet& packet) {
        if (packet.is_rendezvous || std::ssize(packet.body) != bytes)
          check_length(packet, bytes, node, envelope);
        if (copy == nullptr) return use(packet);
        copy_bytes(copy, packet.body.data(), bytes);
      });
  lock.unlock();
  if (has_come && copy != nullptr) use({envelope.tag, false, {copy, copy + bytes}});
  return has_come;
}

// Drops the packets that were sent to a communicator in vain, and so frees their FIFOs.
void discard_packets(const Route& route, int tags);

class ShmTransfer {
 public:
  void prepare(const Payload& payload, const Envelope& envelope, Node& node);

  // These three are for a long message, before it advances.
  bool take_reader_of(const ShmTransfer& send);  // Returns whether it will write for that one too.
  void allow_relay() { relays_ = true; }
  void pass_on(const RendezvousRequest& kept);

  // The FIFO of a relay that has finished, which the caller must pass on or give up.
  std::optional<RendezvousRequest> kept() const {
    return relays_ ? std::optional(request_) : std::nullopt;
  }

  // Goes no further than `limit`. An idle sender helps with a single copy. Returns whether anything
  // moved.
  bool advance(std::int64_t limit, bool idle);

  bool is_eager() const { return bytes_ <= node_->eager_limit(); }
  std::int64_t done() const { return done_; }
  bool finished() const { return state_ == State::finished; }
  bool is_left_to_host() const { return state_ == State::left_to_host; }

  bool is_waiting_for_data() const { return !sending_ && state_ == State::streaming; }
  void list_awaited(std::vector<int>& world_ranks) const;
  void abandon(Outstanding& outstanding);

 private:
  enum class State : std::uint8_t {
    unmatched,
    fanning_out,
    passing_on,
    offered,
    copying,
    streaming,
    left_to_host,
    clearing,
    in_packets,
    finished
  };

  bool post_packet(std::int64_t limit);
  bool receive_packet(std::int64_t limit);
  RendezvousRequest request_rendezvous();
  void accept(const RendezvousRequest& request);
  bool tell_readers();
  bool post_kept();
  bool hear_answer();
  bool copy(bool idle);
  bool stream(std::int64_t limit);
  void move_part(Range part, std::byte* slots, bool reassembles, std::int64_t limit);
  bool pass_clear_to_send();
  bool move_packet(std::int64_t limit);
  template <typename Fill>
  bool post(int tag, bool is_rendezvous, std::int64_t length, Fill fill);
  void finish();

  Payload payload_;
  Envelope envelope_{};
  Node* node_ = nullptr;
  Fifo* fifo_ = nullptr;
  State state_ = State::finished;
  bool sending_ = false;
  bool fans_out_ = false;
  bool relays_ = false;
  std::int64_t bytes_ = 0;
  std::int64_t done_ = 0;
  std::int64_t streamed_ = 0;   // It may end inside an element, as done_ may not.
  std::int64_t other_end_ = 0;  // How far it was when last seen.
  std::uintptr_t remote_ = 0;   // Its buffer.
  RendezvousRequest request_{};
  FanOut fan_out_;
  std::optional<Reassembly> reassembly_;
};

}  // namespace icc::core
