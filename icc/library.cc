#include "icc/library.h"

#include <mpi.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "iCC_group.h"
#include "icc/comm_handle.h"
#include "icc/errors.h"
#include "icc/immortal.h"
#include "icc/progress_thread.h"
#include "icc/request_handle.h"
#include "icc/runtime/report.h"

namespace {
constexpr long kThresholdUnset = -1;
}  // namespace

long iCC_g_INIT = 0;
long iCC_g_DEBUG = 0;
long iCC_g_THRESHOLD = kThresholdUnset;

namespace icc::core {
namespace {

struct Library {
  std::recursive_mutex mutex;  // Finalising MPI calls back into stop().
  std::atomic<World*> world = nullptr;
  std::optional<Failure> start_failure;  // Kept, so that a repeated start is never collective.
  pid_t mpi_owner = 0;                   // The process in which we started MPI, if we did.
  std::optional<ProgressThread> progress_thread;
  bool watches_mpi = false;
  bool stopping = false;
};

Library& library() {
  static Immortal<Library> instance;
  return instance.value;
}

bool mpi_is(int (*query)(int*)) {
  int flag = 0;
  query(&flag);
  return flag != 0;
}

void check_mpi(int status, const char* function) {
  if (status == MPI_SUCCESS) return;
  fail(Code::transport, std::string(function) + " failed; check the MPI installation");
}

void stop() {
  Library& state = library();
  const std::lock_guard lock(state.mutex);
  state.start_failure.reset();
  if (state.world == nullptr || std::exchange(state.stopping, true)) return;
  state.progress_thread.reset();
  close_communicators();
  close_requests();
  state.world.load()->finish();
  delete state.world.exchange(nullptr);
  iCC_g_INIT = 0;
  iCC_g_DEBUG = 0;
  iCC_g_THRESHOLD = kThresholdUnset;
  state.stopping = false;
}

void finalize() {
  Library& state = library();
  const std::lock_guard lock(state.mutex);
  if (state.stopping) return;
  stop();
  if (state.mpi_owner != 0 && !mpi_is(PMPI_Finalized)) check_mpi(MPI_Finalize(), "MPI_Finalize");
}

// A failing rank must not wait for the others in MPI_Finalize; nor may a forked child enter it.
void finalize_at_exit(int status, void* /*argument*/) {
  if (status == EXIT_SUCCESS && library().mpi_owner == getpid()) iCC_g_Finalize();
}

void start_mpi(Library& state) {
  if (mpi_is(PMPI_Finalized)) {
    fail(Code::no_initialization, "MPI has been finalised and cannot restart; finalise it last");
  }
  if (mpi_is(PMPI_Initialized)) return;
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "MPI_Init_thread");
  state.mpi_owner = getpid();
  if (on_exit(finalize_at_exit, nullptr) != 0) throw std::bad_alloc();
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, while MPI still works.
void stop_when_mpi_does() {
  const auto on_delete = [](MPI_Comm, int, void*, void*) {
    return guarded("MPI_Finalize", stop) == iCC_g_OK ? MPI_SUCCESS : MPI_ERR_OTHER;
  };
  int key = MPI_KEYVAL_INVALID;
  check_mpi(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr),
            "MPI_Comm_create_keyval");
  check_mpi(PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "MPI_Comm_set_attr");
  check_mpi(PMPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");
}

void start_world(Library& state) {
  auto world = std::make_unique<World>();
  Progress::expect_threads(host_is_threaded());
  try {
    if (world->settings().progress_thread) state.progress_thread.emplace();
  } catch (const Failure& failure) {
    if (world->rank() == 0) report(std::string("ICC_PROGRESS_THREAD: ") + failure.what());
    throw;
  }
  // What the program wrote before starting the library stands.
  if (iCC_g_THRESHOLD == kThresholdUnset) iCC_g_THRESHOLD = world->settings().threshold;
  if (world->settings().log) iCC_g_DEBUG = 1;
  world->watch(&iCC_g_THRESHOLD, &iCC_g_DEBUG);
  open_predefined_communicators(*world);
  state.world = world.release();
  iCC_g_INIT = 1;
}

void start() {
  Library& state = library();
  const std::lock_guard lock(state.mutex);
  if (state.world != nullptr) return;
  if (state.start_failure) throw Failure(*state.start_failure);
  try {
    start_mpi(state);
    if (!std::exchange(state.watches_mpi, true)) stop_when_mpi_does();
    start_world(state);
  } catch (const Failure& failure) {
    state.start_failure = failure;
    throw;
  }
}

void set_progress_thread(bool wanted) {
  Library& state = library();
  const std::lock_guard lock(state.mutex);
  running_world();
  if (!wanted) state.progress_thread.reset();
  if (wanted && !state.progress_thread) state.progress_thread.emplace();
}

}  // namespace

World& running_world() {
  Library& state = library();
  if (World* world = state.world) return *world;
  const std::lock_guard lock(state.mutex);
  fail(Code::no_initialization,
       state.start_failure
           ? std::string("the library failed to start: ") + state.start_failure->what()
           : "the library is not running; call iCC_initialize first, and finalise last");
}

}  // namespace icc::core

void iCC_initialize() { icc::core::guarded(__func__, icc::core::start); }

long iCC_g_Group_init() { return icc::core::guarded(__func__, icc::core::start); }

long iCC_g_Finalize() { return icc::core::guarded(__func__, icc::core::finalize); }

long iCC_g_Progress_thread(long on) {
  return icc::core::guarded(__func__, [&] { icc::core::set_progress_thread(on != FALSE); });
}
