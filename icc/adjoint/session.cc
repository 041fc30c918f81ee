#include "icc/adjoint/session.h"

#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "ampi/ampi.h"
#include "icc/adjoint/action.h"
#include "icc/adjoint/active_types.h"
#include "icc/adjoint/comm_state.h"
#include "icc/adjoint/errors.h"
#include "icc/adjoint/requests.h"
#include "icc/icc.h"
#include "icc/mpi/private_comm.h"

namespace icc::ampi {
namespace {

constinit bool has_stopped = false;

void stop() {
  has_stopped = true;
  const std::unique_ptr<Session> ended(std::exchange(running, nullptr));
  free_active_datatypes();
  ended->buffered_sends.drain();
  ended->sweep_sends.drain();
  if (ended->channel != MPI_COMM_NULL) mpi::free_private_world(ended->channel);
}

void start_locally() {
  auto made = std::make_unique<Session>();
  made->process = getpid();
  made->highest_tag = highest_tag();
  running = made.release();
  at_finalize([] { return guarded("MPI_Finalize", MPI_COMM_WORLD, stop); });
  attach_offered_tool();
  make_active_datatypes();
}

void start(int* argc, char*** argv) {
  if (!has_started()) check(MPI_Init(argc, argv));
  comm_state_of(MPI_COMM_WORLD)->connect();
}

bool has_all_ranks(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return false;
  int likeness = MPI_UNEQUAL;
  check(MPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness));
  return likeness != MPI_UNEQUAL;
}

// A forked child inherits the tapes and the exit handlers, but not MPI.
bool runs_in_this_process() { return running != nullptr && running->process == getpid(); }

void finalize_if_due() {
  if (runs_in_this_process() && running->finalize_is_due) MPI_Finalize();
}

// MPI cannot start twice, so the adjoint of finalising is not to have done it yet.
void postpone_finalize() {
  if (std::exchange(session().finalize_is_due, true)) return;
  on_exit(
      [](int status, void*) {
        if (status == EXIT_SUCCESS) finalize_if_due();
      },
      nullptr);
  record(std::make_unique<Action>(AMPI_BARRIER));
}

int finalize(const char* function, bool may_postpone) {
  return guarded(function, MPI_COMM_WORLD, [&] {
    if (running != nullptr && !runs_in_this_process()) return;
    check_none_pending();
    if (may_postpone && running != nullptr && is_recording()) return postpone_finalize();
    check(MPI_Finalize());
  });
}

}  // namespace

bool is_startable() { return !has_stopped && is_running(); }

Session& session() {
  if (running != nullptr) return *running;
  if (!is_startable()) {
    throw UsageError(MPI_ERR_OTHER,
                     "MPI is not running; call AMPI_Init first, and finalise after the last sweep");
  }
  start_locally();
  return *running;
}

void start_if_all_are_in(MPI_Comm comm) {
  Session& current = session();
  if (current.channel != MPI_COMM_NULL || !has_all_ranks(comm)) return;
  detail::check(iCC_g_Group_init());
  current.channel = mpi::private_world();
  current.verifies = iCC_detail_verifies();
}

bool is_left_to_host(MPI_Comm comm) {
  if (iCC_g_INIT != 0 || !is_startable() || comm == MPI_COMM_NULL) return false;
  bool is_left = false;
  guarded("Adjoinable MPI", comm, [&] {
    is_left =
        session().channel == MPI_COMM_NULL && &tool() == &kPlainNumbers && !has_all_ranks(comm);
  });
  return is_left;
}

void on_last_action_freed() {
  if (runs_in_this_process()) running->sweep_sends.drain();
  finalize_if_due();
}

}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Init(int* argc, char*** argv) {
  return guarded(__func__, MPI_COMM_WORLD, [&] { start(argc, argv); });
}

int AMPI_Init_NT(int* argc, char*** argv) {
  return guarded(__func__, MPI_COMM_WORLD, [&] { start(argc, argv); });
}

int AMPI_Finalize(int* /*argc*/, char*** /*argv*/) { return finalize(__func__, true); }

int AMPI_Finalize_NT() { return finalize(__func__, false); }
