#include "icc/backend/requests/completion.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <span>
#include <utility>

#include "icc/backend/requests/handles.h"
#include "icc/backend/requests/host_progress.h"
#include "icc/backend/requests/persistent.h"
#include "icc/backend/requests/request_table.h"
#include "icc/runtime/progress.h"

namespace icc::core {
namespace {

// The calls of ours that are among one function's requests.
class Awaited {
 public:
  Awaited(int count, const MPI_Request* requests) {
    for (int index = requests != nullptr ? count - 1 : -1; index >= 0; --index) {
      PendingCall* const call = request_table().find_and_own(requests[index]);
      if (call == nullptr) continue;
      if (!call->is_active || std::exchange(call->is_awaited, true)) {
        request_table().release(*call);
        continue;
      }
      call->index = index;
      call->next_awaited = std::exchange(first_, call);
    }
  }
  ~Awaited() {
    while (PendingCall* const call = first_) {
      first_ = call->next_awaited;
      call->is_awaited = false;
      request_table().release(*call);
    }
    request_table().recycle();
  }
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;

  // wait() is the host's, and sees only its own requests. They come first, since some, such as
  // those of MPI-IO, move only while it waits for them. Ours move in any case.
  template <typename Wait>
  int wait_for_all(std::span<MPI_Request> requests, Wait wait) const {
    for (PendingCall* call = first_; call != nullptr; call = call->next_awaited) {
      take_back_handle(*call);
      requests[call->index] = MPI_REQUEST_NULL;
    }
    if (!has_progress_hook()) advance_until_complete(requests);
    const int result = wait();
    for (PendingCall* call = first_; call != nullptr; call = call->next_awaited) {
      timed(*call, [&] { wait_for(*call); });
      if (call->has_spare_handle) continue;
      requests[call->index] = call->handle;
      PMPI_Wait(&requests[call->index], MPI_STATUS_IGNORE);
    }
    return result;
  }

  // Testing one call advances all, and lets that one time out.
  void advance() const {
    if (PendingCall* const call = first_running()) {
      timed(*call, [&] { call->backlog().test(*call); });
    } else if (!has_progress_hook() && Progress::is_busy()) {
      Progress::advance();
    }
    signal_ended_calls();
  }

  // Calls test(&is_done) for as long as any call of ours needs this thread, and then wait().
  template <typename Test, typename Wait>
  int wait_by(Test test, Wait wait) const {
    if (!is_needed()) return wait();
    for (Waiter waiter; is_needed(); waiter.idle()) {
      advance();
      int is_done = 0;
      if (const int result = test(&is_done); result != MPI_SUCCESS || is_done != 0) return result;
    }
    return wait();
  }

  // After the host's function. is_complete(index) says whether that completed the request, and
  // fail(index, error_class) is told of each such call that has failed. Gives the first of those.
  template <typename IsComplete, typename Fail>
  Diagnosis conclude(IsComplete is_complete, Fail fail) const {
    Diagnosis first_failure;
    for (PendingCall* call = first_; call != nullptr; call = call->next_awaited) {
      // Recycling is all that a call needs which ran once and succeeded.
      if (!call->is_signalled || !(call->is_persistent() || call->failure)) continue;
      if (!is_complete(call->index)) continue;
      request_table().deactivate(*call);
      if (!call->failure) continue;
      const Diagnosis diagnosis = diagnose(*call, call->failure);
      fail(call->index, diagnosis.error_class);
      if (first_failure.error_class == MPI_SUCCESS) first_failure = diagnosis;
    }
    return first_failure;
  }

 private:
  template <typename Work>
  static void timed(PendingCall& call, Work work) {
    if (!call.record) return work();
    const Stopwatch stopwatch;
    work();
    call.record->seconds += stopwatch.seconds();
  }

  // Or until the standby thread would take over anyway.
  static void advance_until_complete(std::span<const MPI_Request> requests) {
    constexpr std::chrono::milliseconds kLongest{4};
    std::optional<Clock::time_point> end;
    Waiter waiter;
    for (MPI_Request request : requests) {
      for (int is_complete = 0; request != MPI_REQUEST_NULL && Progress::is_busy(); waiter.idle()) {
        if (PMPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE) != MPI_SUCCESS)
          return;
        if (is_complete != 0) break;
        const Clock::time_point now = Clock::now();
        if (!end) end = now + kLongest;
        if (now > *end) return;
      }
    }
  }

  PendingCall* first_running() const {
    PendingCall* call = first_;
    while (call != nullptr && call->is_signalled) call = call->next_awaited;
    return call;
  }

  bool is_needed() const {
    return first_running() != nullptr || (!has_progress_hook() && Progress::is_busy());
  }

  PendingCall* first_ = nullptr;
};

// For a function that completes at most one request. call(Awaited) makes it.
template <typename Call, typename IsComplete>
[[gnu::noinline]] int complete_one(int count, const MPI_Request* requests, Call call,
                                   IsComplete is_complete) {
  Diagnosis diagnosis;
  {
    const Awaited awaited(count, requests);
    if (const int result = call(awaited); result != MPI_SUCCESS) return result;
    diagnosis = awaited.conclude(is_complete, [](int, int) {});
  }
  return diagnosis.raise();
}

// Which requests a function has completed: so many, and these, or else the first.
struct Completed {
  int place_of(int index) const {
    if (indices == nullptr) return index;
    return static_cast<int>(std::find(indices, indices + count, index) - indices);
  }

  int count;
  const int* indices = nullptr;
};

// For a function that may complete several, and which says in their statuses which have failed.
template <typename Call, typename GetCompleted>
[[gnu::noinline]] int complete_several(int count, const MPI_Request* requests, MPI_Status* statuses,
                                       Call call, GetCompleted get_completed) {
  Diagnosis diagnosis;
  int result = MPI_SUCCESS;
  {
    const Awaited awaited(count, requests);
    result = call(awaited);
    int error_class = result;
    if (result != MPI_SUCCESS) PMPI_Error_class(result, &error_class);
    if (result != MPI_SUCCESS && error_class != MPI_ERR_IN_STATUS) return result;
    const Completed completed = get_completed();
    bool has_errors_set = result != MPI_SUCCESS;
    const auto fail = [&](int index, int failure) {
      if (statuses == MPI_STATUSES_IGNORE) return;
      if (!std::exchange(has_errors_set, true)) {
        for (MPI_Status& status : std::span(statuses, completed.count))
          status.MPI_ERROR = MPI_SUCCESS;
      }
      statuses[completed.place_of(index)].MPI_ERROR = failure;
    };
    diagnosis = awaited.conclude(
        [&](int index) { return completed.place_of(index) < completed.count; }, fail);
  }
  return diagnosis.raise() == MPI_SUCCESS ? result : MPI_ERR_IN_STATUS;
}

bool has_nothing_to_do() { return !request_table().has_active(); }

int wait(MPI_Request* request, MPI_Status* status, decltype(&PMPI_Wait) next) {
  if (has_nothing_to_do() || request == nullptr) return next(request, status);
  const auto call = [=](const Awaited& awaited) {
    return awaited.wait_for_all({request, 1}, [=] { return next(request, status); });
  };
  return complete_one(1, request, call, [](int) { return true; });
}

int test(MPI_Request* request, int* flag, MPI_Status* status, decltype(&PMPI_Test) next) {
  if (has_nothing_to_do()) return next(request, flag, status);
  const auto call = [=](const Awaited& awaited) {
    awaited.advance();
    return next(request, flag, status);
  };
  return complete_one(1, request, call, [=](int) { return *flag != 0; });
}

// It completes nothing, so a failure is left for the function that does.
int get_status(MPI_Request request, int* flag, MPI_Status* status,
               decltype(&PMPI_Request_get_status) next) {
  if (has_nothing_to_do()) return next(request, flag, status);
  const Awaited awaited(1, &request);
  awaited.advance();
  return next(request, flag, status);
}

int wait_any(int count, MPI_Request* requests, int* index, MPI_Status* status,
             decltype(&PMPI_Waitany) next) {
  if (has_nothing_to_do()) return next(count, requests, index, status);
  const auto call = [=](const Awaited& awaited) {
    return awaited.wait_by(
        [=](int* is_done) { return PMPI_Testany(count, requests, index, is_done, status); },
        [=] { return next(count, requests, index, status); });
  };
  return complete_one(count, requests, call, [=](int each) { return each == *index; });
}

int test_any(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status,
             decltype(&PMPI_Testany) next) {
  if (has_nothing_to_do()) return next(count, requests, index, flag, status);
  const auto call = [=](const Awaited& awaited) {
    awaited.advance();
    return next(count, requests, index, flag, status);
  };
  return complete_one(count, requests, call,
                      [=](int each) { return *flag != 0 && each == *index; });
}

int wait_all(int count, MPI_Request* requests, MPI_Status* statuses, decltype(&PMPI_Waitall) next) {
  if (has_nothing_to_do() || requests == nullptr || count <= 0)
    return next(count, requests, statuses);
  const auto call = [=](const Awaited& awaited) {
    return awaited.wait_for_all(std::span(requests, count),
                                [=] { return next(count, requests, statuses); });
  };
  return complete_several(count, requests, statuses, call, [=] { return Completed{count}; });
}

int test_all(int count, MPI_Request* requests, int* flag, MPI_Status* statuses,
             decltype(&PMPI_Testall) next) {
  if (has_nothing_to_do()) return next(count, requests, flag, statuses);
  const auto call = [=](const Awaited& awaited) {
    awaited.advance();
    return next(count, requests, flag, statuses);
  };
  return complete_several(count, requests, statuses, call,
                          [=] { return Completed{*flag != 0 ? count : 0}; });
}

Completed listed(int count, const int* indices) {
  return {count == MPI_UNDEFINED ? 0 : count, indices};
}

int wait_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses,
              decltype(&PMPI_Waitsome) next) {
  if (has_nothing_to_do()) return next(count, requests, done, indices, statuses);
  const auto test_once = [=](int* is_done) {
    const int result = PMPI_Testsome(count, requests, done, indices, statuses);
    if (result == MPI_SUCCESS) *is_done = *done;
    return result;
  };
  const auto call = [=](const Awaited& awaited) {
    return awaited.wait_by(test_once,
                           [=] { return next(count, requests, done, indices, statuses); });
  };
  return complete_several(count, requests, statuses, call, [=] { return listed(*done, indices); });
}

int test_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses,
              decltype(&PMPI_Testsome) next) {
  if (has_nothing_to_do()) return next(count, requests, done, indices, statuses);
  const auto call = [=](const Awaited& awaited) {
    awaited.advance();
    return next(count, requests, done, indices, statuses);
  };
  return complete_several(count, requests, statuses, call, [=] { return listed(*done, indices); });
}

}  // namespace

constinit const RequestCalls kRequestCalls = {.wait = wait,
                                              .test = test,
                                              .wait_all = wait_all,
                                              .test_all = test_all,
                                              .wait_any = wait_any,
                                              .test_any = test_any,
                                              .wait_some = wait_some,
                                              .test_some = test_some,
                                              .get_status = get_status,
                                              .start = start_one,
                                              .start_all = start_all,
                                              .free = free_one};

}  // namespace icc::core
