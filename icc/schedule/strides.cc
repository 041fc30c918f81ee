#include "icc/schedule/strides.h"

namespace icc::core {
namespace {

constexpr int kFewestRepeats = 4;

// The longest strided piece that `pieces` begin with.
Piece first_run(std::span<const Piece> pieces, int leaves_in_block) {
  Piece run = pieces.front();
  if (pieces.size() < kFewestRepeats) return run;
  run.from_stride = pieces[1].from.offset - run.from.offset;
  run.to_stride = pieces[1].to.offset - run.to.offset;
  if (run.from_stride % leaves_in_block != 0 || run.to_stride % leaves_in_block != 0)
    return pieces.front();
  while (run.repeats < std::ssize(pieces) && run.repeat(run.repeats) == pieces[run.repeats])
    ++run.repeats;
  return run.repeats >= kFewestRepeats ? run : pieces.front();
}

// rewrite(the pieces of a step, the new list) adds them to that list.
template <typename Rewrite>
void rewrite_pieces(Lane& lane, Rewrite rewrite) {
  std::vector<Piece> rewritten;
  for (Step& step : lane.steps) {
    const auto first = static_cast<int>(rewritten.size());
    rewrite(lane.pieces_of(step), rewritten);
    step.first_piece = first;
    step.piece_count = static_cast<int>(rewritten.size()) - first;
  }
  lane.pieces.assign(rewritten.begin(), rewritten.end());
  lane.pieces.shrink_to_fit();
}

}  // namespace

void join_strided_pieces(Lane& lane, int leaves_in_block) {
  if (lane.pieces.size() < lane.steps.size() + kFewestRepeats - 1) return;
  rewrite_pieces(lane, [&](std::span<const Piece> pieces, std::vector<Piece>& joined) {
    while (!pieces.empty())
      pieces = pieces.subspan(joined.emplace_back(first_run(pieces, leaves_in_block)).repeats);
  });
}

Schedule without_strides(Schedule schedule) {
  for (Lane& lane : schedule.lanes) {
    rewrite_pieces(lane, [](std::span<const Piece> pieces, std::vector<Piece>& contiguous) {
      for (const Piece& piece : pieces) {
        for (int index = 0; index < piece.repeats; ++index)
          contiguous.push_back(piece.repeat(index));
      }
    });
  }
  return schedule;
}

}  // namespace icc::core
