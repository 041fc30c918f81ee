// Carries short packets of any length between a communicator's members, in order between each two:
// in the ring buffer to a local peer, and otherwise by the host.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "icc/base/arena.h"
#include "icc/base/queue.h"
#include "icc/transport/route.h"
#include "icc/transport/shm/node.h"

namespace icc::core {

class PacketLink {
 public:
  explicit PacketLink(const Route& route) : route_(route), outboxes_(route.addresses.size()) {}

  bool is_local(int member) const { return route_.shares_memory_with(envelope(member, member)); }

  // A packet may be longer than this by a header, which fits in the rest of a ring's cache line.
  static constexpr std::int64_t kHeaderBytes = 16;
  std::int64_t longest_data(int member) const {
    return is_local(member) ? route_.node->eager_limit() : kLongestByHost;
  }

  // If there is room, fill(body) writes the packet's `length` bytes.
  template <typename Fill>
  bool try_send(int member, std::int64_t length, Fill fill) {
    if (!is_local(member)) {
      if (outboxes_[member].count == kMostInFlight) return false;
      HostPacket& packet = spare_packet();
      fill(packet.body.reserve(length));
      send_by_host(member, length);
      return true;
    }
    const Envelope to = envelope(member, member);
    const std::scoped_lock lock(route_.node->mutex());
    RingWriter& writer = route_.node->writer(to.local_rank);
    if (!writer.has_room_for(length)) return false;
    writer.post(to.tag, false, length, fill);
    return true;
  }

  // Whether the host has yet to finish with a packet to this member, and a poll for that.
  bool is_sending(int member) const { return outboxes_[member].count > 0; }
  bool retire_sends(int member);

  // These give the next packet's bytes to use(span), if one has come. That must not send.
  template <typename Use>
  bool try_receive_from_local_peer(int member, Use use) {
    const Envelope from = envelope(member, route_.rank);
    const std::scoped_lock lock(route_.node->mutex());
    return route_.node->reader(from.local_rank).take(from.tag, [&](const Packet& packet) {
      use(packet.body);
    });
  }
  template <typename Use>
  bool try_receive_from_host(Use use) {
    const std::span<const std::byte> packet = poll_host_receive();
    if (!packet.empty()) use(packet);
    return !packet.empty();
  }

  // Takes back the host's requests. The memory of any that it may still use is never freed.
  void close() noexcept;

 private:
  static constexpr std::int64_t kLongestByHost = 8 << 10;
  static constexpr int kMostInFlight = 64;  // To one member.

  struct HostPacket {
    MPI_Request request = MPI_REQUEST_NULL;
    Arena body;
    HostPacket* next = nullptr;
  };
  struct Outbox {
    Queue<HostPacket> packets;
    int count = 0;
  };

  Envelope envelope(int peer, int receiver) const {
    return {route_.comm, route_.addresses[peer].world_rank, route_.addresses[peer].local_rank,
            route_.addresses[receiver].first_tag + kPacketTag};
  }
  HostPacket& spare_packet();
  void send_by_host(int member, std::int64_t length);  // The first spare packet.
  std::span<const std::byte> poll_host_receive();

  Route route_;
  std::vector<Outbox> outboxes_;
  std::vector<std::unique_ptr<HostPacket>> packets_;
  Queue<HostPacket> spare_;
  HostPacket* inbox_ = nullptr;
};

}  // namespace icc::core
