// What an algorithm writes: rounds of moves on the leaves of one logical vector, with no thought of
// buffers or of bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "icc/base/range.h"
#include "icc/schedule/schedule.h"

namespace icc::core {

struct Move {
  Action action;
  RangeList data;
  int peer = 0;
  RangeList destination{};   // Of a copy.
  bool signal = false;       // Travels although it has no leaves; other such moves are dropped.
  bool hand_over = false;    // Stays a plain transfer in a reducing dual.
  bool paced = false;        // See Step,
  std::int64_t segment = 0;  // for both.
  std::optional<bool> peer_is_left{};  // In a reduce. By default, if it has the lower rank.
  std::int64_t operand = -1;           // Where the spare space starts that a copy combines with.
  int relays_to = -1;                  // See Step.
  int round = 0;
};

inline Move send(RangeList data, int peer) { return {Action::send, std::move(data), peer}; }
inline Move receive(RangeList data, int peer) { return {Action::receive, std::move(data), peer}; }

// Receives and combines with the own values.
inline Move reduce(RangeList data, int peer, bool peer_is_left) {
  return {.action = Action::reduce,
          .data = std::move(data),
          .peer = peer,
          .peer_is_left = peer_is_left};
}

inline Move copy(RangeList from, RangeList to) {
  return {Action::copy, std::move(from), 0, std::move(to)};
}

inline Move as_signal(Move move) {
  move.signal = true;
  return move;
}

inline Move as_hand_over(Move move) {
  move.hand_over = true;
  return move;
}

inline Move as_paced(Move move) {
  move.paced = true;
  return move;
}

// One lane's moves. Those of a round run together, except that neighbours in the list that touch
// the same data follow one another segment by segment: that is all there is to a pipeline.
class Script {
 public:
  Script() = default;
  // In a barrier every move is a signal.
  explicit Script(int lane, bool is_of_signals = false)
      : is_of_signals_(is_of_signals), next_spare_(kFirstSpare + lane * kSparePerLane) {}

  // The lane whose spare space holds a leaf, or -1 for a leaf of the vector.
  static int lane_of(std::int64_t offset) {
    return offset < kFirstSpare ? -1 : static_cast<int>((offset - kFirstSpare) / kSparePerLane);
  }

  template <typename... Moves>
  void round(Moves&&... moves) {
    ++rounds_;
    (add(std::forward<Moves>(moves)), ...);
  }

  void add(Move move);  // To the latest round.

  // A round of its own, which reduces `data` with spare space that is like it, and sends nothing.
  void combine(const RangeList& data, Range operand, bool operand_is_left);

  void append(Script later);
  void cut_into_segments(std::int64_t bytes);

  // Drops the messages to `rank`, from the script of `caller`.
  void drop_messages_to(int rank, int caller);

  // The dual: the same messages, last first and the other way. Those that now arrive do `arrival`,
  // so a scatter becomes a gather, and with Action::reduce a bcast becomes a reduce.
  Script reversed(Action arrival) &&;

  // Working space that no other move has touched, with leaves as long as those of `like`. It lies
  // far above any vector.
  Range spare(const RangeList& like);

  // The leaf of the vector that has the same size as this one, which may be spare.
  static std::int64_t model_of(std::int64_t offset) { return offset % kBetweenSpares; }

  const std::vector<Move>& moves() const { return moves_; }

 private:
  static constexpr std::int64_t kFirstSpare = std::int64_t{1} << 62;
  static constexpr std::int64_t kBetweenSpares = std::int64_t{1} << 32;
  static constexpr std::int64_t kSparePerLane =
      kFirstSpare / 2 / std::bit_ceil<unsigned>(kMaxLanes);

  void mark_relays();

  std::vector<Move> moves_;
  bool is_of_signals_ = false;
  int rounds_ = 0;
  std::int64_t next_spare_ = kFirstSpare;
};

}  // namespace icc::core
