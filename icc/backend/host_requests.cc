#include "icc/backend/host_requests.h"

#include <new>
#include <span>
#include <vector>

#include "icc/runtime/profile/statistics.h"

namespace icc::core {

int HostRequests::make(Rows rows, Reason reason, const MPI_Request* request, const HostCall& call,
                       const std::function<std::optional<std::int64_t>()>& measure) {
  const Stopwatch stopwatch;
  const int result = call();
  CountedCall counted{rows.call, reason, {}, stopwatch.seconds()};
  try {
    if (result == MPI_SUCCESS) counted.bytes = measure();
    if (result == MPI_SUCCESS && request != nullptr) {
      const std::scoped_lock lock(mutex_);
      calls_[*request] = {rows.start != nullptr ? rows.start : rows.call, reason, counted.bytes, 0};
    }
  } catch (...) {
    counted.bytes.reset();
  }
  body_.count(counted);
  return result;
}

int HostRequests::start(int count, const MPI_Request* requests, const HostCall& call) {
  const Stopwatch stopwatch;
  const int result = call();
  if (result != MPI_SUCCESS || count <= 0) return result;
  const double seconds = stopwatch.seconds() / count;
  const std::scoped_lock lock(mutex_);
  for (MPI_Request request : std::span(requests, count)) {
    if (const auto found = calls_.find(request); found != calls_.end()) {
      found->second.seconds = seconds;
      body_.count(found->second);
    }
  }
  return result;
}

int HostRequests::complete(int count, const MPI_Request* requests, const HostCall& call) {
  struct Awaited {
    int index;
    MPI_Request request;
    const char* row;
  };
  std::vector<Awaited> awaited;
  try {
    const std::scoped_lock lock(mutex_);
    for (int index = 0; index < count && requests != nullptr && !calls_.empty(); ++index) {
      if (const auto found = calls_.find(requests[index]); found != calls_.end())
        awaited.push_back({index, found->first, found->second.name});
    }
  } catch (const std::bad_alloc&) {
    awaited.clear();
  }
  if (awaited.empty()) return call();

  const Stopwatch stopwatch;
  const int result = call();
  const double seconds = stopwatch.seconds() / static_cast<double>(awaited.size());
  const std::scoped_lock lock(mutex_);
  for (const Awaited& each : awaited) {
    body_.count_wait(each.row, seconds);
    if (requests[each.index] == MPI_REQUEST_NULL) calls_.erase(each.request);
  }
  return result;
}

int HostRequests::free(MPI_Request* request, int (*host_free)(MPI_Request*)) {
  if (request != nullptr) {
    const std::scoped_lock lock(mutex_);
    calls_.erase(*request);
  }
  return host_free(request);
}

HostRequests& host_requests(const Body& body) {
  static HostRequests& instance = *new HostRequests(body);
  return instance;
}

}  // namespace icc::core
