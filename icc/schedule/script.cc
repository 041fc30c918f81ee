#include "icc/schedule/script.h"

#include <algorithm>
#include <stdexcept>

namespace icc::core {

void Script::add(Move move) {
  if (move.data.empty() && !move.signal && !is_of_signals_) return;
  move.round = rounds_;
  moves_.push_back(std::move(move));
}

void Script::combine(const RangeList& data, Range operand, bool operand_is_left) {
  if (lane_of(operand.offset) < 0 || operand.length != data.length()) {
    throw std::logic_error("combine() got a wrong operand; pass spare space like the data");
  }
  Move move = copy(data, data);
  move.peer_is_left = operand_is_left;
  move.operand = operand.offset;
  round(std::move(move));
}

void Script::append(Script later) {
  if (moves_.empty() && rounds_ == 0) {
    moves_ = std::move(later.moves_);
    rounds_ = later.rounds_;
    return;
  }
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
    if (move.action == Action::copy) {
      throw std::logic_error(
          "a local step cannot be reversed; a bcast, scatter or allgather also runs backwards, so "
          "let it only send and receive, each block straight to its place");
    }
    move.round = rounds_ + 1 - move.round;
    move.paced = false;
    if (move.action != Action::send) {
      move.action = Action::send;
    } else {
      move.action = move.hand_over ? Action::receive : arrival;
    }
  }
  if (arrival == Action::reduce) mark_relays();
  return std::move(*this);
}

// In a dual, a partial result that has been sent on is never read again.
void Script::mark_relays() {
  struct Only {
    void add(Move& another) { move = count++ == 0 ? &another : nullptr; }
    bool may_touch(const RangeList& data) const {
      return count > 1 || (count == 1 && move->data == data);
    }

    Move* move = nullptr;
    int count = 0;
  };
  std::vector<Only> arrivals(rounds_ + 2);
  std::vector<Only> sends(rounds_ + 2);
  for (Move& move : moves_) (move.action == Action::send ? sends : arrivals)[move.round].add(move);
  for (int round = 0; round < rounds_; ++round) {
    Move* const arrival = arrivals[round].move;
    const Move* const send = sends[round + 1].move;
    if (arrival == nullptr || arrival->hand_over || send == nullptr || send->hand_over) continue;
    const RangeList& data = arrival->data;
    if (send->data == data && !sends[round].may_touch(data) && !arrivals[round + 1].may_touch(data))
      arrival->relays_to = send->peer;
  }
}

Range Script::spare(const RangeList& like) {
  const std::int64_t start = std::exchange(next_spare_, next_spare_ + kBetweenSpares);
  return {start + (like.empty() ? 0 : model_of(like.ranges().front().offset)), like.length()};
}

}  // namespace icc::core
