#include "icc/schedule/binding.h"

#include <utility>

#include "icc/schedule/strides.h"

namespace icc::core {

Binding::Cut::Cut(std::int64_t bytes, int parts, std::int64_t element_size)
    : share(bytes), element(element_size) {
  if (parts == 1) return;
  const std::int64_t elements = bytes / element;
  share = elements / parts * element;
  longer = elements % parts;
}

void Binding::start_in_general() {
  const Shape& shape = *shape_;
  sizes_ = traits_of(shape.collective).blocks;
  listed_ = {shape.input_blocks, shape.output_blocks};
  own_bytes_ = shape.bytes;
  if (shape.collective == Collective::reduce_scatter) {
    own_bytes_ = shape.input_blocks[plan_->rank].length;
    if (shape.in_place) listed_[1] = shape.input_blocks;
  }
  are_adjacent_ = are_regular_ = true;
  for (const std::span<const Range> blocks : listed_) {
    if (!blocks.empty()) survey(blocks);
  }
  open_window();
}

void Binding::survey(std::span<const Range> blocks) {
  const std::int64_t interval = blocks.size() > 1 ? blocks[1].offset - blocks[0].offset : 0;
  std::int64_t longest = blocks[0].length;
  std::int64_t gaps = 0;
  std::int64_t differences = 0;
  for (std::size_t index = 1; index < blocks.size(); ++index) {
    const Range last = blocks[index - 1];
    const Range block = blocks[index];
    longest = std::max(longest, block.length);
    gaps |= block.offset ^ last.end();
    differences |= (block.length ^ last.length) | ((block.offset - last.offset) ^ interval);
  }
  longest_block_ = std::max(longest_block_, longest);
  are_adjacent_ &= gaps == 0;
  are_regular_ &= differences == 0;
}

void Binding::next_chunk() {
  window_.offset = window_.end();
  open_window();
}

void Binding::open_window() {
  const std::int64_t element = shape_->element_size;
  const std::span<const Range> listed = listed_[listed_[0].empty() ? 1 : 0];
  window_.length = longest_block_ - window_.offset;
  if (window_.length > plan_->chunk_bytes / kMostBlocksPerChunk) {
    std::int64_t blocks = sizes_ == BlockSizes::equal ? plan_->ranks : 0;
    for (const Range block : listed) blocks += block.length > window_.offset ? 1 : 0;
    const std::int64_t elements = longest_window(plan_->chunk_bytes, blocks) / element;
    window_.length = std::min(window_.length, std::max<std::int64_t>(1, elements) * element);
  }

  const int shares =
      sizes_ == BlockSizes::none ? static_cast<int>(plan_->schedule.lanes.size()) : 1;
  shares_ = Cut(window_.length, shares, element);
  for (int share = 0; share < shares; ++share) {
    cuts_[share] = Cut(shares_.edge(share + 1) - shares_.edge(share), plan_->parts, element);
  }
  longest_leaf_ = cuts_[0].edge(1);
  has_whole_blocks_ = sizes_ == BlockSizes::uneven && plan_->parts == 1 &&
                      plan_->schedule.scratch == 0 && window_.length == longest_block_;

  if (sizes_ != BlockSizes::uneven || plan_->schedule.scratch == 0) return;
  scratch_edges_.assign(plan_->ranks + 1, 0);
  for (std::size_t block = 0; block < listed.size(); ++block) {
    scratch_edges_[block + 1] = scratch_edges_[block] + clip(listed[block]).length;
  }
}

Range Binding::clip(Range block) const {
  return {block.offset + window_.offset,
          std::clamp<std::int64_t>(block.length - window_.offset, 0, window_.length)};
}

// Scratch has no gaps, and past the last block it begins with the first one's size again.
Range Binding::uneven_block(Buffer buffer, int block) const {
  if (buffer != Buffer::scratch) return clip(block_at({buffer, block}));
  const std::int64_t* const edges = &scratch_edges_[block % plan_->ranks];
  return {block / plan_->ranks * scratch_edges_.back() + edges[0], edges[1] - edges[0]};
}

std::int64_t Binding::edge(Buffer buffer, int block, int part) const {
  const bool is_scratch = buffer == Buffer::scratch;
  if (sizes_ == BlockSizes::none) {
    const int lanes = static_cast<int>(plan_->schedule.lanes.size());
    const int share = block % lanes;
    return (is_scratch ? block / lanes * window_.length : window_.offset) + shares_.edge(share) +
           cuts_[share].edge(part);
  }
  if (sizes_ == BlockSizes::equal) {
    return (is_scratch ? block * window_.length : block * own_bytes_ + window_.offset) +
           cuts_[0].edge(part);
  }
  const Range range = uneven_block(buffer, block);
  return range.offset + Cut(range.length, plan_->parts, shape_->element_size).edge(part);
}

Range Binding::bytes_in_general(Place place, std::int64_t leaves) const {
  const int parts = plan_->parts;
  const auto first = static_cast<int>(place.offset);
  const auto last = static_cast<int>(place.offset + leaves - 1);
  if (sizes_ == BlockSizes::uneven && leaves == 1) {
    const Range block = uneven_block(place.buffer, first / parts);
    const Cut cut(block.length, parts, shape_->element_size);
    const std::int64_t begin = cut.edge(first % parts);
    return {block.offset + begin, cut.edge(first % parts + 1) - begin};
  }
  const std::int64_t begin = edge(place.buffer, first / parts, first % parts);
  return {begin, edge(place.buffer, last / parts, last % parts + 1) - begin};
}

bool Binding::has_gaps(const Piece& piece) const {
  if (is_uniform_ || piece.length == 1 || sizes_ == BlockSizes::none) return false;
  if (piece.from.buffer == Buffer::scratch && piece.to.buffer == Buffer::scratch) return false;
  return !are_adjacent_ || window_.length < longest_block_;
}

// It is inlined, and writes its result in place, since it may run once for each rank.
[[gnu::always_inline]] inline void Binding::add_contiguous(const Piece& piece, bool is_epilogue,
                                                           Step& step, Lane& bound) const {
  const bool is_whole = !has_gaps(piece);
  for (std::int64_t done = 0, leaves = 0; done < piece.length; done += leaves) {
    leaves = piece.length - done;
    if (!is_whole)
      leaves = std::min(leaves, plan_->parts - (piece.from.offset + done) % plan_->parts);
    Piece next = bind({0, leaves, piece.from + done, piece.to + done});
    if (next.length == 0) continue;
    // The result goes to the start of the buffer, whatever the size of the block that was there.
    if (is_epilogue) next.to.offset = window_.offset + step.length;

    Piece* last = step.piece_count > 0 ? &bound.pieces.back() : nullptr;
    if (last == nullptr || last->repeats > 1 || last->from + last->length != next.from ||
        last->to + last->length != next.to) {
      last = &bound.pieces.emplace_back();
      last->start = step.length;
      last->from = next.from;
      last->to = next.to;
      ++step.piece_count;
    }
    last->length += next.length;
    step.length += next.length;
  }
}

void Binding::add_strided(const Piece& piece, Step& step, Lane& bound) const {
  if (!is_uniform_ && (!are_regular_ || has_gaps(piece))) {
    for (int index = 0; index < piece.repeats; ++index)
      add_contiguous(piece.repeat(index), false, step, bound);
    return;
  }
  Piece run = bind(piece);
  if (run.length == 0) return;
  const Piece second = bind(piece.repeat(1));
  run.start = step.length;
  run.repeats = piece.repeats;
  run.from_stride = second.from.offset - run.from.offset;
  run.to_stride = second.to.offset - run.to.offset;
  bound.pieces.push_back(run);
  step.length += run.repeats * run.length;
  ++step.piece_count;
}

void Binding::bind(const Lane& lane, int round, Lane& bound) const {
  const std::optional<Lane>& epilogue = plan_->schedule.epilogue;
  const std::int64_t element = shape_->element_size;
  const bool is_epilogue = epilogue && &lane == &*epilogue;
  int dropped = 0;
  for (const Step& unbound : lane.round(round)) {
    Step& step = bound.steps.emplace_back(unbound);
    step.length = step.piece_count = 0;
    step.first_piece = static_cast<int>(bound.pieces.size());
    for (const Piece& piece : lane.pieces_of(unbound)) {
      if (piece.repeats > 1) {
        add_strided(piece, step, bound);
      } else {
        add_contiguous(piece, is_epilogue, step, bound);
      }
    }
    if (step.length == 0 && unbound.length > 0) {
      bound.steps.pop_back();
      ++dropped;
      continue;
    }
    // A step trails only neighbours with the same leaves, so none of those was dropped.
    if (step.trails_end > 0) {
      step.trails_begin -= dropped;
      step.trails_end -= dropped;
    }
    if (step.segment > 0) step.segment = (step.segment + element - 1) / element * element;
    if (step.combines()) step.operand = bytes_at({Buffer::scratch, step.operand}, 1).offset;
  }
  bound.round_starts.push_back(static_cast<int>(bound.steps.size()));
}

std::vector<Schedule> bind_chunks(const CallPlan& plan, const Shape& shape) {
  Binding binding;
  const auto bind_lane = [&](const Lane& lane) {
    Lane bound;
    for (int round = 0; round < lane.rounds(); ++round) binding.bind(lane, round, bound);
    return bound;
  };
  std::vector<Schedule> chunks;
  for (binding.start(plan, shape);; binding.next_chunk()) {
    Schedule chunk;
    for (const Lane& lane : plan.schedule.lanes) chunk.lanes.push_back(bind_lane(lane));
    if (plan.schedule.epilogue) chunk.epilogue = bind_lane(*plan.schedule.epilogue);
    chunk.scratch = binding.scratch_bytes();
    chunks.push_back(without_strides(std::move(chunk)));
    if (binding.is_last_chunk()) return chunks;
  }
}

}  // namespace icc::core
