#include "icc/collectives/lowering/buffer_map.h"

#include <algorithm>
#include <span>

namespace icc::core {
namespace {

class BufferMapBuilder {
 public:
  BufferMapBuilder(const Shape& shape, int rank, int ranks, Range window)
      : shape_(shape),
        traits_(traits_of(shape.collective)),
        rank_(rank),
        ranks_(ranks),
        window_(window) {}

  BufferMap build() && {
    const bool is_root = rank_ == shape_.root;
    const bool supplies = traits_.flow != Flow::from_root || is_root;
    const bool wants = traits_.flow != Flow::to_root || is_root;
    if (traits_.flow == Flow::none) return {};
    if (traits_.blocks_in == BlocksIn::both) return exchanging();
    if (traits_.blocks_in == BlocksIn::output) return gathering(wants);
    if (traits_.blocks_in == BlocksIn::input)
      return traits_.reduces ? reduce_scattering() : scattering(supplies);
    const bool has_no_result = shape_.collective == Collective::exscan && rank_ == 0;
    return one_vector(traits_.reduces ? source() : Buffer::output, supplies,
                      wants && !has_no_result);
  }

 private:
  Buffer source() const { return shape_.in_place ? Buffer::output : Buffer::input; }

  Range clip(Range block) const {
    const std::int64_t left = std::max<std::int64_t>(0, block.length - window_.offset);
    return {block.offset + window_.offset, std::min(left, window_.length)};
  }

  // Where the caller keeps a rank's block. In gatherv and scatterv only the root knows the others'.
  Range stored(std::span<const Range> listed, int rank) const {
    if (!listed.empty()) return clip(listed[rank]);
    const bool unknown = rank != rank_ && !traits_.shares_sizes;
    return unknown ? Range{} : clip({rank * shape_.bytes, shape_.bytes});
  }

  Range allot(std::int64_t length) {
    const Range range{map_.whole.length, length};
    map_.whole.length += length;
    return range;
  }

  void allot_blocks(std::span<const Range> listed) {
    map_.blocks.reserve(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) {
      map_.blocks.push_back(allot(stored(listed, rank).length));
    }
  }

  void map_blocks(const std::vector<Range>& blocks, std::span<const Range> listed, Buffer buffer,
                  std::vector<Extent>& extents) const {
    extents.reserve(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) {
      extents.push_back({blocks[rank], {buffer, stored(listed, rank).offset}});
    }
  }

  Extent own_block_alone(Buffer buffer) const {
    return {map_.blocks[rank_], {buffer, window_.offset}};
  }

  BufferMap one_vector(Buffer buffer, bool supplied, bool wanted) {
    const Range vector = allot(clip({0, shape_.bytes}).length);
    if (supplied) map_.placement.supplied = {{vector, {buffer, window_.offset}}};
    if (wanted) map_.placement.wanted = {{vector, {Buffer::output, window_.offset}}};
    return std::move(map_);
  }

  BufferMap gathering(bool wanted) {
    std::vector<Extent>& wanted_extents = map_.placement.wanted;
    allot_blocks(shape_.output_blocks);
    if (wanted) map_blocks(map_.blocks, shape_.output_blocks, Buffer::output, wanted_extents);
    map_.placement.supplied = {wanted && shape_.in_place ? wanted_extents[rank_]
                                                         : own_block_alone(Buffer::input)};
    return std::move(map_);
  }

  BufferMap scattering(bool supplied) {
    allot_blocks(shape_.input_blocks);
    if (supplied) {
      map_blocks(map_.blocks, shape_.input_blocks, Buffer::input, map_.placement.supplied);
    }
    if (!(supplied && shape_.in_place)) map_.placement.wanted = {own_block_alone(Buffer::output)};
    return std::move(map_);
  }

  // In place, the result replaces the start of the input, and the rest of that is left alone. What
  // one chunk's result replaces belongs to that chunk or to an earlier one.
  BufferMap reduce_scattering() {
    Placement& placement = map_.placement;
    allot_blocks(shape_.input_blocks);
    map_blocks(map_.blocks, shape_.input_blocks, source(), placement.supplied);
    const Extent result = own_block_alone(Buffer::output);
    if (shape_.in_place && placement.supplied[rank_].place != result.place) {
      placement.wanted_last = result;
    } else {
      placement.wanted = {result};
    }
    return std::move(map_);
  }

  // A block that is replaced in place, or that stays on this rank, is one logical block.
  BufferMap exchanging() {
    const auto outgoing = shape_.in_place ? shape_.output_blocks : shape_.input_blocks;
    allot_blocks(outgoing);
    map_blocks(map_.blocks, outgoing, source(), map_.placement.supplied);
    for (int rank = 0; rank < ranks_; ++rank) {
      map_.incoming.push_back(shape_.in_place || rank == rank_
                                  ? map_.blocks[rank]
                                  : allot(stored(shape_.output_blocks, rank).length));
    }
    map_blocks(map_.incoming, shape_.output_blocks, Buffer::output, map_.placement.wanted);
    return std::move(map_);
  }

  const Shape& shape_;
  const Traits& traits_;
  int rank_;
  int ranks_;
  Range window_;
  BufferMap map_;
};

}  // namespace

BufferMap map_buffers(const Shape& shape, int rank, int ranks, Range window) {
  return BufferMapBuilder(shape, rank, ranks, window).build();
}

}  // namespace icc::core
