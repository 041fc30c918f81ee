#include "icc/schedule/placement.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "icc/schedule/range_set.h"

namespace icc::core {
namespace {

struct Run {
  Place place;
  std::int64_t length;
};

using Runs = std::vector<Run>;

// Where logical leaves lie.
class ExtentMap {
 public:
  explicit ExtentMap(std::vector<Extent> extents) {
    std::erase_if(extents, [](const Extent& extent) { return extent.logical.length == 0; });
    std::ranges::sort(extents, {}, [](const Extent& extent) { return extent.logical.offset; });
    for (const Extent& extent : extents) {
      if (!extents_.empty() && extents_.back().logical.end() == extent.logical.offset &&
          extents_.back().place + extents_.back().logical.length == extent.place) {
        extents_.back().logical.length += extent.logical.length;
      } else {
        extents_.push_back(extent);
      }
    }
  }

  void locate(Range range, Runs& runs) const {
    auto extent = std::ranges::upper_bound(extents_, range.offset, {},
                                           [](const Extent& each) { return each.logical.end(); });
    for (std::int64_t at = range.offset; at < range.end(); ++extent) {
      if (extent == extents_.end() || extent->logical.offset > at) {
        throw std::logic_error("an algorithm reads data that this rank does not have");
      }
      const Run run{extent->place + (at - extent->logical.offset),
                    std::min(range.end(), extent->logical.end()) - at};
      if (!runs.empty() && runs.back().place + runs.back().length == run.place) {
        runs.back().length += run.length;
      } else {
        runs.push_back(run);
      }
      at += run.length;
    }
  }

 private:
  std::vector<Extent> extents_;
};

const RangeList& written_by(const Move& move) {
  static const RangeList nothing;
  if (move.action == Action::send) return nothing;
  return move.action == Action::copy ? move.destination : move.data;
}

// Sorted, they merge as they enter a set, which so stays small.
std::vector<Range> writes_in_order(std::span<const Script> lanes) {
  std::vector<Range> writes;
  for (int lane = 0; lane < std::ssize(lanes); ++lane) {
    for (const Move& move : lanes[lane].moves()) {
      for (const Range range : written_by(move).ranges()) {
        if (const int owner = Script::lane_of(range.offset); owner >= 0 && owner != lane) {
          throw std::logic_error(
              "two lanes share spare space; call spare() on the script that the building block is "
              "given, not on a new one");
        }
        writes.push_back(range);
      }
    }
  }
  std::ranges::stable_sort(writes, {}, &Range::offset);
  return writes;
}

class LaneBuilder {
 public:
  LaneBuilder(const ExtentMap& supplied, const ExtentMap& homes, int rank)
      : supplied_(supplied), homes_(homes), rank_(rank) {}

  // `untouched` goes home during the first round, while that round's messages are under way.
  Lane build(const Script& script, const RangeList& untouched) && {
    const std::vector<Move>& moves = script.moves();
    auto move = moves.begin();
    const auto add_round = [&] {
      previous_ = nullptr;
      for (const int round = move->round; move != moves.end() && move->round == round; ++move) {
        add(*move);
      }
    };
    if (move != moves.end()) add_round();
    previous_ = nullptr;
    if (!untouched.empty()) add(copy(untouched, untouched));
    end_round();
    while (move != moves.end()) {
      add_round();
      end_round();
    }
    lane_.steps.shrink_to_fit();
    lane_.pieces.shrink_to_fit();
    return std::move(lane_);
  }

 private:
  void add(const Move& move) {
    from_.clear();
    to_.clear();
    if (move.action != Action::receive) {
      for (const Range range : move.data.ranges()) {
        written_.split(range, [&](Range part, bool written) {
          (written ? homes_ : supplied_).locate(part, from_);
        });
      }
    }
    for (const Range range : written_by(move).ranges()) {
      homes_.locate(range, to_);
      written_.insert(range);
    }
    Step step{.action = move.action,
              .peer_is_left = move.peer_is_left.value_or(move.peer < rank_),
              .paced = move.paced,
              .fans_out = move.action == Action::send && previous_ != nullptr &&
                          previous_->action == Action::send && !move.data.empty() &&
                          previous_->data == move.data && previous_->segment == move.segment,
              .peer = move.peer,
              .relays_to = move.relays_to,
              .segment = move.segment};
    add_pieces(step);
    if (move.operand >= 0) {
      from_.clear();
      homes_.locate({move.operand, step.length}, from_);
      step.operand = from_.front().place.offset;
    }
    lane_.steps.push_back(step);
    order_after_neighbours(move);
  }

  void add_pieces(Step& step) {
    if (from_.empty()) from_ = to_;
    if (to_.empty()) to_ = from_;
    step.first_piece = static_cast<int>(lane_.pieces.size());
    for (auto from = from_.begin(), to = to_.begin(); from != from_.end();) {
      const std::int64_t length = std::min(from->length, to->length);
      lane_.pieces.push_back({step.length, length, from->place, to->place});
      step.length += length;
      ++step.piece_count;
      *from = {from->place + length, from->length - length};
      *to = {to->place + length, to->length - length};
      if (from->length == 0) ++from;
      if (to->length == 0) ++to;
    }
  }

  // Among neighbours on the same data, a send trails the latest write, and a write trails that and
  // the sends since, unless those read another buffer.
  void order_after_neighbours(const Move& move) {
    Step* const round = &lane_.steps[lane_.round_starts.back()];
    Step& step = lane_.steps.back();
    const int index = static_cast<int>(&step - round);
    if (previous_ == nullptr || step.length == 0 || !(previous_->data == move.data)) {
      since_ = index;
    }
    previous_ = &move;
    const bool after_write = since_ < index && round[since_].action != Action::send;
    if (step.action == Action::send) {
      if (after_write) trail(round, step, since_, since_ + 1);
      return;
    }
    if (after_write || (since_ < index && reads_what_is_written(round[since_], step))) {
      trail(round, step, since_, index);
    }
    since_ = index;
  }

  bool reads_what_is_written(const Step& reader, const Step& writer) const {
    const auto reads = lane_.pieces_of(reader);
    const auto writes = lane_.pieces_of(writer);
    for (auto read = reads.begin(), write = writes.begin();
         read != reads.end() && write != writes.end();) {
      if (read->from + write->start == write->to + read->start) return true;
      ++(read->start + read->length <= write->start + write->length ? read : write);
    }
    return false;
  }

  static void trail(Step* round, Step& step, int begin, int end) {
    step.trails_begin = begin;
    step.trails_end = end;
    for (int leader = begin; leader < end; ++leader) round[leader].trailed = true;
  }

  void end_round() {
    const int end = static_cast<int>(lane_.steps.size());
    const std::span<Step> round = std::span(lane_.steps).subspan(lane_.round_starts.back());
    if (round.empty()) return;
    const auto has = [&](Action action) {
      return std::ranges::count(round, action, &Step::action) > 0;
    };
    const bool exchanges = has(Action::send) && has(Action::receive);
    for (Step& step : round) step.exchanges = exchanges;
    lane_.round_starts.push_back(end);
  }

  const ExtentMap& supplied_;
  const ExtentMap& homes_;
  int rank_;
  Lane lane_;
  RangeSet written_;
  Runs from_;
  Runs to_;
  const Move* previous_ = nullptr;
  int since_ = 0;  // The latest write among the neighbours, or else the first of them.
};

// The wanted parts that no move writes and that were supplied somewhere else.
RangeList untouched_parts(const Placement& placement, const ExtentMap& supplied,
                          RangeSet& written) {
  RangeList untouched;
  Runs runs;
  for (const Extent& extent : placement.wanted) {
    written.split(extent.logical, [&](Range part, bool is_written) {
      if (is_written) return;
      runs.clear();
      supplied.locate(part, runs);
      const Place home = extent.place + (part.offset - extent.logical.offset);
      if (runs.front().place != home) untouched.append(part);
    });
  }
  return untouched;
}

// Copies run forwards, so a part that no lane has written may overlap its new place.
Lane epilogue_for(const Extent& last, const ExtentMap& supplied, const ExtentMap& homes,
                  RangeSet& written) {
  Runs runs;
  written.split(last.logical, [&](Range part, bool is_written) {
    (is_written ? homes : supplied).locate(part, runs);
  });
  Lane lane;
  std::int64_t length = 0;
  for (const Run& run : runs) {
    lane.pieces.push_back({length, run.length, run.place, last.place + length});
    length += run.length;
  }
  lane.steps = {
      {.action = Action::copy, .length = length, .piece_count = static_cast<int>(runs.size())}};
  lane.round_starts.push_back(1);
  return lane;
}

}  // namespace

Schedule place(std::span<const Script> lanes, Placement placement, int rank) {
  RangeSet written;
  for (const Range range : writes_in_order(lanes)) written.insert(range);
  const ExtentMap supplied(std::move(placement.supplied));
  RangeList untouched = untouched_parts(placement, supplied, written);

  Schedule schedule;
  RangeSet wanted;
  for (const Extent& extent : placement.wanted) wanted.insert(extent.logical);
  std::vector<Extent> extents = std::move(placement.wanted);
  written.for_each([&](Range range) {
    wanted.split(range, [&](Range part, bool is_wanted) {
      if (is_wanted) return;
      const std::int64_t period = placement.period;
      schedule.scratch +=
          (Script::model_of(part.offset) + period - schedule.scratch % period) % period;
      extents.push_back({part, {Buffer::scratch, schedule.scratch}});
      schedule.scratch += part.length;
    });
  });
  const ExtentMap homes(std::move(extents));

  for (const Script& script : lanes) {
    schedule.lanes.push_back(
        LaneBuilder(supplied, homes, rank).build(script, std::exchange(untouched, {})));
  }
  if (placement.wanted_last) {
    schedule.epilogue = epilogue_for(*placement.wanted_last, supplied, homes, written);
  }
  return schedule;
}

}  // namespace icc::core
