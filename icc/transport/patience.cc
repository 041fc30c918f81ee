#include "icc/transport/patience.h"

#include <sched.h>

#include <string>
#include <thread>

#include "icc/transport/error.h"
#include "icc/transport/host.h"
#include "icc/transport/route.h"
#include "icc/transport/shared/node.h"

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

void call_the_roll(const Route& route) {
  for (const Address& member : route.addresses) {
    if (member.neighbour == kOnAnotherNode || !route.node->has_died(member.neighbour)) continue;
    throw Failure(Code::transport, "world rank " + std::to_string(member.world_rank) +
                                       " has died; look for its last message");
  }
}

}  // namespace

std::atomic<long> Patience::spins = 0;

void set_crowded(bool crowded) { Patience::spins = crowded ? 0 : kSpins; }

void Patience::give_way() {
  if (++turns_ == 1) sleeps_ = false;
  if (route_ != nullptr && route_->node != nullptr &&
      (sleeps_ || turns_ % kTurnsPerHostPoll == 0)) {
    host_poll(route_->comm);
  }
  if (turns_ % kTurnsPerLook == 0) look_around();
  if (sleeps_) {
    std::this_thread::sleep_for(kNap);
  } else {
    sched_yield();
  }
}

void Patience::look_around() {
  const Clock::time_point now = Clock::now();
  if (turns_ == kTurnsPerLook) {
    since_ = now;
    next_roll_call_ = now + kRollCall;
  }
  sleeps_ = now - since_ > kAwake;
  if (route_ == nullptr || route_->node == nullptr || !sleeps_) return;
  route_->node->set_all_aside();
  if (now < next_roll_call_) return;
  next_roll_call_ = now + kRollCall;
  call_the_roll(*route_);
}

}  // namespace icc::core
