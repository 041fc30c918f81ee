#include "icc/schedule/checker/simulation.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "icc/schedule/checker/checker.h"

namespace icc::core {
namespace {

// In a barrier, the ranks that are known to have entered it. Otherwise it is empty.
using Entered = std::vector<bool>;

void merge(const Entered& from, Entered& into) {
  for (std::size_t rank = 0; rank < from.size(); ++rank) into[rank] = into[rank] || from[rank];
}

Symbol defined(Symbol symbol) {
  if (symbol.term == Symbol::kUndefined) throw Flaw("a step reads what nobody has written");
  return symbol;
}

// A whole message moves at once here. A transport that cuts it into segments only has more freedom.
class Simulation {
 public:
  Simulation(std::span<const Chunks> plans, const Shape& shape, std::span<SymbolBuffers> buffers,
             const Fits& fits, Terms& terms)
      : plans_(plans),
        is_barrier_(shape.collective == Collective::barrier),
        element_size_(shape.element_size),
        buffers_(buffers),
        fits_(fits),
        terms_(terms) {}

  void run() {
    ranks_.resize(plans_.size());
    for (int rank = 0; rank < std::ssize(plans_); ++rank) {
      if (is_barrier_) {
        ranks_[rank].entered.resize(plans_.size());
        ranks_[rank].entered[rank] = true;
      }
      start_schedule(rank);
      wake(rank);
    }
    for (; !ready_.empty(); ready_.pop_front()) {
      ranks_[ready_.front()].awake = false;
      advance(ready_.front());
    }
    for (int rank = 0; rank < std::ssize(plans_); ++rank) {
      if (!finished(rank)) throw Flaw("deadlock: rank " + std::to_string(rank) + " never finishes");
      const Entered& entered = ranks_[rank].entered;
      if (const auto late = std::ranges::find(entered, false); late != entered.end()) {
        throw Flaw("rank " + std::to_string(rank) +
                   " can leave the barrier early, as no chain of signals reaches it from rank " +
                   std::to_string(late - entered.begin()));
      }
    }
  }

 private:
  enum class State : std::uint8_t { waiting, arrived, done };

  struct LaneState {
    const Lane* lane = nullptr;
    int next_round = 0;
    std::span<const Step> round;
    std::vector<State> states;
    std::vector<std::vector<Symbol>> arrivals;
    const Step* relay = nullptr;  // Of the round before, and what it has not stored.
    std::vector<Symbol> relayed;
    Entered before_round;  // What its sends can tell.
    Entered entered;
  };

  struct RankState {
    std::size_t schedule = 0;
    std::vector<LaneState> lanes;
    Entered entered;
    bool awake = false;
  };

  bool finished(int rank) const { return ranks_[rank].schedule == plans_[rank].size(); }
  const Schedule& schedule(int rank) const { return plans_[rank][ranks_[rank].schedule]; }

  void wake(int rank) {
    if (!std::exchange(ranks_[rank].awake, true)) ready_.push_back(rank);
  }

  void start_schedule(int rank) {
    RankState& state = ranks_[rank];
    for (const LaneState& ended : state.lanes) merge(ended.entered, state.entered);
    state.lanes.clear();
    if (finished(rank)) return;
    for (const Lane& lane : schedule(rank).lanes) {
      state.lanes.emplace_back().lane = &lane;
      state.lanes.back().entered = state.entered;
    }
    buffers_[rank][static_cast<int>(Buffer::scratch)].assign(elements(schedule(rank).scratch), {});
  }

  void advance(int rank) {
    RankState& state = ranks_[rank];
    while (!finished(rank)) {
      bool all_done = true;
      for (int lane = 0; lane < std::ssize(state.lanes); ++lane) all_done &= advance(rank, lane);
      if (!all_done) return;
      if (const std::optional<Lane>& epilogue = schedule(rank).epilogue) {
        std::vector<Symbol> data;
        for (const Step& step : epilogue->steps) {
          if (step.action != Action::copy) throw Flaw("an epilogue communicates");
          read(rank, *epilogue, step, data);
          write(rank, *epilogue, step, data);
        }
      }
      ++state.schedule;
      start_schedule(rank);
    }
  }

  // Returns whether the lane has ended.
  bool advance(int rank, int lane) {
    LaneState& state = ranks_[rank].lanes[lane];
    for (;;) {
      bool round_done = true;
      for (int index = 0; index < std::ssize(state.round); ++index) {
        round_done &= state.states[index] == State::done || try_step(rank, lane, index);
      }
      if (!round_done) return false;
      hold_relayed(rank, state);
      if (state.next_round == state.lane->rounds()) return true;
      state.round = state.lane->round(state.next_round++);
      state.before_round = state.entered;
      state.states.assign(state.round.size(), State::waiting);
      state.arrivals.resize(std::max(state.arrivals.size(), state.round.size()));
      for (const Step& step : state.round) {
        if (step.action == Action::copy) continue;
        if (step.peer < 0 || step.peer >= std::ssize(plans_) || step.peer == rank) {
          throw Flaw("a step names no other rank");
        }
        if (step.action != Action::send) wake(step.peer);
      }
    }
  }

  // At the end of a round. What a relay leaves in the buffers is undefined.
  void hold_relayed(int rank, LaneState& state) {
    constexpr const char* kUnsent = "a relay's result is not sent in the next round";
    if (state.relay != nullptr) throw Flaw(kUnsent);
    for (const Step& step : std::exchange(state.round, {})) {
      if (step.relays_to < 0) continue;
      if (state.next_round == state.lane->rounds()) throw Flaw(kUnsent);
      state.relay = &step;
      state.relayed.clear();
      for (const Piece& piece : state.lane->pieces_of(step)) {
        for (Symbol& cell : cells(rank, piece.to, piece.length))
          state.relayed.push_back(std::exchange(cell, {}));
      }
    }
  }

  bool try_step(int rank, int lane, int index) {
    LaneState& state = ranks_[rank].lanes[lane];
    const Step& step = state.round[index];
    for (int leader = step.trails_begin; leader < step.trails_end; ++leader) {
      if (state.states[leader] != State::done) return false;
    }
    std::vector<Symbol>& data = state.arrivals[index];
    if (step.action == Action::send) {
      if (!are_readers_ready(rank, lane, index)) return false;
      send(rank, lane, step);
    } else if (step.combines()) {
      const std::span<const Symbol> operand =
          cells(rank, {Buffer::scratch, step.operand}, step.length);
      data.resize(operand.size());
      std::ranges::transform(operand, data.begin(), defined);
      write(rank, *state.lane, step, data);
    } else if (step.action == Action::copy) {
      read(rank, *state.lane, step, data);
      write(rank, *state.lane, step, data);
    } else if (state.states[index] == State::arrived) {
      write(rank, *state.lane, step, data);
    } else {
      return false;
    }
    state.states[index] = State::done;
    return true;
  }

  // The index of the step that takes a send, if its receiver has reached it.
  std::optional<std::size_t> find_receive(int rank, int lane, const Step& send) const {
    if (lane >= std::ssize(ranks_[send.peer].lanes)) return {};
    const LaneState& theirs = ranks_[send.peer].lanes[lane];
    for (std::size_t index = 0; index < theirs.round.size(); ++index) {
      const Step& step = theirs.round[index];
      const bool receives = step.action == Action::receive || step.action == Action::reduce;
      if (receives && step.peer == rank && theirs.states[index] == State::waiting) return index;
    }
    return {};
  }

  // The sends of a fan-out may share a FIFO, and then none ends before all have begun.
  bool are_readers_ready(int rank, int lane, int index) const {
    const LaneState& state = ranks_[rank].lanes[lane];
    if (state.round[index].fans_out) return state.states[index - 1] == State::done;
    do {
      if (!find_receive(rank, lane, state.round[index])) return false;
    } while (++index < std::ssize(state.round) && state.round[index].fans_out);
    return true;
  }

  void send(int rank, int lane, const Step& send) {
    LaneState& own = ranks_[rank].lanes[lane];
    LaneState& theirs = ranks_[send.peer].lanes[lane];
    const std::size_t index = find_receive(rank, lane, send).value();
    if (theirs.round[index].length != send.length || theirs.round[index].segment != send.segment)
      throw Flaw("the two ends of a message differ in size");
    if (const Step* const relay = std::exchange(own.relay, nullptr)) {
      if (relay->relays_to != send.peer || relay->length != send.length)
        throw Flaw("a relay is followed by another send");
      theirs.arrivals[index] = own.relayed;
    } else {
      read(rank, *own.lane, send, theirs.arrivals[index]);
    }
    merge(own.before_round, theirs.entered);
    theirs.states[index] = State::arrived;
    wake(send.peer);
  }

  std::int64_t elements(std::int64_t bytes) const {
    if (bytes % element_size_ != 0) throw Flaw("a cut falls inside an element");
    return bytes / element_size_;
  }

  std::span<Symbol> cells(int rank, Place place, std::int64_t length) {
    std::vector<Symbol>& buffer = buffers_[rank][static_cast<int>(place.buffer)];
    if (place.offset < 0 || elements(place.offset + length) > std::ssize(buffer)) {
      throw Flaw("a step reaches outside its buffer");
    }
    return std::span(buffer).subspan(elements(place.offset), elements(length));
  }

  void read(int rank, const Lane& lane, const Step& step, std::vector<Symbol>& data) {
    data.clear();
    for (const Piece& piece : lane.pieces_of(step)) {
      for (const Symbol symbol : cells(rank, piece.from, piece.length)) {
        data.push_back(defined(symbol));
      }
    }
    if (std::ssize(data) != elements(step.length)) throw Flaw("a step's pieces do not add up");
  }

  void write(int rank, const Lane& lane, const Step& step, std::vector<Symbol>& data) {
    if (step.action == Action::reduce || step.combines()) {
      read(rank, lane, step, own_);
      for (std::size_t index = 0; index < data.size(); ++index) {
        Symbol& theirs = data[index];
        const Symbol own = own_[index];
        if (own.origin != theirs.origin) throw Flaw("different elements are combined");
        theirs.term = step.peer_is_left ? terms_.combine(theirs.term, own.term)
                                        : terms_.combine(own.term, theirs.term);
      }
    }
    // An epilogue's result takes its own size with it.
    const bool checks_sizes =
        fits_ && (!schedule(rank).epilogue || &lane != &*schedule(rank).epilogue);
    for (const Piece& piece : lane.pieces_of(step)) {
      if (piece.to.buffer == Buffer::input) throw Flaw("the input is written");
      for (std::int64_t leaf = 0; checks_sizes && leaf < piece.length; ++leaf) {
        const Symbol symbol = data[piece.start + leaf];
        if (fits_(rank, piece.to + leaf, terms_[symbol.term].lowest, symbol.origin)) continue;
        throw Flaw(
            "a leaf is put where one of another size belongs; receive it into its own place, or "
            "into spare space that is like it");
      }
      const std::span<Symbol> target = cells(rank, piece.to, piece.length);
      std::copy_n(data.begin() + elements(piece.start), target.size(), target.begin());
    }
  }

  std::span<const Chunks> plans_;
  bool is_barrier_;
  std::int64_t element_size_;
  std::span<SymbolBuffers> buffers_;
  const Fits& fits_;
  Terms& terms_;
  std::vector<RankState> ranks_;
  std::deque<int> ready_;
  std::vector<Symbol> own_;
};

}  // namespace

void simulate(std::span<const Chunks> plans, const Shape& shape, std::span<SymbolBuffers> buffers,
              const Fits& fits, Terms& terms) {
  Simulation(plans, shape, buffers, fits, terms).run();
}

}  // namespace icc::core
