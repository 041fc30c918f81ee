#include "icc/adjoint/comm_state.h"

#include <array>
#include <string>

#include "icc/adjoint/action.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {

int CommState::world_rank_of(int peer) {
  if (world_ranks_.empty()) world_ranks_ = translate_ranks(host(), MPI_COMM_WORLD);
  if (peer < 0 || peer >= std::ssize(world_ranks_) || world_ranks_[peer] == MPI_UNDEFINED) {
    throw UsageError(MPI_ERR_RANK, "the peer is rank " + std::to_string(peer) +
                                       "; pass one from 0 to " +
                                       std::to_string(world_ranks_.size() - 1) +
                                       " that is within MPI_COMM_WORLD");
  }
  return world_ranks_[peer];
}

void CommState::connect() {
  if (after_failures_) return;
  start_if_all_are_in(host());
  if (iCC_g_INIT == 0 && session().channel == MPI_COMM_NULL) {
    throw UsageError(MPI_ERR_OTHER,
                     "this call needs the library to have started on all ranks, and its "
                     "communicator has only some; call AMPI_Init_NT after MPI_Init");
  }
  comm_ = Communicator(host());
  after_failures_ = comm_.duplicate();
}

const Communicator& CommState::reversed() {
  if (!reversed_) reversed_ = comm_.split(0, -comm_.rank());
  return reversed_;
}

void CommState::check_root(int root) const {
  if (root >= 0 && root < comm_.size()) return;
  throw UsageError(MPI_ERR_ROOT, "the root is " + std::to_string(root) +
                                     "; pass a rank from 0 to " + std::to_string(comm_.size() - 1));
}

// A rank whose last call failed may be out of step. It goes on only if that call failed on all.
void CommState::begin_call() {
  connect();
  if (last_call_failed_) {
    std::array<std::int64_t, 2> bounds = {calls_, -calls_};
    after_failures_.allreduce(bounds, max);
    if (bounds[0] != -bounds[1]) {
      throw UsageError(
          MPI_ERR_OTHER,
          "different calls on this communicator failed on different ranks; mend those, "
          "or use another communicator");
    }
    comm_ = after_failures_.duplicate();
    reversed_ = {};
  }
  ++calls_;
}

void CommState::verify_activity(bool is_active) const {
  if (!is_verifying()) return;
  constexpr std::array kStates = {"passes passive data", "passes active data without recording",
                                  "passes active data and is recording"};
  const std::vector<int> states = comm_.allgather(!is_active ? 0 : is_recording() ? 2 : 1);
  for (std::size_t rank = 1; rank < states.size(); ++rank) {
    if (states[rank] == states[0]) continue;
    throw UsageError(MPI_ERR_TYPE, std::string("rank 0 ") + kStates[states[0]] + " but rank " +
                                       std::to_string(rank) + " " + kStates[states[rank]] +
                                       "; do the same on every rank");
  }
}

const std::shared_ptr<CommState>& comm_state_of(MPI_Comm comm) {
  session();
  return Attachment::of<CommState>(comm);
}

}  // namespace icc::ampi
