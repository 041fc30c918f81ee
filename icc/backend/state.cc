#include "icc/backend/state.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "icc/backend/host_check.h"
#include "icc/backend/types/datatype.h"
#include "icc/runtime/report.h"

namespace icc::core {

std::atomic<Communicator*> world_engine = nullptr;

namespace {

// What hangs on a communicator.
struct Attachment {
  std::unique_ptr<Communicator> engine;
  Reason reason;
};

// Never torn down: other libraries' clean-up may make collective calls until MPI's very end.
World* world = nullptr;
Reason reason_for_no_world = Reason::not_started;
std::atomic<bool> started = false;  // The two above are settled.
std::atomic<bool> prints_statistics = false;
std::atomic<bool> logs = false;
std::atomic<bool> saw_init = false;
int attachment_key = MPI_KEYVAL_INVALID;

bool mpi_is_running() {
  int initialised = 0;
  int finalised = 0;
  PMPI_Initialized(&initialised);
  PMPI_Finalized(&finalised);
  return initialised != 0 && finalised == 0;
}

void adopt_switches(const Settings& switches) {
  prints_statistics = switches.stats && rank_in(MPI_COMM_WORLD) == 0;
  logs = switches.log;
}

// Local. MPI_Finalize begins by deleting MPI_COMM_SELF's attributes, whoever intercepts it.
void hook_into_host() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (!saw_init) stop_under_wrong_host();
    const auto detach = [](MPI_Comm, int, void* attachment, void*) -> int {
      delete static_cast<Attachment*>(attachment);
      return MPI_SUCCESS;
    };
    check_host(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, detach, &attachment_key, nullptr));
    if (kSimulated) return;
    const auto finish = [](MPI_Comm, int, void*, void*) -> int {
      finish_backend();
      return MPI_SUCCESS;
    };
    int finish_key = MPI_KEYVAL_INVALID;
    check_host(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &finish_key, nullptr));
    check_host(PMPI_Comm_set_attr(MPI_COMM_SELF, finish_key, nullptr));
    try {
      adopt_switches(parse_switches(collect_settings()));  // For a program that never starts us.
    } catch (const Failure&) {
      return;  // The start reports it, if it is rank 0's.
    }
  });
}

bool on_any_rank(bool condition, MPI_Comm comm) {
  return std::ranges::count(host_allgather(condition ? 1 : 0, comm), 1) > 0;
}

void start_on(MPI_Comm everyone) {
  try {
    const Settings switches = shared_settings(everyone, parse_switches);
    adopt_switches(switches);
    if (switches.disable) {
      reason_for_no_world = Reason::disabled;
    } else if (!kSimulated && on_any_rank(host_has_gpu_buffers(), everyone)) {
      reason_for_no_world = Reason::gpu;
    } else {
      world = new World(everyone);
      open_datatypes(world->channel());
      world_engine = &world->communicator();
    }
    started = true;
  } catch (const Failure& failure) {
    if (failure.code() != Code::setting && failure.code() != Code::block_size) throw;
    // All ranks are here, and the setting has been reported.
    prints_statistics = false;
    PMPI_Finalize();
    std::exit(EXIT_FAILURE);
  }
}

void start_if_it_spans_the_world(MPI_Comm comm) {
  int likeness = MPI_UNEQUAL;
  check_host(PMPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness));
  if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT) {
    start_on(comm);
  } else if (likeness == MPI_SIMILAR) {
    MPI_Comm in_order = MPI_COMM_NULL;
    check_host(PMPI_Comm_split(comm, 0, rank_in(MPI_COMM_WORLD), &in_order));
    start_on(OwnedComm(in_order).get());
  }
}

// Whether all members of `comm` have started, now that they call a collective on it.
bool all_have_started(MPI_Comm comm) {
  if (saw_init) return started;
  // Threads could start on different communicators, or one rank's could be ahead of another's.
  if (host_is_threaded() && comm != MPI_COMM_WORLD) return !on_any_rank(!started, comm);
  if (!started) start_if_it_spans_the_world(comm);
  return started;
}

Attachment attachment_for(MPI_Comm comm) {
  if (world == nullptr) return {nullptr, reason_for_no_world};
  try {
    return {Communicator::adopt(*world, comm), Reason::other_world};
  } catch (const Failure& failure) {
    if (failure.code() != Code::limit) throw;
    return {nullptr, Reason::out_of_tags};
  }
}

}  // namespace

void start_backend() {
  saw_init = true;
  hook_into_host();
  start_on(MPI_COMM_WORLD);
}

void finish_backend() {
  if (world != nullptr) world->finish();
  if (prints_statistics) print_host_calls();
}

bool backend_logs() { return logs; }

Target look_up_target(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return {nullptr, Reason::null_communicator};
  if (!started) {
    if (!mpi_is_running()) return {nullptr, Reason::not_started};
    hook_into_host();
  }
  Attachment* attachment = nullptr;
  int found = 0;
  if (PMPI_Comm_get_attr(comm, attachment_key, &attachment, &found) != MPI_SUCCESS) {
    return {nullptr, Reason::null_communicator};
  }
  if (found == 0) {
    int is_inter = 0;
    if (!kSimulated) check_host(PMPI_Comm_test_inter(comm, &is_inter));
    if (is_inter != 0) return {nullptr, Reason::inter_communicator};
    if (!all_have_started(comm)) return {nullptr, Reason::not_started};
    if (comm == MPI_COMM_WORLD) return {world_engine, reason_for_no_world};
    attachment = new Attachment(attachment_for(comm));
    check_host(PMPI_Comm_set_attr(comm, attachment_key, attachment));
  }
  return {attachment->engine.get(), attachment->reason};
}

}  // namespace icc::core
