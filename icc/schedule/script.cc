#include "icc/schedule/script.h"

#include <algorithm>

namespace icc::core {

void Script::add(Move move) {
  if (move.data.empty() && !move.signal) return;
  move.round = rounds_;
  moves_.push_back(std::move(move));
}

void Script::append(Script later) {
  for (Move& move : later.moves_) {
    move.round += rounds_;
    moves_.push_back(std::move(move));
  }
  rounds_ += later.rounds_;
}

void Script::cut_into_segments(std::int64_t bytes) {
  for (Move& move : moves_) move.segment = bytes;
}

void Script::drop_messages_to(int rank, int caller) {
  std::erase_if(moves_, [&](const Move& move) {
    return move.action == Action::send ? move.peer == rank : caller == rank;
  });
}

Script Script::reversed(Action arrival) && {
  std::ranges::reverse(moves_);
  for (Move& move : moves_) {
    move.round = rounds_ + 1 - move.round;
    move.paced = false;
    if (move.action != Action::send) {
      move.action = Action::send;
    } else {
      move.action = move.hand_over ? Action::receive : arrival;
    }
  }
  return std::move(*this);
}

Range Script::spare(std::int64_t bytes) {
  return {std::exchange(next_spare_, next_spare_ + bytes), bytes};
}

}  // namespace icc::core
