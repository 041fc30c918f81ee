// When a waiting rank naps, on a simulated clock, and when it counts as short of a core.
#include <gtest/gtest.h>

#include <vector>

#include "icc/transport/backoff.h"
#include "icc/transport/oversubscription.h"

namespace icc::core {
namespace {

using namespace std::chrono_literals;

// A poll takes 50 ns, and 500 ns more for a message. An interrupt comes every millisecond.
class SimulatedWait {
 public:
  SimulatedWait() { backoff_.start(now_); }

  // Each message comes `gap` after the one before it was served. Returns the share of time asleep.
  double run(Clock::duration length, Clock::duration gap) {
    Clock::duration asleep{};
    Clock::time_point message = now_ + gap;
    for (const Clock::time_point end = now_ + length; now_ < end;) {
      now_ += 50ns;
      if (now_ >= message) message = (now_ += 500ns) + gap;
      if (now_ >= interrupt_) interrupt_ = (now_ += 8us) + 1ms;
      if (backoff_.stays_awake(now_)) continue;
      asleep += kNap;
      backoff_.wake(now_ += kNap);
      while (interrupt_ < now_) interrupt_ += 1ms;
    }
    return static_cast<double>(asleep.count()) / length.count();
  }

 private:
  static constexpr Clock::duration kNap = 100us;

  Backoff backoff_;
  Clock::time_point now_;
  Clock::time_point interrupt_;
};

constexpr Clock::duration kNever = 1h;

TEST(Backoff, NapsOnlyAfterAWhileWithNothingToDo) {
  SimulatedWait wait;
  EXPECT_EQ(wait.run(15ms, kNever), 0);
  EXPECT_GT(wait.run(300ms, kNever), 0.85);
}

TEST(Backoff, StaysAwakeWhileItServesTraffic) {
  for (const Clock::duration gap : {1us, 20us, 100us})
    EXPECT_EQ(SimulatedWait().run(200ms, gap), 0);
}

TEST(Backoff, WakesForTrafficAndNapsAgainAfterIt) {
  for (const Clock::duration gap : {1us, 20us}) {
    SimulatedWait wait;
    wait.run(100ms, kNever);
    EXPECT_LT(wait.run(100ms, gap), 0.1);
    EXPECT_GT(wait.run(300ms, kNever), 0.85);
  }
}

Affinity on(std::size_t kernel, std::initializer_list<int> cores) {
  Affinity affinity{kernel, {}};
  for (const int core : cores) CPU_SET(core, &affinity.cores);
  return affinity;
}

TEST(Crowding, CountsTheRanksOfOneKernelWhateverTheirNodes) {
  const Affinity own = on(1, {0, 1});
  EXPECT_FALSE(is_oversubscribed(own, std::vector{own, own, on(2, {0, 1}), on(1, {2})}));
  EXPECT_TRUE(is_oversubscribed(own, std::vector{own, own, on(1, {1})}));
}

}  // namespace
}  // namespace icc::core
