// One step in progress: a local copy, or a message on whichever transport reaches its peer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "icc/transport/p2p/p2p_transfer.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"
#include "icc/transport/shm/shm_transfer.h"

namespace icc::core {

class Transfer {
 public:
  // Takes any bounce memory that it may need from offset `bounce_bytes` on, and adds to that.
  void prepare(const Payload& payload, const Route& route, int lane, std::int64_t& bounce_bytes);

  // Between prepare() and start(). See ShmTransfer.
  bool is_long_local_send() const {
    return way_ == Way::shm && step_->action == Action::send && !shm_.is_eager();
  }
  bool take_over(Transfer& send);  // Both are long local sends. That one is then finished.
  ShmTransfer& shm() { return shm_; }

  // Starts it without waiting for anything.
  void start(std::byte* bounce);

  // Goes no further than `limit`. `idle` says that this rank has nothing else to do. Returns
  // whether anything moved.
  bool advance(std::int64_t limit, bool idle);

  const Step& step() const { return *step_; }
  std::int64_t done() const { return done_; }
  bool finished() const { return finished_; }
  std::optional<RendezvousRequest> kept() const {
    return way_ == Way::shm ? shm_.kept() : std::nullopt;
  }

  bool has_heard_from_sender() const { return way_ == Way::shm && shm_.is_waiting_for_data(); }
  void list_awaited(const Route& route, std::vector<int>& world_ranks) const;

  P2pTransfer& p2p() { return p2p_; }
  bool abandon(Outstanding& outstanding);  // As P2pTransfer's.

 private:
  enum class Way : std::uint8_t { local, shm, p2p };

  const Step* step_ = nullptr;
  Way way_ = Way::local;
  bool finished_ = true;
  std::int64_t done_ = 0;
  std::int64_t bounce_offset_ = 0;
  Payload local_;
  std::int64_t slice_ = 0;
  ShmTransfer shm_;
  P2pTransfer p2p_;
};

}  // namespace icc::core
