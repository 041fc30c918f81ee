#include "icc/transport/fast_path.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <span>

#include "icc/transport/p2p/host_calls.h"
#include "icc/transport/shm/shm_transfer.h"

namespace icc::core {
namespace {

constexpr int kMostSteps = 16;  // In a round.
constexpr std::int64_t kMostBytes = 8 << 10;

bool receives(const Step& step) {
  return step.action == Action::receive || step.action == Action::reduce;
}

Piece message_of(const Lane& lane, const Step& step) {
  return step.piece_count == 0 ? Piece{} : lane.pieces[step.first_piece];
}

// A round's receives keep the order in which they trail.
std::vector<FastPlan::Entry> sequence_of(const Lane& lane) {
  std::vector<FastPlan::Entry> sequence;
  for (int round = 0; round < lane.rounds(); ++round) {
    for (const Step& step : lane.round(round)) {
      if (step.action == Action::send) sequence.push_back({&step, message_of(lane, step), round});
      if (step.action != Action::copy) continue;
      for (const Piece& piece : lane.pieces_of(step)) sequence.push_back({&step, piece, round});
    }
    for (const Step& step : lane.round(round)) {
      if (receives(step)) sequence.push_back({&step, message_of(lane, step), round});
    }
  }
  return sequence;
}

}  // namespace

FastPlan FastPlan::of(const CallPlan& plan, const Shape& shape, const Route& route) {
  // In a simulation bookkeeping is free, and waiting for any message beats waiting for each in
  // turn.
  if (kSimulated || plan.schedule.lanes.size() > 1) return {};
  const Lane& lane = plan.schedule.lanes.front();
  for (int round = 0; round < lane.rounds(); ++round) {
    if (lane.round(round).size() > kMostSteps) return {};
  }
  const auto may_have_gaps = [&](const Piece& piece) {
    return piece.repeats > 1 || (has_uneven_blocks(shape.collective) && piece.length > 1);
  };
  if (std::ranges::any_of(lane.pieces, may_have_gaps)) return {};

  FastPlan fast{kMostBytes};
  for (const Step& step : lane.steps) {
    const bool is_message = step.action != Action::copy;
    const bool forwards = step.action == Action::send && step.trails_end > 0;
    if (step.segment > 0 || forwards || (step.piece_count > 1 && (is_message || step.combines())))
      return {};
    const bool is_shared = is_message && route.shares_memory_with(route.envelope(step, 0));
    fast.needs_host |= is_message && !is_shared;
    const std::int64_t most = is_shared ? route.node->eager_limit() : kMostBytes;
    if (step.length > 0) fast.longest_leaf = std::min(fast.longest_leaf, most / step.length);
  }
  if (fast.needs_host && route.time_limit > 0) return {};  // See P2pTransfer::prepare.
  if (!fast.needs_host) fast.sequence = sequence_of(lane);
  return fast;
}

[[gnu::always_inline]] inline Piece FastPath::bind(const Piece& piece) const {
  return piece.length == 0 ? piece : binding_.bind(piece);
}

[[gnu::always_inline]] inline void FastPath::copy(const Step& step, const Piece& unbound) const {
  const Piece piece = bind(unbound);
  if (piece.length == 0) return;
  if (!step.combines()) return operands_.copy(step, piece);
  const Range operand = binding_.bytes_at({Buffer::scratch, step.operand}, 1);
  operands_.deliver(step, piece, operands_.address({Buffer::scratch, operand.offset}));
}

[[gnu::always_inline]] inline bool FastPath::try_send(const Step& step,
                                                      const Piece& unbound) const {
  const Piece piece = bind(unbound);
  if (piece.length == 0 && step.length > 0) return true;
  const Envelope envelope = route_.envelope(step, 0);
  const std::scoped_lock lock(route_.node->mutex());
  RingWriter& writer = route_.node->writer(envelope.local_rank);
  if (!writer.has_room_for(piece.length)) {
    // The local peer may be stuck in the same way.
    route_.node->reader(envelope.local_rank).queue_all_unexpected();
    return false;
  }
  writer.post(envelope.tag, false, piece.length,
              [&](std::byte* body) { operands_.load(piece.from, piece.length, body); });
  if (!step.exchanges) writer.prefetch();
  return true;
}

[[gnu::always_inline]] inline bool FastPath::try_receive(const Step& step,
                                                         const Piece& unbound) const {
  const Piece piece = bind(unbound);
  if (piece.length == 0 && step.length > 0) return true;
  return take_packet(
      *route_.node, route_.envelope(step, 0), step, piece.length, operands_,
      [&](const Packet& packet) { operands_.deliver(step, piece, packet.body.data()); });
}

[[gnu::noinline]] void FastPath::run_epilogue() {
  epilogue_.clear();
  binding_.bind(*schedule_->epilogue, 0, epilogue_);
  for (const Piece& piece : epilogue_.pieces) operands_.copy(epilogue_.steps.front(), piece);
}

void FastPath::finish() {
  if (schedule_->epilogue) run_epilogue();
  schedule_ = nullptr;
}

[[gnu::flatten]] bool FastPath::advance() {
  for (const FastPlan::Entry* const first = next_; next_ != end_; ++next_) {
    const Step& step = *next_->step;
    if (step.action == Action::copy) {
      copy(step, next_->piece);
    } else if (step.action == Action::send ? !try_send(step, next_->piece)
                                           : !try_receive(step, next_->piece)) {
      return next_ != first;
    }
  }
  finish();
  return true;
}

// A round in which the host may carry some of the messages.
class FastPath::HostRound {
 public:
  HostRound(FastPath& path, int round)
      : path_(path), route_(path.route_), lane_(path.lane()), steps_(lane_.round(round)) {}

  void run(Outstanding& outstanding) {
    const int count = static_cast<int>(steps_.size());
    int half = 0;  // Counts the starts of the steps, and then their ends.
    try {
      for (; half < count; ++half) start(half);
      for (; half < 2 * count; ++half) end(half - count);
    } catch (...) {
      for (int index = 0; index < std::min(half, count); ++index) {
        if (receives(steps_[index])) {
          outstanding.add_receive(requests_[index]);
        } else {
          outstanding.add_send(requests_[index], route_.addresses[steps_[index].peer].world_rank);
        }
      }
      throw;
    }
  }

 private:
  bool is_for_host(const Step& step) const {
    return step.action != Action::copy && !route_.shares_memory_with(route_.envelope(step, 0));
  }

  // Null if the message can land where it belongs.
  std::byte* bounce(int index) const {
    if (steps_[index].action != Action::reduce && steps_[index].trails_end == 0) return nullptr;
    return path_.bounce_.reserve(kMostSteps * kMostBytes) + index * kMostBytes;
  }

  [[gnu::noinline]] void start_locally(const Step& step) const {
    if (step.action == Action::copy) {
      for (const Piece& piece : lane_.pieces_of(step)) path_.copy(step, piece);
    } else if (step.action == Action::send) {
      for (Waiter waiter(&route_); !path_.try_send(step, message_of(lane_, step));) waiter.idle();
    }
  }

  [[gnu::noinline]] void end_locally(const Step& step) const {
    for (Waiter waiter(&route_); !path_.try_receive(step, message_of(lane_, step));) waiter.idle();
  }

  void start(int index) {
    const Step& step = steps_[index];
    MPI_Request& request = requests_[index] = MPI_REQUEST_NULL;
    if (!is_for_host(step)) return start_locally(step);
    const Piece piece = path_.bind(message_of(lane_, step));
    if (piece.length == 0 && step.length > 0) return;
    const Envelope envelope = route_.envelope(step, 0);
    const int bytes = lengths_[index] = static_cast<int>(piece.length);
    if (step.action == Action::send) {
      check_host(PMPI_Isend(path_.operands_.address(piece.from), bytes, MPI_BYTE, envelope.peer,
                            envelope.tag, envelope.comm, &request));
    } else {
      std::byte* const landing = bounce(index);
      check_host(PMPI_Irecv(landing != nullptr ? landing : path_.operands_.address(piece.to), bytes,
                            MPI_BYTE, envelope.peer, envelope.tag, envelope.comm, &request));
    }
  }

  void end(int index) {
    const Step& step = steps_[index];
    if (requests_[index] == MPI_REQUEST_NULL) {
      if (receives(step) && !is_for_host(step)) end_locally(step);
      return;
    }
    if (step.action == Action::send) return host_wait(requests_[index], Waiter(&route_));
    MPI_Status status;
    host_wait(requests_[index], Waiter(&route_), &status);
    check_length(status, lengths_[index]);
    if (const std::byte* const landing = bounce(index))
      path_.operands_.deliver(step, path_.bind(message_of(lane_, step)), landing);
  }

  FastPath& path_;
  const Route& route_;
  const Lane& lane_;
  std::span<const Step> steps_;
  std::array<MPI_Request, kMostSteps> requests_;
  std::array<int, kMostSteps> lengths_;
};

[[gnu::flatten]] void FastPath::run_with_host(Outstanding& outstanding) {
  for (int round = 0; round < lane().rounds(); ++round) HostRound(*this, round).run(outstanding);
  finish();
}

void FastPath::describe(Stall& stall) const {
  if (next_ == end_) return;
  stall.round = next_->round + 1;
  stall.rounds = lane().rounds();
  stall.awaited = {route_.addresses[next_->step->peer].world_rank};
}

}  // namespace icc::core
