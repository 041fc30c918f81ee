#include "icc/collectives/selection/choice.h"

#include <algorithm>
#include <utility>

#include "icc/collectives/lowering/buffer_map.h"

namespace icc::core {
namespace {

// Below the threshold knobs are set for this size, and so once for each communicator.
constexpr double kTypicalShortBytes = 256;

// Rounding must not decide between two algorithms that do the same thing.
constexpr double kTie = 1e-6;

bool is_for(const Algorithm& algorithm, Length length) {
  return algorithm.length == length || algorithm.length == Length::both;
}

class Chooser {
 public:
  Chooser(const Shape& shape, const Grid& grid, const Policy& policy)
      : shape_(shape),
        grid_(grid),
        policy_(policy),
        bytes_(shared_bytes(shape, grid.size(), kEverything)) {}

  template <typename Filter>
  std::vector<Candidate> all(Filter wanted) const {
    std::vector<Candidate> found;
    for (const Algorithm& algorithm : catalogue()) {
      if (!wanted(algorithm)) continue;
      if (auto candidate = consider(algorithm)) found.push_back(std::move(*candidate));
    }
    return found;
  }

  Choice choose() const {
    const std::string_view name = forced_name();
    if (name == "auto") return {automatic()};
    if (auto winner = forced(name)) return {std::move(*winner)};
    Choice choice{automatic()};
    choice.warning = "ICC_ALGORITHM asks for '" + std::string(name) + "', which " +
                     objection_to(name) + "; the automatic choice runs instead";
    return choice;
  }

 private:
  Order needed_order() const {
    if (policy_.reproducible && reduces(shape_.collective) && !shape_.exact) return Order::fixed;
    return shape_.commutative ? Order::any : Order::ranks;
  }

  std::optional<Candidate> consider(const Algorithm& algorithm) const {
    if (!algorithm.serves.contains(shape_.collective) || algorithm.keeps < needed_order())
      return {};
    const Range window = chunks_of(shape_, grid_.size(), algorithm, policy_.chunk_bytes)[0].first;
    const auto chunk = static_cast<double>(shared_bytes(shape_, grid_.size(), window));
    const Problem problem{grid_, policy_.machine, shape_.collective, chunk};
    Problem sized = problem;
    if (bytes_ <= policy_.threshold) sized.bytes = kTypicalShortBytes;
    auto recipe = algorithm.recipe(sized, needed_order());
    if (!recipe) return {};
    const double chunks = chunk > 0 ? static_cast<double>(bytes_) / chunk : 1;
    const double seconds = chunks * predict_seconds(problem, *recipe);
    return Candidate{&algorithm, std::move(*recipe), seconds};
  }

  template <typename Filter>
  std::optional<Candidate> cheapest(Filter wanted) const {
    std::optional<Candidate> best;
    for (Candidate& candidate : all(wanted)) {
      if (!best || candidate.seconds < best->seconds * (1 - kTie)) best = std::move(candidate);
    }
    return best;
  }

  std::optional<Candidate> first_short() const {
    for (const Algorithm& algorithm : catalogue()) {
      const bool saves_turns = algorithm.length == Length::short_when_oversubscribed &&
                               policy_.machine.oversubscribed && grid_.size() > 2;
      if (!saves_turns && !is_for(algorithm, Length::short_vector)) continue;
      if (auto candidate = consider(algorithm)) return candidate;
    }
    return {};
  }

  Candidate automatic() const {
    if (bytes_ <= policy_.threshold) return first_short().value();
    return cheapest([](const Algorithm&) { return true; }).value();
  }

  std::optional<Candidate> forced(std::string_view name) const {
    if (name == "short") return first_short();
    return cheapest([&](const Algorithm& algorithm) {
      return name == "long" ? is_for(algorithm, Length::long_vector) : algorithm.name == name;
    });
  }

  std::string_view forced_name() const {
    const Collective collective = shape_.collective;
    for (const Rule& rule : policy_.rules) {
      const bool covers = !rule.collective || *rule.collective == collective ||
                          *rule.collective == family_of(collective);
      if (covers && rule.from <= bytes_ && bytes_ <= rule.to) return rule.algorithm;
    }
    return "auto";
  }

  std::string objection_to(std::string_view name) const {
    const std::string collective(name_of(shape_.collective));
    for (const Algorithm& algorithm : catalogue()) {
      if (algorithm.name != name || !algorithm.serves.contains(shape_.collective)) continue;
      if (algorithm.keeps >= needed_order())
        return "does not fit this group's shape in " + collective;
      return "cannot keep the order of operands that this " + collective + " needs";
    }
    return "has no form for this " + collective;
  }

  const Shape& shape_;
  const Grid& grid_;
  const Policy& policy_;
  std::int64_t bytes_;
};

}  // namespace

std::vector<Candidate> candidates(const Shape& shape, const Grid& grid, const Policy& policy) {
  return Chooser(shape, grid, policy).all([](const Algorithm&) { return true; });
}

Choice choose(const Shape& shape, const Grid& grid, const Policy& policy) {
  return Chooser(shape, grid, policy).choose();
}

}  // namespace icc::core
