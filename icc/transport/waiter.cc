#include "icc/transport/waiter.h"

#include <sched.h>

#include <algorithm>
#include <string>

#include "icc/base/failure.h"
#include "icc/mpi/host.h"
#include "icc/mpi/poll.h"
#include "icc/transport/notices.h"
#include "icc/transport/shm/node.h"
#include "icc/transport/stall.h"

namespace icc::core {
namespace {

using namespace std::chrono_literals;

// About as long as a local peer takes to answer. Polling the host meanwhile would slow short calls.
constexpr long kSpins = 100;
constexpr long kFirstTurns = 32;
constexpr long kTurnsPerHostPoll = 8;
static_assert(kFirstTurns <= kSpins);

constexpr auto kFirstLook = 20ms;
constexpr auto kBetweenLooks = 4ms;
constexpr auto kBetweenLivenessChecks = 200ms;

// Ranks that are stuck together time out one after another, so that only the first reports it.
constexpr auto kStagger = 40ms;
constexpr int kMostStaggers = 100;

void check_liveness(const Route& route) {
  for (const Address& member : route.addresses) {
    if (member.local_rank == kOnAnotherNode || !route.node->has_died(member.local_rank)) continue;
    throw Failure(Code::transport, "world rank " + std::to_string(member.world_rank) +
                                       " has died; look for its last message");
  }
}

}  // namespace

std::atomic<long> Waiter::spins = 0;
std::atomic<Waiter::Background> Waiter::background = nullptr;

void set_oversubscribed(bool oversubscribed) {
  Waiter::spins = oversubscribed ? 0 : kSpins;
  set_always_yielding(oversubscribed);
}

void Waiter::give_way() {
  // On a shared core each turn delays the other ranks, so the first few do nothing else.
  if (polls_ < kFirstTurns && polls_ % kTurnsPerHostPoll != 0 && caller_ == Caller::waits) {
    sched_yield();
    return;
  }
  Node* const node = route_ != nullptr ? route_->node : nullptr;
  if (node != nullptr) mpi::poll_host();
  const Clock::time_point now = Clock::now();
  if (!std::exchange(is_timed_, true)) {
    backoff_.start(now);
    since_ = now;
    next_look_ = now + kFirstLook;
    next_liveness_check_ = now + kBetweenLivenessChecks;
  }
  if (now >= next_look_) look_around(now);
  if (caller_ == Caller::waits) {
    backoff_.pause(now, node);
  } else if (polls_ > spins) {
    backoff_.yield_if_due(now, node);
  }
}

void Waiter::look_around(Clock::time_point now) {
  next_look_ = now + kBetweenLooks;
  const bool shares_memory = route_ != nullptr && route_->node != nullptr;
  if (shares_memory) route_->node->queue_all_unexpected();
  if (!watches_) return;
  check_time_limit(now - since_);
  if (shares_memory && now >= next_liveness_check_) {
    next_liveness_check_ = now + kBetweenLivenessChecks;
    check_liveness(*route_);
  }
  if (route_ == nullptr) return;
  if (const std::optional<int> sender = find_notice(Notice::revoke, *route_))
    throw_revoked(*sender);
}

void Waiter::check_time_limit(Clock::duration waited) const {
  const double time_limit = route_ != nullptr ? route_->time_limit : time_limit_;
  if (time_limit == 0) return;
  const int rank = route_ != nullptr ? route_->rank : mpi::rank_in(MPI_COMM_WORLD);
  const auto limit =
      std::chrono::duration<double>(time_limit) + std::min(rank, kMostStaggers) * kStagger;
  const bool was_notified = route_ != nullptr && find_notice(Notice::time_out, *route_);
  if (!was_notified && waited < limit) return;
  throw Stall(was_notified);
}

}  // namespace icc::core
