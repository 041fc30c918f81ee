// The building blocks. Each is written once, for a line, in the direction that spreads data:
// reduce, gather and reduce-scatter are bcast, scatter and allgather reversed.
//
// In the costs, p members move n bytes in all; a message costs alpha, a byte beta, and combining a
// byte gamma. log is to base 2, rounded up.
#pragma once

#include <cstdint>
#include <string_view>

#include "icc/base/range.h"
#include "icc/groups/grid.h"
#include "icc/schedule/cost.h"
#include "icc/schedule/script.h"
#include "icc/schedule/shared_memory.h"
#include "icc/schedule/traits.h"

namespace icc::core {

// What the cost model sets.
struct Knobs {
  int radix = 2;
  std::int64_t segment = 0;
  int variant = 0;   // Which of several twins that share the work,
  int variants = 1;  // and how many there are.

  bool operator==(const Knobs&) const = default;
};

// Each building block reads the fields that its kind of collective has. Its ranges count leaves,
// whose sizes are not known until a call is made.
struct Task {
  const Grid& grid;
  Line line;
  int root = 0;       // A position.
  RangeList whole{};  // Of a bcast, an allreduce or a scan.
  Blocks blocks{};    // Of a scatter or an allgather; outgoing in an all-to-all.
  Blocks incoming{};  // Of an all-to-all.
  Knobs knobs{};
  std::int64_t short_leaves = 0;  // About so many of them make kShortMessageBytes.
  bool will_reduce = false;       // An allgather that is to run backwards.
};

// How strictly a reduction's operands are arranged. Each level implies those before it.
enum class Order : std::uint8_t {
  any,    // Needs a commutative operator.
  ranks,  // Lower ranks are always on the left.
  fixed,  // At radix 2 the brackets too depend on the rank count alone: see interval.h.
};

// Only short algorithms run at or below the threshold. Above it all compete.
enum class Length : std::uint8_t {
  short_vector,
  long_vector,
  both,
  both_if_ordered,  // Long, and short only for a reduction that must keep its order.
};

// How a building block serves as an algorithm under its own name.
enum class Alone : std::uint8_t {
  on_whole_group,
  along_axes,  // An allgather, along each axis that it fits, in one lane or several.
  never,
};

struct Radices {
  int least = 0;
  int most = 0;
};

struct BuildingBlock {
  std::string_view name;
  Collective kind;  // Barrier, bcast, scatter, allgather, allreduce, alltoall or scan.
  void (*write)(const Task& task, Script& script);
  Cost (*price)(const LineModel& line, double bytes, const Knobs& knobs);
  Length length = Length::long_vector;
  Order keeps = Order::any;

  Radices radices{};         // If it has a radix, those that the cost model tries.
  bool is_pipeline = false;  // It has a segment size.
  int variants = 1;          // A bcast that runs alone gives each a lane.
  int (*most_variants)(const Grid& grid) = nullptr;  // If the cost model may take more.

  bool (*fits)(const LineModel& line) = nullptr;                 // Whether it can run there at all.
  bool (*suits)(const LineModel& line, double bytes) = nullptr;  // Whether a hybrid should try it.

  bool needs_scratch = false;         // It holds other members' data, so it must know their sizes.
  bool swaps = false;                 // An all-to-all that reads each block just as it is replaced.
  bool is_ring = false;               // An allgather that sends only to the next member.
  bool saves_wakeups = false;         // The short algorithm for more ranks than cores.
  bool is_for_shared_memory = false;  // Elsewhere it runs only when it is named.
  Alone alone = Alone::on_whole_group;
  std::string_view shown_as{};  // In a composition, if not by its name.

  bool has_radix() const { return radices.most > 0; }
  bool can_run_on(const LineModel& line) const { return fits == nullptr || fits(line); }
};

inline bool no_hybrid(const LineModel& /*line*/, double /*bytes*/) { return false; }

}  // namespace icc::core
