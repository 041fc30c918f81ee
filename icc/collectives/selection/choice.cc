#include "icc/collectives/selection/choice.h"

#include <algorithm>
#include <array>
#include <utility>

#include "icc/collectives/selection/hybrid.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

// At or below the threshold knobs are set for this size, so that one recipe serves every length.
constexpr double kTypicalShortBytes = 256;

class Chooser {
 public:
  Chooser(const Shape& shape, const Grid& grid, const Policy& policy, std::int64_t bytes)
      : shape_(shape),
        policy_(policy),
        bytes_(bytes),
        problem_{grid, policy.machine, shape.collective, kTypicalShortBytes,
                 needed_order(shape, policy.reproducible)} {}

  template <typename Filter>
  std::vector<Candidate> all(Filter wanted, const Rule& rule) const {
    std::vector<Candidate> found;
    for (const Algorithm& algorithm : catalogue()) {
      if (!can_serve(algorithm, rule.radix) || !wanted(algorithm)) continue;
      if (auto candidate = consider(algorithm, rule)) found.push_back(std::move(*candidate));
    }
    return found;
  }

  Choice choose(SizeClass lengths) const {
    const Rule rule = rule_in_force();
    const bool is_below = bytes_ <= policy_.threshold;
    const auto automatic = [&] {
      return cheapest({.algorithm = is_below ? "short" : "auto"}).value();
    };
    if (rule.algorithm == "auto") return {automatic(), lengths};
    if (auto winner = cheapest(rule)) return {std::move(*winner), lengths};
    return {automatic(), lengths,
            "ICC_ALGORITHM asks for '" + rule.algorithm + "', which " + objection_to(rule) +
                "; the automatic choice runs instead"};
  }

  double seconds_for(const Algorithm& algorithm, const Recipe& recipe) const {
    Problem problem = problem_;
    problem.bytes = static_cast<double>(bytes_of_chunk(algorithm));
    const double chunks = bytes_ > 0 ? static_cast<double>(bytes_) / problem.bytes : 1;
    return chunks * predict_seconds(problem, recipe);
  }

 private:
  bool can_serve(const Algorithm& algorithm, int radix = 0) const {
    const bool moves_brackets = algorithm.has_radix() && radix > 2;
    return algorithm.serves(shape_.collective) && algorithm.keeps >= problem_.order &&
           !(moves_brackets && problem_.order == Order::fixed);
  }

  bool is_tried(const Algorithm& algorithm) const {
    const Grid& grid = problem_.grid;
    if (algorithm.block != nullptr && algorithm.block->is_for_shared_memory)
      return problem_.line(grid.whole(Axis::all)).shares_fifos();
    return !algorithm.is_for_nodes || grid.spans_nodes() || grid.has_levels();
  }

  // The model prices one call alone, but other traffic needs the network interface too. And it
  // knows nothing of waiting for a core, which costs more than all that it does know.
  bool is_short(const Algorithm& algorithm) const {
    if (!is_tried(algorithm)) return false;
    if (algorithm.length == Length::both_if_ordered && problem_.order == Order::any) return false;
    const auto follows_hierarchy = [&](const Algorithm& each) {
      return each.is_for_nodes && can_serve(each);
    };
    if (should_follow_hierarchy(problem_.grid, policy_.machine) &&
        std::ranges::any_of(catalogue(), follows_hierarchy)) {
      return follows_hierarchy(algorithm);
    }
    const auto saves_wakeups = [&](const Algorithm& each) {
      return each.block != nullptr && each.block->saves_wakeups && can_serve(each);
    };
    const bool wakeups_rule = policy_.machine.oversubscribed && problem_.grid.size() > 2 &&
                              std::ranges::any_of(catalogue(), saves_wakeups);
    return wakeups_rule ? saves_wakeups(algorithm)
                        : algorithm.is_for(Length::short_vector, shape_.collective);
  }

  // As if all blocks were equal.
  std::int64_t bytes_of_chunk(const Algorithm& algorithm) const {
    const int ranks = problem_.grid.size();
    const int blocks = traits_of(shape_.collective).blocks == BlockSizes::none ? 1 : ranks;
    const std::int64_t window = std::max<std::int64_t>(
        1, longest_window(algorithm.chunk_bytes(shape_.collective, ranks, policy_.chunk_bytes),
                          blocks));
    return window < bytes_ / blocks ? window * blocks : bytes_;
  }

  std::optional<Candidate> consider(const Algorithm& algorithm, const Rule& rule) const {
    const std::int64_t chunk = bytes_of_chunk(algorithm);
    Problem problem = problem_;
    problem.forced_radix = rule.radix;
    problem.forced_segment = rule.segment;
    if (bytes_ > policy_.threshold) problem.bytes = static_cast<double>(chunk);
    auto recipe = algorithm.recipe(problem);
    if (!recipe) return {};
    const double seconds = seconds_for(algorithm, *recipe);
    return Candidate{&algorithm, std::move(*recipe), seconds, chunk};
  }

  std::optional<Candidate> cheapest(const Rule& rule) const {
    const auto is_named = [&](const Algorithm& algorithm) {
      if (rule.algorithm == "short") return is_short(algorithm);
      if (rule.algorithm == "long") return algorithm.is_for(Length::long_vector, shape_.collective);
      return rule.algorithm == "auto" ? is_tried(algorithm) : rule.algorithm == algorithm.name;
    };
    std::optional<Candidate> best;
    for (Candidate& candidate : all(is_named, rule)) {
      if (!best || is_cheaper(candidate.seconds, best->seconds)) best = std::move(candidate);
      // Nothing beats one message each way.
      if (rule.algorithm == "short" && problem_.grid.size() <= 2) break;
    }
    return best;
  }

  Rule rule_in_force() const {
    for (const Rule& rule : policy_.rules) {
      if (rule.covers(shape_.collective) && rule.from <= bytes_ && bytes_ <= rule.to) return rule;
    }
    return {};
  }

  std::string objection_to(const Rule& rule) const {
    const std::string collective(name_of(shape_.collective));
    for (const Algorithm& algorithm : catalogue()) {
      if (algorithm.name != rule.algorithm || !algorithm.serves(shape_.collective)) continue;
      if (can_serve(algorithm, rule.radix))
        return "does not fit this group's shape in " + collective;
      const std::string at =
          can_serve(algorithm) ? "at radix " + std::to_string(rule.radix) + " " : "";
      return at + "cannot keep the order of operands that this " + collective + " needs";
    }
    return "has no form for this " + collective;
  }

  const Shape& shape_;
  const Policy& policy_;
  std::int64_t bytes_;
  Problem problem_;
};

}  // namespace

std::vector<Candidate> candidates(const Shape& shape, const Grid& grid, const Policy& policy) {
  return Chooser(shape, grid, policy, shared_bytes(shape, grid.size()))
      .all([](const Algorithm&) { return true; }, {});
}

Choice choose(const Shape& shape, const Grid& grid, const Policy& policy) {
  const std::int64_t bytes = shared_bytes(shape, grid.size());
  SizeClass lengths = SizeClass::of(bytes);
  lengths.split_after(policy.threshold, bytes);
  for (const Rule& rule : policy.rules) {
    if (!rule.covers(shape.collective)) continue;
    lengths.split_after(rule.from - 1, bytes);
    lengths.split_after(rule.to, bytes);
  }
  Choice choice = Chooser(shape, grid, policy, lengths.longest).choose(lengths);
  Candidate& winner = choice.winner;
  winner.seconds =
      Chooser(shape, grid, policy, bytes).seconds_for(*winner.algorithm, winner.recipe);
  return choice;
}

}  // namespace icc::core
