#include "icc/collectives/selection/choice.h"

#include <algorithm>
#include <array>
#include <utility>

#include "icc/collectives/lowering/buffer_map.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

// At or below the threshold knobs are set for this size, so that one recipe serves every length.
constexpr double kTypicalShortBytes = 256;

// A short algorithm's price is close to a straight line up to the default threshold, and to another
// beyond it. The ends of these depend on no call, so it does not matter which call came first.
constexpr Range kUsualLengths{0, kDefaultThreshold};
constexpr Range kLongerLengths{kDefaultThreshold, 128 << 10};

class Chooser {
 public:
  Chooser(const Shape& shape, const Grid& grid, const Policy& policy)
      : shape_(shape),
        policy_(policy),
        bytes_(shared_bytes(shape, grid.size(), kEverything)),
        problem_{grid, policy.machine, shape.collective, kTypicalShortBytes, needed_order()} {}

  template <typename Filter>
  std::vector<Candidate> all(Filter wanted, const Rule& rule) const {
    std::vector<Candidate> found;
    std::array<std::optional<double>, 2> chunks;  // Without scratch and with it.
    for (const Algorithm& algorithm : catalogue()) {
      if (!can_serve(algorithm, rule.radix) || !wanted(algorithm)) continue;
      std::optional<double>& chunk = chunks[algorithm.needs_scratch ? 1 : 0];
      if (!chunk) chunk = bytes_of_chunk(algorithm);
      if (auto candidate = consider(algorithm, rule, *chunk))
        found.push_back(std::move(*candidate));
    }
    return found;
  }

  Choice choose(ShortPrices& known) const {
    const Rule rule = rule_in_force();
    const bool is_below = bytes_ <= policy_.threshold;
    const auto automatic = [&] { return is_below ? cheapest_short(known) : cheapest({}).value(); };
    if (rule.algorithm == "auto" || (rule.algorithm == "short" && is_below)) return {automatic()};
    if (auto winner = cheapest(rule)) return {std::move(*winner)};
    return {automatic(), "ICC_ALGORITHM asks for '" + rule.algorithm + "', which " +
                             objection_to(rule) + "; the automatic choice runs instead"};
  }

 private:
  Order needed_order() const {
    if (policy_.reproducible && reduces(shape_.collective) && !shape_.exact) return Order::fixed;
    return shape_.commutative ? Order::any : Order::ranks;
  }

  bool can_serve(const Algorithm& algorithm, int radix = 0) const {
    const bool moves_brackets = algorithm.has_radix() && radix > 2;
    return algorithm.serves(shape_.collective) && algorithm.keeps >= problem_.order &&
           !(moves_brackets && problem_.order == Order::fixed);
  }

  bool is_tried(const Algorithm& algorithm) const {
    return !algorithm.is_for_nodes || problem_.grid.spans_nodes();
  }

  // The model knows nothing of waiting for a core, which costs more than all that it does know.
  bool is_short(const Algorithm& algorithm) const {
    if (!is_tried(algorithm)) return false;
    if (algorithm.length == Length::both_if_ordered && problem_.order == Order::any) return false;
    const auto saves_wakeups = [&](const Algorithm& each) {
      return each.block != nullptr && each.block->saves_wakeups && can_serve(each);
    };
    const bool wakeups_rule = policy_.machine.oversubscribed && problem_.grid.size() > 2 &&
                              std::ranges::any_of(catalogue(), saves_wakeups);
    return wakeups_rule ? saves_wakeups(algorithm)
                        : algorithm.is_for(Length::short_vector, shape_.collective);
  }

  double bytes_of_chunk(const Algorithm& algorithm) const {
    const int ranks = problem_.grid.size();
    const Range window = chunks_of(shape_, ranks, algorithm, policy_.chunk_bytes)[0].first;
    return static_cast<double>(shared_bytes(shape_, ranks, window));
  }

  std::optional<Candidate> consider(const Algorithm& algorithm, const Rule& rule,
                                    double chunk) const {
    Problem problem = problem_;
    problem.forced_radix = rule.radix;
    problem.forced_segment = rule.segment;
    if (bytes_ > policy_.threshold) problem.bytes = chunk;
    auto recipe = algorithm.recipe(problem);
    if (!recipe) return {};
    const double chunks = chunk > 0 ? static_cast<double>(bytes_) / chunk : 1;
    const double seconds = chunks * seconds_for(*recipe, chunk);
    return Candidate{&algorithm, std::move(*recipe), seconds};
  }

  double seconds_for(const Recipe& recipe, double bytes) const {
    Problem problem = problem_;
    problem.bytes = bytes;
    return predict_seconds(problem, recipe);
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
    }
    return best;
  }

  std::vector<ShortPrices::Offer> price_short_algorithms(Range lengths) const {
    std::vector<ShortPrices::Offer> offers;
    for (const Algorithm& algorithm : catalogue()) {
      if (!can_serve(algorithm) || !is_short(algorithm)) continue;
      auto recipe = algorithm.recipe(problem_);
      if (!recipe) continue;
      const auto from = static_cast<double>(lengths.offset);
      const auto to = static_cast<double>(lengths.end());
      const double first = seconds_for(*recipe, from);
      const double slope = (seconds_for(*recipe, to) - first) / (to - from);
      offers.push_back({{&algorithm, std::move(*recipe), first - slope * from}, slope});
      if (problem_.grid.size() <= 2) break;  // Nothing beats one message each way.
    }
    return offers;
  }

  Candidate cheapest_short(ShortPrices& known) const {
    const Range lengths = bytes_ <= kUsualLengths.end() ? kUsualLengths : kLongerLengths;
    auto entry = std::ranges::find_if(known.entries, [&](const ShortPrices::Entry& each) {
      return each.collective == shape_.collective && each.order == problem_.order &&
             each.machine == policy_.machine && each.lengths == lengths;
    });
    if (entry == known.entries.end()) {
      entry = known.entries.insert(entry, {shape_.collective, problem_.order, policy_.machine,
                                           lengths, price_short_algorithms(lengths)});
    }
    const auto seconds = [&](const ShortPrices::Offer& offer) {
      return offer.when_empty.seconds + offer.seconds_per_byte * static_cast<double>(bytes_);
    };
    const ShortPrices::Offer* best = &entry->offers.at(0);
    for (const ShortPrices::Offer& offer : entry->offers) {
      if (is_cheaper(seconds(offer), seconds(*best))) best = &offer;
    }
    return {best->when_empty.algorithm, best->when_empty.recipe, seconds(*best)};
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
  return Chooser(shape, grid, policy).all([](const Algorithm&) { return true; }, {});
}

Choice choose(const Shape& shape, const Grid& grid, const Policy& policy, ShortPrices* known) {
  ShortPrices fresh;
  return Chooser(shape, grid, policy).choose(known != nullptr ? *known : fresh);
}

}  // namespace icc::core
