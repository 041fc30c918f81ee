// Under a profile, counts and times the non-blocking, persistent and neighbourhood collectives that
// the host makes.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "icc/backend/body.h"

namespace icc::core {

// Each member makes the host's call through the function that it is given, and returns its result.
class HostRequests {
 public:
  using HostCall = std::function<int()>;
  struct Rows {
    const char* call;
    const char* start = nullptr;  // Of a persistent call.
  };

  explicit HostRequests(const Body& body) : body_(body) {}

  // `request` is null for a blocking call. The host has accepted the arguments by the time that
  // `measure` reads them.
  int make(Rows rows, Reason reason, const MPI_Request* request, const HostCall& call,
           const std::function<std::optional<std::int64_t>()>& measure);

  // Requests that start or complete together share the time equally.
  int start(int count, const MPI_Request* requests, const HostCall& call);
  int complete(int count, const MPI_Request* requests, const HostCall& call);

  int free(MPI_Request* request, int (*host_free)(MPI_Request*));

 private:
  const Body& body_;
  std::mutex mutex_;
  std::unordered_map<MPI_Request, CountedCall> calls_;  // What each request's time counts as.
};

HostRequests& host_requests(const Body& body);

}  // namespace icc::core
