// The collectives, and one table of what sets them apart.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace icc::core {

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  reduce_scatter_block,
  reduce_scatter,
  alltoall,
  alltoallv,
  scan,
  exscan,
};

enum class Flow : std::uint8_t { none, from_root, to_root, among_all };

// Of the blocks, one for each rank, in a buffer. With none, the call has one vector or no data.
enum class BlockSizes : std::uint8_t { none, equal, uneven };

enum class BlocksIn : std::uint8_t { neither, input, output, both };

struct Traits {
  std::string_view name;
  Collective family;  // It shares that collective's algorithms.
  Flow flow;
  BlockSizes blocks;
  BlocksIn blocks_in;  // Which buffers hold a block for each rank.
  bool reduces;
  bool shares_sizes;  // Every rank knows every size, so the choice of algorithm may depend on them.
};

// In the order of `Collective`.
// clang-format off
inline constexpr auto kTraits = std::to_array<Traits>({
  // name                  family                      flow             blocks              blocks_in            reduces  shares_sizes
  {"barrier",              Collective::barrier,        Flow::none,      BlockSizes::none,   BlocksIn::neither,   false,   true},
  {"bcast",                Collective::bcast,          Flow::from_root, BlockSizes::none,   BlocksIn::neither,   false,   true},
  {"reduce",               Collective::reduce,         Flow::to_root,   BlockSizes::none,   BlocksIn::neither,   true,    true},
  {"allreduce",            Collective::allreduce,      Flow::among_all, BlockSizes::none,   BlocksIn::neither,   true,    true},
  {"gather",               Collective::gather,         Flow::to_root,   BlockSizes::equal,  BlocksIn::output,    false,   true},
  {"gatherv",              Collective::gather,         Flow::to_root,   BlockSizes::uneven, BlocksIn::output,    false,   false},
  {"scatter",              Collective::scatter,        Flow::from_root, BlockSizes::equal,  BlocksIn::input,     false,   true},
  {"scatterv",             Collective::scatter,        Flow::from_root, BlockSizes::uneven, BlocksIn::input,     false,   false},
  {"allgather",            Collective::allgather,      Flow::among_all, BlockSizes::equal,  BlocksIn::output,    false,   true},
  {"allgatherv",           Collective::allgather,      Flow::among_all, BlockSizes::uneven, BlocksIn::output,    false,   true},
  {"reduce_scatter_block", Collective::reduce_scatter, Flow::among_all, BlockSizes::equal,  BlocksIn::input,     true,    true},
  {"reduce_scatter",       Collective::reduce_scatter, Flow::among_all, BlockSizes::uneven, BlocksIn::input,     true,    true},
  {"alltoall",             Collective::alltoall,       Flow::among_all, BlockSizes::equal,  BlocksIn::both,      false,   true},
  {"alltoallv",            Collective::alltoall,       Flow::among_all, BlockSizes::uneven, BlocksIn::both,      false,   false},
  {"scan",                 Collective::scan,           Flow::among_all, BlockSizes::none,   BlocksIn::neither,   true,    true},
  {"exscan",               Collective::scan,           Flow::among_all, BlockSizes::none,   BlocksIn::neither,   true,    true},
});
// clang-format on

constexpr const Traits& traits_of(Collective collective) {
  return kTraits[static_cast<std::size_t>(collective)];
}

constexpr std::string_view name_of(Collective collective) { return traits_of(collective).name; }
constexpr Collective family_of(Collective collective) { return traits_of(collective).family; }
constexpr bool reduces(Collective collective) { return traits_of(collective).reduces; }

constexpr bool has_root(Collective collective) {
  const Flow flow = traits_of(collective).flow;
  return flow == Flow::from_root || flow == Flow::to_root;
}

constexpr bool has_equal_blocks(Collective collective) {
  return traits_of(collective).blocks == BlockSizes::equal;
}

constexpr bool has_uneven_blocks(Collective collective) {
  return traits_of(collective).blocks == BlockSizes::uneven;
}

inline constexpr auto kCollectiveNames = [] {
  std::array<std::string_view, kTraits.size()> names;
  std::ranges::transform(kTraits, names.begin(), &Traits::name);
  return names;
}();

}  // namespace icc::core
