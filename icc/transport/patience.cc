#include "icc/transport/patience.h"

#include <sched.h>

#include <algorithm>
#include <string>
#include <thread>

#include "icc/transport/error.h"
#include "icc/transport/host.h"
#include "icc/transport/route.h"
#include "icc/transport/shared/node.h"
#include "icc/transport/stall.h"

namespace icc::core {
namespace {

using namespace std::chrono_literals;

constexpr long kSpins = 2000;
constexpr long kTurnsPerHostPoll = 8;
constexpr long kTurnsPerLook = 64;

// After so long a wait, the time that a nap adds is a small part of it.
constexpr auto kAwake = 20ms;
constexpr auto kNap = 50us;
constexpr auto kRollCall = 200ms;

// Ranks that are stuck together time out one after another, so that only the first reports it.
constexpr auto kStagger = 40ms;
constexpr int kMostStaggers = 100;

std::atomic<double> time_limit = 0;

int alarm_tag(const Address& member) { return member.first_tag + kAlarmTag; }

bool hears_alarm(const Route& route) {
  int found = 0;
  check_host(PMPI_Iprobe(MPI_ANY_SOURCE, alarm_tag(route.addresses[route.rank]), route.comm, &found,
                         MPI_STATUS_IGNORE));
  return found != 0;
}

void call_the_roll(const Route& route) {
  for (const Address& member : route.addresses) {
    if (member.neighbour == kOnAnotherNode || !route.node->has_died(member.neighbour)) continue;
    throw Failure(Code::transport, "world rank " + std::to_string(member.world_rank) +
                                       " has died; look for its last message");
  }
}

}  // namespace

std::atomic<long> Patience::spins = 0;
std::atomic<Patience::Background> Patience::background = nullptr;

void set_crowded(bool crowded) { Patience::spins = crowded ? 0 : kSpins; }

void set_time_limit(double seconds) { time_limit = seconds; }

void raise_alarm(const Route& route) {
  for (const Address& member : route.addresses) {
    if (&member == &route.addresses[route.rank]) continue;
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Isend(nullptr, 0, MPI_BYTE, member.world_rank, alarm_tag(member), route.comm, &request);
    host_abandon(request, true);
  }
}

void Patience::give_way() {
  if (++turns_ == 1) sleeps_ = false;
  if (caller_ == Caller::tests) {
    poll_host();
    look_around(turns_ == 1);
    if (polls_ > spins) sched_yield();
    return;
  }
  if (sleeps_ || turns_ % kTurnsPerHostPoll == 0) poll_host();
  if (turns_ % kTurnsPerLook == 0) look_around(turns_ == kTurnsPerLook);
  if (sleeps_) {
    std::this_thread::sleep_for(kNap);
  } else {
    sched_yield();
  }
}

void Patience::poll_host() const {
  if (route_ != nullptr && route_->node != nullptr) host_poll(route_->comm);
}

void Patience::look_around(bool for_the_first_time) {
  const Clock::time_point now = Clock::now();
  if (for_the_first_time) {
    since_ = now;
    next_roll_call_ = now + kRollCall;
  }
  sleeps_ = now - since_ > kAwake;
  if (sleeps_ && time_limit > 0) check_time_limit(now - since_);
  if (route_ == nullptr || route_->node == nullptr || !sleeps_) return;
  route_->node->set_all_aside();
  if (now < next_roll_call_) return;
  next_roll_call_ = now + kRollCall;
  call_the_roll(*route_);
}

void Patience::check_time_limit(Clock::duration waited) const {
  const int rank = route_ != nullptr ? route_->rank : rank_in(MPI_COMM_WORLD);
  const auto limit =
      std::chrono::duration<double>(time_limit) + std::min(rank, kMostStaggers) * kStagger;
  const bool is_hearsay = route_ != nullptr && hears_alarm(*route_);
  if (!is_hearsay && waited < limit) return;
  throw Stall(is_hearsay);
}

}  // namespace icc::core
