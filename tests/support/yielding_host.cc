// Makes MPICH give up the core while it waits. Over UCX its blocking calls spin, so with more ranks
// than cores each takes several time slices. The linker exports this function only to a host that
// is linked with UCX.
#include <dlfcn.h>
#include <sched.h>

extern "C" __attribute__((visibility("default"))) unsigned ucp_worker_progress(void* worker) {
  constexpr unsigned kIdlePollsPerYield = 64;
  static const auto poll =
      reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  thread_local unsigned idle_polls = 0;

  const unsigned events = poll(worker);
  idle_polls = events == 0 ? idle_polls + 1 : 0;
  if (idle_polls % kIdlePollsPerYield == kIdlePollsPerYield - 1) sched_yield();
  return events;
}
