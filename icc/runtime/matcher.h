// Matches one communicator's sends with its receives, and moves their data. The caller holds the
// progress lock.
//
// Every message begins as a packet, and packets stay in order, so no message overtakes another. A
// short one is eager. A long one sends a rendezvous request and waits for a reply, which comes when
// a receive has matched it. Long messages between two ranks then move one at a time, in the order
// of the replies, so they need only one tag and never wait for one that is unmatched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <vector>

#include "icc/base/arena.h"
#include "icc/base/queue.h"
#include "icc/runtime/message.h"
#include "icc/transport/lone_transfer.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/packet_link.h"

namespace icc::core {

// A message that came before its receive.
struct UnexpectedMessage {
  MessageStatus status;
  bool is_long = false;  // Then it has a serial number, and no body.
  std::uint32_t serial = 0;
  Arena body;
  UnexpectedMessage* next = nullptr;
};

class Matcher {
 public:
  explicit Matcher(const Route& route);

  // A receive that has `claimed` takes that message.
  void start(MessageGroup& group, UnexpectedMessage* claimed);

  bool advance();  // Returns whether anything moved.
  bool is_idle() const { return groups_ == nullptr && active_.empty(); }
  bool has_sends() const;

  // The message that this receive would take now, or null. No other can take one that is claimed.
  UnexpectedMessage* probe(const Message& receive, bool claims);

  bool cancel(const Message& receive);  // Unless a message has matched it.

  void poll_all();  // Takes in every packet that has come.

  // The members' shares add up to zero once every packet has been taken from its transport.
  std::uint64_t share_of_checksum() const { return balance_; }

  // Nothing moves after this. Others can reach the buffers until nothing is outstanding.
  void abandon(Outstanding& outstanding) noexcept;
  void fail_groups(const std::exception_ptr& failure) noexcept;

 private:
  enum class Kind : std::uint8_t { eager, request, accept, decline };

  // What a packet starts with. An eager message's data follows, or a request's length.
  struct Header {
    Kind kind;
    int source;
    int tag;
    std::uint32_t serial;
  };

  // Long messages that have been matched, in one direction.
  struct Stream {
    Queue<Message> messages;
    LoneTransfer* transfer = nullptr;  // Of the first.
  };

  struct Peer {
    Queue<Message> unsent;      // Sends and replies that wait for room.
    Queue<Message> unanswered;  // Long sends.
    Stream outgoing;
    Stream incoming;
    std::uint32_t next_serial = 0;
    int receives = 0;  // Those that name it and are unmatched.
    bool is_active = false;
  };

  void start_receive(Message& receive, UnexpectedMessage* claimed);
  void start_send(Message& send);
  bool unpost(const Message* receive);
  Peer& activate(int member);
  void finish(Message& message);

  std::optional<Kind> try_send_packet(int member, Message& message);
  void after_packet(int member, Message& message, Kind kind);
  void take_packet(std::span<const std::byte> packet);
  void arrive(const MessageStatus& sent, Memory data, const std::uint32_t* serial);
  void deliver(Message& receive, const MessageStatus& sent, Memory data,
               const std::uint32_t* serial);

  bool poll(int member);
  bool poll_host();
  bool poll_any();
  bool advance(int member, bool& listens_to_host);
  bool advance(int member, Stream& stream);

  Route route_;
  PacketLink link_;
  std::vector<Peer> peers_;
  std::vector<int> local_peers_;
  std::vector<int> active_;  // The members with whom something is under way.
  int receives_from_any_ = 0;
  Queue<Message> posted_;
  Queue<UnexpectedMessage> unexpected_;
  MessageGroup* groups_ = nullptr;
  std::uint64_t balance_ = 0;
};

}  // namespace icc::core
