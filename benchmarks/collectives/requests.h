// Makes a timed call, a start and then a wait, out of a non-blocking or persistent collective.
#pragma once

#include <mpi.h>

#include <memory>

#include "benchmarks/collectives/cases.h"
#include "iCC_group.h"

namespace icc::bench {

struct IccRequest {
  long start() { return iCC_g_Start(&handle); }
  long wait() { return iCC_g_Wait(&handle); }
  void free() { iCC_g_Request_free(&handle); }

  iCC_g_Request handle = iCC_g_REQUEST_NULL;
};

struct HostRequest {
  long start() { return PMPI_Start(&handle); }
  long wait() { return PMPI_Wait(&handle, MPI_STATUS_IGNORE); }
  void free() { PMPI_Request_free(&handle); }

  MPI_Request handle = MPI_REQUEST_NULL;
};

// start(operands, &handle) is timed.
template <typename Request, typename Start>
CallFactory nonblocking(Start start) {
  return [start](Operands& operands) -> TimedCall {
    return [start, &operands] {
      Request request;
      const long code = start(operands, &request.handle);
      return code != 0 ? code : request.wait();
    };
  };
}

// make(operands, &handle) runs once a cell, untimed. If it fails, the first call reports that.
template <typename Request, typename Make>
CallFactory persistent(Make make) {
  return [make](Operands& operands) -> TimedCall {
    Request made;
    if (const long code = make(operands, &made.handle); code != 0) return [code] { return code; };
    const std::shared_ptr<Request> request(new Request(made), [](Request* finished) {
      finished->free();
      delete finished;
    });
    return [request] {
      const long code = request->start();
      return code != 0 ? code : request->wait();
    };
  };
}

}  // namespace icc::bench
