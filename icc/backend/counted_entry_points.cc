// The MPI functions that the drop-in only counts: the non-blocking, persistent and neighbourhood
// collectives. Each jumps through a pointer, which leads straight on once it is sure that there is
// no profile. To take one of these calls, point that at a member of Body.
#include <mpi.h>

#include <atomic>
#include <mutex>
#include <span>
#include <unordered_map>

#include "icc/backend/call_sizes.h"
#include "icc/backend/entry_point.h"
#include "icc/backend/has_persistent.h"
#include "icc/base/immortal.h"
#include "icc/runtime/profile/statistics.h"

// `counted` stands for the call under a profile, and may use kNext.
#define ICC_COUNTED(Name, parameters, arguments, counted)              \
  static int watch_##Name parameters;                                  \
  static constinit std::atomic target_of_##Name = watch_##Name;        \
  static int watch_##Name parameters {                                 \
    static const auto kNext = next_or_host("MPI_" #Name, PMPI_##Name); \
    const Counting counting = body().counting();                       \
    if (counting == Counting::off_for_good) target_of_##Name = kNext;  \
    return counting == Counting::on ? (counted) : kNext arguments;     \
  }                                                                    \
  ICC_ENTRY_POINT MPI_##Name parameters {                              \
    return target_of_##Name.load(std::memory_order_relaxed) arguments; \
  }

namespace icc::core {
namespace {

// The host has accepted the arguments by the time that they are read here.
template <typename Make, typename Measure, typename Keep>
int make_and_count(const char* name, Reason reason, Make make, Measure measure, Keep keep) {
  const Stopwatch stopwatch;
  const int result = make();
  CountedCall call{name, reason, {}, stopwatch.seconds()};
  try {
    if (result == MPI_SUCCESS) keep(call.bytes = measure());
  } catch (...) {
    call.bytes.reset();
  }
  body().count(call);
  return result;
}

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES

// What each start of a persistent collective counts as.
class PersistentCalls {
 public:
  void add(MPI_Request request, const CountedCall& start) {
    const std::scoped_lock lock(mutex_);
    starts_.insert_or_assign(request, start);
  }

  int free(MPI_Request* request, int (*host_free)(MPI_Request*)) {
    if (request != nullptr) {
      const std::scoped_lock lock(mutex_);
      starts_.erase(*request);
    }
    return host_free(request);
  }

  // Requests that start together share the time equally.
  template <typename Start>
  int start(int count, const MPI_Request* requests, Start host_start) {
    const Stopwatch stopwatch;
    const int result = host_start();
    if (result != MPI_SUCCESS || count <= 0) return result;
    const double seconds = stopwatch.seconds() / count;
    const std::scoped_lock lock(mutex_);
    for (MPI_Request request : std::span(requests, count)) {
      if (const auto found = starts_.find(request); found != starts_.end()) {
        found->second.seconds = seconds;
        body().count(found->second);
      }
    }
    return result;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<MPI_Request, CountedCall> starts_;
};

PersistentCalls& persistent_calls() {
  static Immortal<PersistentCalls> instance;
  return instance.value;
}

#endif

}  // namespace

#define ICC_MAKE_AND_COUNT(name, reason, arguments, length, keep)                    \
  make_and_count(                                                                    \
      name, Reason::reason, [&] { return kNext arguments; }, [&] { return length; }, \
      [&]([[maybe_unused]] std::optional<std::int64_t> bytes) { keep; })

#define ICC_FORM(Name, name, reason, parameters, arguments, length, keep) \
  ICC_COUNTED(Name, parameters, arguments,                                \
              ICC_MAKE_AND_COUNT(name, reason, arguments, length, keep))

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES

ICC_COUNTED(Start, (MPI_Request * request), (request),
            persistent_calls().start(1, request, [&] { return kNext(request); }))
ICC_COUNTED(Startall, (int count, MPI_Request* requests), (count, requests),
            persistent_calls().start(count, requests, [&] { return kNext(count, requests); }))
ICC_COUNTED(Request_free, (MPI_Request * request), (request),
            persistent_calls().free(request, kNext))

#define ICC_PERSISTENT(Name, name, parameters, arguments, length)       \
  ICC_FORM(Name, name "_init", persistent,                              \
           (ICC_LIST parameters, MPI_Info info, MPI_Request * request), \
           (ICC_LIST arguments, info, request), length,                 \
           (persistent_calls().add(*request, {name "_start", Reason::persistent, bytes, 0})))
#else
#define ICC_PERSISTENT(Name, name, parameters, arguments, length)
#endif

// `suffix` is empty, or _c.
#define ICC_PENDING(suffix, Name, name, parameters, arguments, length)                            \
  ICC_FORM(I##name##suffix, "i" #name, nonblocking, (ICC_LIST parameters, MPI_Request * request), \
           (ICC_LIST arguments, request), length, )                                               \
  ICC_PERSISTENT(Name##_init##suffix, #name, parameters, arguments, length)

#define ICC_AMONG_ALL(suffix, Name, name, NAME, parameters, arguments, ...) \
  ICC_PENDING(suffix, Name, name, parameters, arguments,                    \
              (CallSizes{__VA_ARGS__}.length(any_form::name, comm)))

#define ICC_AMONG_NEIGHBOURS(suffix, Name, name, NAME, parameters, arguments, ...) \
  ICC_FORM(Name##suffix, #name, neighbourhood, parameters, arguments,              \
           (CallSizes{__VA_ARGS__}.length_from_neighbours(comm)), )                \
  ICC_PENDING(suffix, Name, name, parameters, arguments,                           \
              (CallSizes{__VA_ARGS__}.length_from_neighbours(comm)))

#define ICC_INT_FORM(...) ICC_AMONG_ALL(, __VA_ARGS__)
#define ICC_LARGE_FORM(...) ICC_AMONG_ALL(_c, __VA_ARGS__)
#define ICC_INT_NEIGHBOURS(...) ICC_AMONG_NEIGHBOURS(, __VA_ARGS__)
#define ICC_LARGE_NEIGHBOURS(...) ICC_AMONG_NEIGHBOURS(_c, __VA_ARGS__)

namespace int_form {
ICC_INT_FORMS(ICC_INT_FORM, ICC_INT_FORM)
ICC_NEIGHBOURHOOD(ICC_INT_NEIGHBOURS)
ICC_NEIGHBOR_ALLTOALLW(ICC_INT_NEIGHBOURS)
}  // namespace int_form

#if MPI_VERSION >= 4
namespace large_form {
ICC_LARGE_FORMS(ICC_LARGE_FORM, ICC_LARGE_FORM)
ICC_NEIGHBOURHOOD(ICC_LARGE_NEIGHBOURS)
ICC_NEIGHBOR_ALLTOALLW(ICC_LARGE_NEIGHBOURS)
}  // namespace large_form
#endif

}  // namespace icc::core
