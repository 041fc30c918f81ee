#include "icc/transport/p2p/p2p_transfer.h"

#include <algorithm>

#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

// Long enough to hide a message's latency. Those of a reduction are used while still in the cache.
constexpr std::int64_t kSegmentBytes = 512 << 10;
constexpr std::int64_t kReductionSegmentBytes = 256 << 10;
constexpr int kBounceWindow = 2;

// Within a node, a few of MPICH 4's eager messages are much quicker than one rendezvous.
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
constexpr std::int64_t kEagerBytes = 8 << 10;
#else
constexpr std::int64_t kEagerBytes = 0;
#endif

// The host may buffer short segments without bound, so every so often one waits for its receive.
constexpr std::int64_t kSegmentsPerHandshake = 64;

// Both ends reach the same answer.
std::int64_t segment_for(const Payload& payload, const Envelope& envelope) {
  const Step& step = payload.step();
  if (step.segment > 0) return step.segment;
  if (envelope.local_rank >= 0 && step.length <= P2pTransfer::kWindow * kEagerBytes)
    return kEagerBytes;
  return payload.is_of_reduction() ? kReductionSegmentBytes : kSegmentBytes;
}

}  // namespace

std::int64_t P2pTransfer::prepare(const Payload& payload, const Envelope& envelope,
                                  bool may_time_out) {
  const Step& step = payload.step();
  payload_ = payload;
  envelope_ = envelope;
  sending_ = step.action == Action::send;
  bytes_ = step.length;
  posted_ = retired_ = 0;
  requests_.fill(MPI_REQUEST_NULL);
  // A call that times out cannot wait for its peer to let go of a buffer.
  may_detach_ = may_time_out;
  always_bounces_ =
      may_detach_ || step.action == Action::reduce || (!sending_ && step.trails_end > 0);
  const bool bounces = always_bounces_ || !payload.is_contiguous();

  segment_ = segment_for(payload, envelope);
  // Long segments end with a shorter one, empty if need be, so that any other length is noticed.
  const int ending = step.segment == 0 && segment_ > kEagerBytes && !kSimulated ? 1 : 0;
  if (bytes_ + ending <= segment_) {
    segment_ = bytes_;
    segments_ = window_ = 1;
  } else {
    segment_ = std::max(payload.grain(), segment_ / payload.grain() * payload.grain());
    segments_ = (bytes_ + ending + segment_ - 1) / segment_;
    window_ = (bounces && segment_ > kEagerBytes) || step.segment > 0 ? kBounceWindow : kWindow;
  }
  return bounces ? window_ * segment_ : 0;
}

void P2pTransfer::post(std::int64_t limit) {
  for (; posted_ < segments_ && posted_ - retired_ < window_; ++posted_) {
    const Range next = part(posted_);
    if (!sending_) {
      post_receive(next, slot_of(posted_));
    } else if (next.end() <= limit) {
      post_send(next, slot_of(posted_));
    } else {
      break;
    }
  }
}

void P2pTransfer::post_send(Range part, int slot) {
  const std::byte* data = always_bounces_ ? nullptr : payload_.source(part);
  if (data == nullptr) {
    data = bounce(slot);
    payload_.read(part, bounce(slot));
  }
  const bool is_paced = payload_.step().paced && envelope_.local_rank == kOnAnotherNode;
  const auto send =
      is_paced || (posted_ + 1) % kSegmentsPerHandshake == 0 ? PMPI_Issend : PMPI_Isend;
  check_host(send(data, static_cast<int>(part.length), MPI_BYTE, envelope_.peer, envelope_.tag,
                  envelope_.comm, &requests_[slot]));
}

void P2pTransfer::post_receive(Range part, int slot) {
  std::byte* const direct = always_bounces_ ? nullptr : payload_.destination(part);
  bounced_[slot] = direct == nullptr;
  lengths_[slot] = static_cast<int>(part.length);
  check_host(PMPI_Irecv(bounced_[slot] ? bounce(slot) : direct, lengths_[slot], MPI_BYTE,
                        envelope_.peer, envelope_.tag, envelope_.comm, &requests_[slot]));
}

void P2pTransfer::completed(int slot, const MPI_Status& status) {
  requests_[slot] = MPI_REQUEST_NULL;
  if (!sending_) check_length(status, lengths_[slot]);
}

bool P2pTransfer::is_complete(int slot) {
  if (requests_[slot] == MPI_REQUEST_NULL) return true;
  MPI_Status status;
  if (kSimulated || !host_test(requests_[slot], &status)) return false;
  completed(slot, status);
  return true;
}

bool P2pTransfer::advance(std::int64_t limit) {
  const std::int64_t before = posted_ + retired_;
  if (retired_ < posted_ && is_complete(slot_of(retired_))) {
    const Range oldest = part(retired_);
    if (sending_ || !bounced_[slot_of(retired_)]) {
      ++retired_;
    } else if (oldest.end() <= limit) {
      payload_.deliver(oldest, bounce(slot_of(retired_)));
      ++retired_;
    }
  }
  post(limit);
  return posted_ + retired_ != before;
}

bool P2pTransfer::abandon(Outstanding& outstanding) {
  for (MPI_Request& request : requests_) {
    if (may_detach_) {
      host_detach(request, sending_);
    } else if (sending_) {
      outstanding.add_send(request, envelope_.peer);
    } else {
      outstanding.add_receive(request);
    }
  }
  return may_detach_ && retired_ < posted_;
}

}  // namespace icc::core
