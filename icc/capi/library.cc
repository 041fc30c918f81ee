#include "icc/capi/library.h"

#include <mpi.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "iCC_group.h"
#include "icc/base/immortal.h"
#include "icc/base/report.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/errors.h"
#include "icc/capi/request_handle.h"
#include "icc/mpi/host.h"
#include "icc/mpi/host_check.h"
#include "icc/runtime/progress_thread.h"

namespace {
constexpr long kThresholdUnset = -1;
}  // namespace

long iCC_g_INIT = 0;
long iCC_g_DEBUG = 0;
long iCC_g_THRESHOLD = kThresholdUnset;

namespace icc::core {
namespace {

struct Library {
  std::mutex mutex;  // Never held while the program's callbacks run.
  std::atomic<World*> world = nullptr;
  std::optional<Failure> start_failure;  // Kept, so that a repeated start is never collective.
  pid_t process = 0;                     // The one that started the library.
  bool started_mpi = false;
  std::unique_ptr<ProgressThread> progress_thread;
  bool watches_mpi = false;
  bool stopping = false;
};

Library& library() {
  static Immortal<Library> instance;
  return instance.value;
}

// Another MPI may be loaded beside the host, as by an interpreter, if our calls do not go to it.
[[gnu::constructor]] void check_host_on_loading() {
  if (mpi::is_host_hidden()) mpi::stop_under_wrong_host("libicc");
}

// Returns whether the library has stopped, which it has not while a delete callback is calling.
bool stop() {
  Library& state = library();
  std::unique_ptr<ProgressThread> progress_thread;
  {
    const std::lock_guard lock(state.mutex);
    state.start_failure.reset();
    if (state.world == nullptr) return true;
    if (std::exchange(state.stopping, true)) return false;
    progress_thread = std::move(state.progress_thread);
  }
  progress_thread.reset();
  close_communicators();
  close_requests();
  const std::lock_guard lock(state.mutex);
  state.world.load()->print_statistics();
  delete state.world.exchange(nullptr);
  iCC_g_INIT = 0;
  iCC_g_DEBUG = 0;
  iCC_g_THRESHOLD = kThresholdUnset;
  state.stopping = false;
  return true;
}

// A forked child inherits the objects and exit handlers that would call this, but not MPI.
void finalize() {
  const Library& state = library();
  if (state.process != 0 && state.process != getpid()) return;
  if (stop() && state.started_mpi && !mpi::has_ended()) mpi::check(MPI_Finalize());
}

// A failing rank must not wait for the others in MPI_Finalize.
void finalize_at_exit(int status, void* /*argument*/) {
  if (status == EXIT_SUCCESS) iCC_g_Finalize();
}

void start_mpi(Library& state) {
  if (mpi::has_ended()) {
    fail(Code::no_initialization, "MPI has been finalised and cannot restart; finalise it last");
  }
  if (mpi::has_started()) return;
  int provided = 0;
  mpi::check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided));
  state.started_mpi = true;
  if (on_exit(finalize_at_exit, nullptr) != 0) throw std::bad_alloc();
}

void start_world(Library& state) {
  auto world = std::make_unique<World>();
  try {
    if (world->settings().progress_thread)
      state.progress_thread = std::make_unique<ProgressThread>();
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
  state.process = getpid();
  try {
    start_mpi(state);
    if (!std::exchange(state.watches_mpi, true)) {
      mpi::at_finalize([]() -> int {
        return guarded("MPI_Finalize", stop) == iCC_g_OK ? MPI_SUCCESS : MPI_ERR_OTHER;
      });
    }
    start_world(state);
  } catch (const Failure& failure) {
    state.start_failure = failure;
    throw;
  }
}

void set_progress_thread(bool wanted) {
  Library& state = library();
  running_world();
  std::unique_ptr<ProgressThread> stopped;  // It may be in the program's operator.
  const std::lock_guard lock(state.mutex);
  if (!wanted) stopped = std::move(state.progress_thread);
  if (wanted && !state.progress_thread && !state.stopping)
    state.progress_thread = std::make_unique<ProgressThread>();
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
