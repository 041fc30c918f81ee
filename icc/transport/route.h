// Names a call's messages.
#pragma once

#include <mpi.h>

#include <span>

#include "icc/schedule/schedule.h"

namespace icc::core {

class Node;

inline constexpr int kOnAnotherNode = -1;

// The spare tags of call number 0, whose first lane ends an epoch.
inline constexpr int kExchangeTag = 1;
inline constexpr int kTimeOutTag = 2;
inline constexpr int kRevokeTag = 3;

// Those two are in no ring buffer, nor on the message channel, so the program's messages take them.
inline constexpr int kPacketTag = kTimeOutTag;
inline constexpr int kLongMessageTag = kRevokeTag;

// How to reach one member of a communicator.
struct Address {
  int world_rank;
  int local_rank;  // Its index among this node's ranks, or kOnAnotherNode.
  int first_tag;   // Of the range on which it receives.
};

struct Envelope {
  MPI_Comm comm;
  int peer;  // A world rank.
  int local_rank;
  int tag;
  bool avoids_host = false;
};

struct Route {
  MPI_Comm comm;
  Node* node;                          // Null without shared memory.
  std::span<const Address> addresses;  // By rank in the communicator.
  int rank;
  int call_tag;
  double time_limit;         // In seconds without progress, or 0 for none.
  bool avoids_host = false;  // Even if no FIFO is free. No element may be longer than a packet.

  bool shares_memory_with(const Envelope& envelope) const {
    return node != nullptr && envelope.local_rank != kOnAnotherNode;
  }

  int tag(const Step& step, int lane) const {
    return addresses[step.action == Action::send ? step.peer : rank].first_tag + call_tag + lane;
  }

  Envelope envelope(const Step& step, int lane) const {
    const Address& peer = addresses[step.peer];
    return {comm, peer.world_rank, peer.local_rank, tag(step, lane), avoids_host};
  }
};

}  // namespace icc::core
