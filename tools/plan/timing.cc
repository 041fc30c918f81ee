#include "tools/plan/timing.h"

#include <algorithm>
#include <set>
#include <vector>

#include "icc/schedule/binding.h"
#include "tools/harness/timing.h"
#include "tools/plan/units.h"

namespace icc::plan {
namespace {

using namespace core;

constexpr int kRepeats = 5;
constexpr int kBindings = 20;  // One is too quick for the clock.

template <typename Timed>
double median_seconds(int calls, Timed timed) {
  std::vector<double> times(kRepeats);
  for (double& seconds : times) seconds = bench::time_batch(calls, timed) / calls;
  return bench::median(times);
}

// As a call does, but all at once. Returns how many steps that was.
std::size_t bind_first_chunk(const CallPlan& plan, const Shape& shape, Binding& binding,
                             Lane& bound) {
  std::size_t steps = 0;
  binding.start(plan, shape);
  for (const Lane& lane : plan.schedule.lanes) {
    for (int round = 0; round < lane.rounds(); ++round) {
      bound.clear();
      binding.bind(lane, round, bound);
      steps += bound.steps.size();
    }
  }
  return steps;
}

}  // namespace

void print_timing(const Call& call, std::ostream& out) {
  const std::set<int> ranks{0, call.shape().root, call.ranks() / 2, call.ranks() - 1};
  double planning_seconds = 0;
  double binding_seconds = 0;
  std::int64_t largest = 0;
  std::size_t most_steps = 0;
  for (const int rank : ranks) {
    CallPlan plan;
    const auto make = [&] { plan = call.plan(call.choose().winner, rank); };
    planning_seconds = std::max(planning_seconds, median_seconds(1, make));
    largest = std::max(largest, plan.bytes_held());

    const Shape shape = call.shape_on(rank);
    Binding binding;
    Lane bound;
    const auto bind = [&] {
      most_steps = std::max(most_steps, bind_first_chunk(plan, shape, binding, bound));
    };
    binding_seconds = std::max(binding_seconds, median_seconds(kBindings, bind));
  }
  out << "Choosing and planning take " << format_seconds(planning_seconds) << " and the plan holds "
      << largest << " bytes (median of " << kRepeats << " runs, worst of "
      << counted(std::ssize(ranks), "rank") << ").\nBinding its "
      << counted(static_cast<std::int64_t>(most_steps), "step") << " to a call's lengths takes "
      << format_seconds(binding_seconds) << ".\n";
}

}  // namespace icc::plan
