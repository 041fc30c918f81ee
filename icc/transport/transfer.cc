#include "icc/transport/transfer.h"

#include <algorithm>

namespace icc::core {
namespace {

// A long local copy pauses this often to keep the round's messages moving.
constexpr std::int64_t kSliceBesideHost = 512 << 10;
constexpr std::int64_t kSliceBesideFifos = Fifo::kSlotBytes;

// Here both ends are busy anyway, and the source is best read before it moves to the other's cache.
constexpr std::int64_t kSliceInExchange = 4 << 20;

}  // namespace

void Transfer::prepare(const Payload& payload, const Route& route, int lane,
                       std::int64_t& bounce_bytes) {
  step_ = &payload.step();
  finished_ = false;
  done_ = 0;
  bounce_offset_ = bounce_bytes;
  if (step_->action == Action::copy) {
    way_ = Way::local;
    local_ = payload;
    slice_ = route.node == nullptr ? kSliceBesideHost
             : step_->exchanges    ? kSliceInExchange
                                   : kSliceBesideFifos;
    if (step_->combines()) slice_ = step_->length;  // A slice could end inside an element.
    return;
  }
  const Envelope envelope = route.envelope(*step_, lane);
  way_ = route.shares_memory_with(envelope) ? Way::shm : Way::p2p;
  if (way_ == Way::shm) shm_.prepare(payload, envelope, *route.node);
  if (way_ == Way::shm && step_->relays_to >= 0 &&
      route.addresses[step_->relays_to].local_rank != kOnAnotherNode) {
    shm_.allow_relay();
  }
  if (way_ == Way::p2p || !shm_.is_eager()) {
    bounce_bytes += Arena::aligned(p2p_.prepare(payload, envelope, route.time_limit > 0));
  }
}

bool Transfer::take_over(Transfer& send) {
  if (!shm_.take_reader_of(send.shm_)) return false;
  send.done_ = step_->length;
  send.finished_ = true;
  return true;
}

void Transfer::start(std::byte* bounce) {
  if (finished_) return;
  p2p_.attach(displaced(bounce, bounce_offset_));
  const std::int64_t limit = step_->trails_end > 0 ? 0 : step_->length;
  if (way_ == Way::p2p) {
    p2p_.post(limit);
  } else if (way_ == Way::local || step_->action == Action::send) {
    advance(limit, false);
  }
}

bool Transfer::advance(std::int64_t limit, bool idle) {
  const auto follow = [&](const auto& message) {
    done_ = message.done();
    finished_ = message.finished();
  };
  if (way_ == Way::local) {
    const Range slice{done_, std::min(step_->length - done_, slice_)};
    local_.copy(slice);
    done_ = slice.end();
    finished_ = done_ == step_->length;
  } else if (way_ == Way::shm) {
    if (!shm_.advance(limit, idle)) return false;
    follow(shm_);
    if (shm_.is_left_to_host()) way_ = Way::p2p;
  } else {
    if (!p2p_.advance(limit)) return false;
    follow(p2p_);
  }
  return true;
}

void Transfer::list_awaited(const Route& route, std::vector<int>& world_ranks) const {
  if (way_ == Way::shm) return shm_.list_awaited(world_ranks);
  world_ranks.push_back(route.addresses[step_->peer].world_rank);
}

bool Transfer::abandon(Outstanding& outstanding) {
  finished_ = true;
  if (way_ == Way::shm) shm_.abandon(outstanding);
  return way_ == Way::p2p && p2p_.abandon(outstanding);
}

}  // namespace icc::core
