#include "icc/transport/packet_link.h"

#include "icc/transport/p2p/host_calls.h"

namespace icc::core {

PacketLink::HostPacket& PacketLink::spare_packet() {
  if (spare_.empty()) spare_.push(*packets_.emplace_back(std::make_unique<HostPacket>()));
  return spare_.front();
}

void PacketLink::send_by_host(int member, std::int64_t length) {
  HostPacket& packet = spare_.pop();
  const Envelope to = envelope(member, member);
  check_host(PMPI_Isend(packet.body.reserve(length), static_cast<int>(length), MPI_BYTE, to.peer,
                        to.tag, to.comm, &packet.request));
  outboxes_[member].packets.push(packet);
  ++outboxes_[member].count;
}

bool PacketLink::retire_sends(int member) {
  Outbox& outbox = outboxes_[member];
  const int before = outbox.count;
  for (; outbox.count > 0 && host_test(outbox.packets.front().request, MPI_STATUS_IGNORE);
       --outbox.count) {
    spare_.push(outbox.packets.pop());
  }
  return outbox.count != before;
}

// The next receive is posted only by the next poll, when the latest packet has been used.
std::span<const std::byte> PacketLink::poll_host_receive() {
  if (inbox_ == nullptr) inbox_ = packets_.emplace_back(std::make_unique<HostPacket>()).get();
  constexpr int kRoom = kHeaderBytes + kLongestByHost;
  std::byte* const body = inbox_->body.reserve(kRoom);
  if (inbox_->request == MPI_REQUEST_NULL) {
    check_host(PMPI_Irecv(body, kRoom, MPI_BYTE, MPI_ANY_SOURCE,
                          envelope(route_.rank, route_.rank).tag, route_.comm, &inbox_->request));
  }
  MPI_Status status;
  if (!host_test(inbox_->request, &status)) return {};
  int length = 0;
  check_host(PMPI_Get_count(&status, MPI_BYTE, &length));
  return {body, body + length};
}

void PacketLink::close() noexcept {
  if (inbox_ != nullptr && inbox_->request != MPI_REQUEST_NULL) {
    int is_over = 0;
    PMPI_Cancel(&inbox_->request);
    PMPI_Test(&inbox_->request, &is_over, MPI_STATUS_IGNORE);
  }
  for (std::unique_ptr<HostPacket>& packet : packets_) {
    if (packet->request == MPI_REQUEST_NULL) continue;
    PMPI_Request_free(&packet->request);
    static_cast<void>(packet.release());
  }
  packets_.clear();
  for (Outbox& outbox : outboxes_) outbox = {};
  spare_ = {};
  inbox_ = nullptr;
}

}  // namespace icc::core
