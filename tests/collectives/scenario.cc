#include "tests/collectives/scenario.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "icc/collectives/lowering/planner.h"

namespace icc::core {
namespace {

// With gaps between the blocks, in a shuffled order.
std::vector<Range> strewn(const std::vector<std::int64_t>& lengths, std::int64_t element,
                          std::mt19937& random) {
  std::vector<int> order = all_ranks(static_cast<int>(lengths.size()));
  std::ranges::shuffle(order, random);
  std::vector<Range> blocks(lengths.size());
  std::int64_t end = 0;
  for (const int rank : order) {
    blocks[rank] = {end + element * static_cast<int>(random() % 2), lengths[rank]};
    end = blocks[rank].end();
  }
  return blocks;
}

std::vector<Range> in_order(const std::vector<std::int64_t>& lengths, std::int64_t gap = 0) {
  std::vector<Range> blocks;
  for (const std::int64_t length : lengths) {
    blocks.push_back({blocks.empty() ? 0 : blocks.back().end() + gap, length});
  }
  return blocks;
}

}  // namespace

std::string describe(const Scenario& scenario) {
  return std::string(name_of(scenario.collective)) + " on " + std::to_string(scenario.ranks) +
         " ranks, count " + std::to_string(scenario.count) + ", root " +
         std::to_string(scenario.root) + (scenario.in_place ? ", in place" : "") +
         (scenario.commutative ? "" : ", not commutative") + ", seed " +
         std::to_string(scenario.seed) + ", arrangement " +
         std::to_string(static_cast<int>(scenario.arrangement));
}

Calls::Calls(const Scenario& scenario) {
  using enum Collective;
  const Collective collective = scenario.collective;
  const std::int64_t element = scenario.element_size;
  std::mt19937 random(scenario.seed);
  const auto draw_lengths = [&] {
    std::vector<std::int64_t> lengths(scenario.ranks, scenario.count * element);
    if (scenario.arrangement >= Arrangement::equal_and_packed) return lengths;
    for (std::int64_t& length : lengths) {
      length = random() % 4 == 0 ? 0 : element * static_cast<int>(random() % (scenario.count + 1));
    }
    return lengths;
  };
  const std::vector<std::int64_t> lengths = draw_lengths();
  std::vector<std::vector<std::int64_t>> sent;
  for (int rank = 0; collective == alltoallv && rank < scenario.ranks; ++rank) {
    sent.push_back(draw_lengths());
    for (int other = 0; scenario.in_place && other < rank; ++other)
      sent[rank][other] = sent[other][rank];
  }
  const auto keep = [&](std::vector<Range> blocks) {
    return std::span(blocks_.emplace_back(std::move(blocks)));
  };
  const auto arrange = [&](const std::vector<std::int64_t>& listed) {
    if (scenario.arrangement == Arrangement::strewn) return keep(strewn(listed, element, random));
    return keep(
        in_order(listed, scenario.arrangement == Arrangement::equal_with_gaps ? element : 0));
  };

  for (int rank = 0; rank < scenario.ranks; ++rank) {
    const bool takes_all = !has_root(collective) || rank == scenario.root;
    Shape& shape = shapes_.emplace_back(Shape{.collective = collective,
                                              .in_place = scenario.in_place && takes_all,
                                              .commutative = scenario.commutative,
                                              .element_size = element,
                                              .root = has_root(collective) ? scenario.root : 0});
    if (collective == gatherv || collective == allgatherv || collective == scatterv) {
      shape.bytes = lengths[rank];
      auto& listed = collective == scatterv ? shape.input_blocks : shape.output_blocks;
      if (takes_all) listed = arrange(lengths);
    } else if (collective == reduce_scatter) {
      shape.input_blocks = keep(in_order(lengths));
    } else if (collective == alltoallv) {
      std::vector<std::int64_t> received(scenario.ranks);
      for (int other = 0; other < scenario.ranks; ++other) received[other] = sent[other][rank];
      if (!shape.in_place) shape.input_blocks = arrange(sent[rank]);
      shape.output_blocks = arrange(received);
    } else if (collective != barrier) {
      shape.bytes = scenario.count * element;
    }
  }
}

std::vector<Collective> all_collectives() {
  std::vector<Collective> collectives(kCollectiveNames.size());
  for (std::size_t index = 0; index < collectives.size(); ++index) {
    collectives[index] = static_cast<Collective>(index);
  }
  return collectives;
}

std::vector<int> all_ranks(int count) {
  std::vector<int> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

bool has_one_vector(Collective collective) {
  const Traits& traits = traits_of(collective);
  return traits.blocks == BlockSizes::none && traits.flow != Flow::none;
}

Proof prove(const Calls& calls, const Grid& grid, const Candidate& candidate,
            std::int64_t chunk_bytes) {
  std::vector<CallPlan> plans(grid.size());
  for (int rank = 0; rank < grid.size(); ++rank) {
    plans[rank] = make_plan(candidate, calls.shapes()[rank], grid, rank, chunk_bytes);
  }
  check_every_length(calls.shapes(), plans);
  return check(calls.shapes(), plans);
}

}  // namespace icc::core
