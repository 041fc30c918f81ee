#include "icc/collectives/lowering/buffer_map.h"

namespace icc::core {

Placement map_buffers(const Shape& shape, int rank, int ranks, int block) {
  const Traits& traits = traits_of(shape.collective);
  const bool supplies = traits.flow != Flow::from_root || rank == shape.root;
  const bool wants = traits.flow != Flow::to_root || rank == shape.root;
  const Place input{Buffer::input};
  const Place output{Buffer::output};
  const Place source = shape.in_place ? output : input;
  const Range all{0, std::int64_t{ranks} * block};
  const Range own{std::int64_t{rank} * block, block};

  Placement placement{.period = traits.blocks == BlockSizes::uneven ? all.length : block};
  if (traits.flow == Flow::none) return placement;

  if (traits.blocks_in == BlocksIn::neither) {
    const bool has_no_result = shape.collective == Collective::exscan && rank == 0;
    if (supplies) placement.supplied = {{{0, block}, traits.reduces ? source : output}};
    if (wants && !has_no_result) placement.wanted = {{{0, block}, output}};
  } else if (traits.blocks_in == BlocksIn::both) {
    placement.supplied = {{all, source}};
    for (int sender = 0; sender < ranks; ++sender) {
      placement.wanted.push_back(
          {incoming_block(sender, rank, ranks, shape.in_place), output + sender});
    }
  } else if (traits.blocks_in == BlocksIn::output) {
    placement.supplied = {{own, wants && shape.in_place ? output + own.offset : input}};
    if (wants) placement.wanted = {{all, output}};
  } else if (!traits.reduces) {
    if (supplies) placement.supplied = {{all, input}};
    if (!supplies || !shape.in_place) placement.wanted = {{own, output}};
  } else {
    // In place, the result replaces the start of the input, and the rest of that is left alone.
    // What one chunk's result replaces belongs to that chunk or to an earlier one.
    placement.supplied = {{all, source}};
    if (shape.in_place && rank > 0) {
      placement.wanted_last = {own, output};
    } else {
      placement.wanted = {{own, output}};
    }
  }
  return placement;
}

}  // namespace icc::core
