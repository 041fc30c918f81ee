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

}  // namespace

FastLimits FastLimits::of(const CallPlan& plan, const Shape& shape, const Route& route) {
  // In a simulation bookkeeping is free, and waiting for any message beats waiting for each in
  // turn.
  if (kSimulated || plan.schedule.lanes.size() > 1) return {};
  const Lane& lane = plan.schedule.lanes.front();
  for (int round = 0; round < lane.rounds(); ++round) {
    if (lane.round(round).size() > kMostSteps) return {};
  }
  const auto may_have_gaps = [&](const Piece& piece) {
    return has_uneven_blocks(shape.collective) && piece.length > 1;
  };
  if (std::ranges::any_of(lane.pieces, may_have_gaps)) return {};

  FastLimits limits{kMostBytes};
  for (const Step& step : lane.steps) {
    const bool is_message = step.action != Action::copy;
    const bool relays = step.action == Action::send && step.trails_end > 0;
    if (step.segment > 0 || relays || (step.piece_count > 1 && (is_message || step.combines())))
      return {};
    const bool is_shared = is_message && route.shares_memory_with(route.envelope(step, 0));
    limits.needs_host |= is_message && !is_shared;
    const std::int64_t most = is_shared ? route.node->eager_limit() : kMostBytes;
    if (step.length > 0) limits.longest_leaf = std::min(limits.longest_leaf, most / step.length);
  }
  // See P2pTransfer::prepare.
  return limits.needs_host && route.time_limit > 0 ? FastLimits{} : limits;
}

// Empty for a signal.
[[gnu::always_inline]] inline Piece FastPath::message_of(const Step& step) const {
  return step.piece_count == 0 ? Piece{} : binding_.bind(lane().pieces[step.first_piece]);
}

[[gnu::noinline]] void FastPath::copy(const Step& step) const {
  for (const Piece& unbound : lane().pieces_of(step)) {
    const Piece piece = binding_.bind(unbound);
    if (piece.length == 0) continue;
    if (step.combines()) {
      const Range operand = binding_.bytes_at({Buffer::scratch, step.operand}, 1);
      operands_.deliver(step, piece, operands_.address({Buffer::scratch, operand.offset}));
    } else {
      operands_.copy(step, piece);
    }
  }
}

[[gnu::always_inline]] inline bool FastPath::try_start(const Step& step) const {
  if (step.action == Action::copy) copy(step);
  if (step.action != Action::send) return true;
  const Piece piece = message_of(step);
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

[[gnu::always_inline]] inline bool FastPath::try_end(const Step& step) const {
  if (!receives(step)) return true;
  const Piece piece = message_of(step);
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

// It starts all of a round's steps, and then ends them in the order in which they trail.
[[gnu::flatten]] bool FastPath::advance() {
  for (bool moved = false; round_ < lane().rounds(); ++round_, half_ = 0, moved = true) {
    const std::span<const Step> steps = lane().round(round_);
    const std::size_t count = steps.size();
    std::size_t half = half_;
    while (half < count && try_start(steps[half])) ++half;
    while (half >= count && half < 2 * count && try_end(steps[half - count])) ++half;
    if (half < 2 * count) {
      moved |= static_cast<int>(half) != half_;
      half_ = static_cast<int>(half);
      return moved;
    }
  }
  finish();
  return true;
}

// A round in which the host may carry some of the messages.
class FastPath::HostRound {
 public:
  explicit HostRound(FastPath& path)
      : path_(path), route_(path.route_), steps_(path.lane().round(path.round_)) {}

  void run(Outstanding& outstanding) {
    const int count = static_cast<int>(steps_.size());
    int& half = path_.half_;
    try {
      for (half = 0; half < count; ++half) start(half);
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
    if (step.action == Action::copy) return path_.copy(step);
    for (Waiter waiter(&route_); !path_.try_start(step);) waiter.idle();
  }

  [[gnu::noinline]] void end_locally(const Step& step) const {
    for (Waiter waiter(&route_); !path_.try_end(step);) waiter.idle();
  }

  void start(int index) {
    const Step& step = steps_[index];
    MPI_Request& request = requests_[index] = MPI_REQUEST_NULL;
    if (!is_for_host(step)) return start_locally(step);
    const Piece piece = path_.message_of(step);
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
      path_.operands_.deliver(step, path_.message_of(step), landing);
  }

  FastPath& path_;
  const Route& route_;
  std::span<const Step> steps_;
  std::array<MPI_Request, kMostSteps> requests_;
  std::array<int, kMostSteps> lengths_;
};

[[gnu::flatten]] void FastPath::run_with_host(Outstanding& outstanding) {
  for (; round_ < lane().rounds(); ++round_) HostRound(*this).run(outstanding);
  finish();
}

void FastPath::describe(Stall& stall) const {
  const std::span<const Step> steps = lane().round(round_);
  stall.round = round_ + 1;
  stall.rounds = lane().rounds();
  stall.awaited = {route_.addresses[steps[half_ % steps.size()].peer].world_rank};
}

}  // namespace icc::core
