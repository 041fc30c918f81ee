// One call as every rank sees it, drawn from a seed, with uneven and empty blocks in the v forms.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "icc/collectives/selection/choice.h"
#include "icc/schedule/checker/checker.h"
#include "icc/schedule/shape.h"

namespace icc::core {

// Of the blocks in the v forms. The last two have blocks of one length.
enum class Arrangement : std::uint8_t { strewn, packed, equal_and_packed, equal_with_gaps };

struct Scenario {
  Collective collective;
  int ranks;
  std::int64_t count;  // Elements of the vector or of a block; the most for one in the v forms.
  int root = 0;
  bool in_place = false;
  bool commutative = true;
  std::int64_t element_size = 8;
  unsigned seed = 1;
  Arrangement arrangement = Arrangement::strewn;
};

std::string describe(const Scenario& scenario);

class Calls {
 public:
  explicit Calls(const Scenario& scenario);
  Calls(const Calls&) = delete;

  const std::vector<Shape>& shapes() const { return shapes_; }

 private:
  std::deque<std::vector<Range>> blocks_;
  std::vector<Shape> shapes_;
};

std::vector<Collective> all_collectives();
std::vector<int> all_ranks(int count);
bool has_one_vector(Collective collective);

// Plans the call for every rank, as `candidate` says, and checks the plans.
Proof prove(const Calls& calls, const Grid& grid, const Candidate& candidate,
            std::int64_t chunk_bytes = kChunkBytes);

}  // namespace icc::core
