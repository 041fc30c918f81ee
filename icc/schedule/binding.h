// Gives a plan's leaves their bytes for one call, a chunk at a time. It takes constant time to
// start, or time proportional to the ranks if the blocks are uneven, and a step is bound when it
// is about to run. It keeps its memory from one call to the next.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "icc/base/range.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

class Binding {
 public:
  // At the first chunk. Both must last until the call is over.
  void start(const CallPlan& plan, const Shape& shape) {
    plan_ = &plan;
    shape_ = &shape;
    is_uniform_ = shape.bytes <= plan.uniform_up_to;
    longest_block_ = longest_leaf_ = shape.bytes;
    window_ = {0, shape.bytes};
    if (!is_uniform_) start_in_general();
  }

  bool is_last_chunk() const { return window_.end() == longest_block_; }
  void next_chunk();
  Range window() const { return window_; }  // The chunk's part of the vector, or of each block.
  std::int64_t longest_leaf() const { return longest_leaf_; }

  std::int64_t scratch_bytes() const {
    const std::int64_t leaves = plan_->schedule.scratch;
    return leaves == 0 ? 0 : bytes_at({Buffer::scratch, 0}, leaves).length;
  }

  // These two are for leaves that lie together in memory, as those of one block always do.
  Range bytes_at(Place place, std::int64_t leaves) const {
    if (is_uniform_) return {place.offset * longest_leaf_, leaves * longest_leaf_};
    if (has_whole_blocks_ && leaves == 1) return block_at(place);
    return bytes_in_general(place, leaves);
  }

  Piece bind(const Piece& piece) const {
    const Range from = bytes_at(piece.from, piece.length);
    const Range to = piece.to == piece.from ? from : bytes_at(piece.to, piece.length);
    return {0, from.length, {piece.from.buffer, from.offset}, {piece.to.buffer, to.offset}};
  }

  // Adds a round of one of the plan's lanes, or of its epilogue, to `bound`. A step that has leaves
  // but no bytes is left out, as it is at its other end.
  void bind(const Lane& lane, int round, Lane& bound) const;

 private:
  // A block in nearly equal parts, as even_part() cuts it.
  struct Cut {
    Cut() = default;
    Cut(std::int64_t bytes, int parts, std::int64_t element_size);

    std::int64_t edge(std::int64_t part) const {
      return share * part + std::min(part, longer) * element;
    }

    std::int64_t share = 0;
    std::int64_t longer = 0;  // So many parts have one element more.
    std::int64_t element = 0;
  };

  void start_in_general();
  void survey(std::span<const Range> blocks);
  void open_window();
  Range block_at(Place place) const {
    const std::span<const Range> listed = listed_[static_cast<int>(place.buffer)];
    return listed.empty() ? Range{0, own_bytes_} : listed[place.offset];
  }
  Range clip(Range block) const;
  Range uneven_block(Buffer buffer, int block) const;
  std::int64_t edge(Buffer buffer, int block, int part) const;
  Range bytes_in_general(Place place, std::int64_t leaves) const;
  bool has_gaps(const Piece& piece) const;
  void add_contiguous(const Piece& piece, bool is_epilogue, Step& step, Lane& bound) const;
  void add_strided(const Piece& piece, Step& step, Lane& bound) const;

  const CallPlan* plan_ = nullptr;
  const Shape* shape_ = nullptr;
  bool is_uniform_ = false;
  Range window_;
  std::int64_t longest_block_ = 0;
  std::int64_t longest_leaf_ = 0;

  // These are set only if the leaves are not uniform.
  bool has_whole_blocks_ = false;  // They are uneven, each is one leaf, and none is in scratch.
  bool are_adjacent_ = false;      // Each block begins where the last ended.
  bool are_regular_ = false;       // All have one length, and lie at equal intervals.
  BlockSizes sizes_ = BlockSizes::none;
  std::array<std::span<const Range>, 2> listed_;  // By Buffer.
  std::int64_t own_bytes_ = 0;                    // Of a block that is in no list.
  Cut shares_;                                    // Of one vector, among the lanes.
  std::array<Cut, kMaxLanes> cuts_;               // Of each share, or of any of the equal blocks.
  std::vector<std::int64_t> scratch_edges_;       // Of uneven blocks.
};

// Each chunk of a call, bound all at once, for whoever wants to look at them.
std::vector<Schedule> bind_chunks(const CallPlan& plan, const Shape& shape);

}  // namespace icc::core
