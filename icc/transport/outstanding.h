// The transfers through which others can still reach the buffers of a call that has failed. The
// call must not return before they are over.
//
// A receive is cancelled, or else has begun and will end. A single copy ends with the part that is
// under way. But no host can cancel a send, which is over only when it has been received, or when
// its receiver has revoked the communicator.
#pragma once

#include <mpi.h>

#include <vector>

#include "icc/transport/route.h"
#include "icc/transport/shm/fifo.h"

namespace icc::core {

class Outstanding {
 public:
  // These take the request over. It may be null.
  void add_receive(MPI_Request& request);
  void add_send(MPI_Request& request, int world_rank);

  // This end leaves the FIFO once the first `bytes` are settled.
  void add_single_copy(Fifo& fifo, std::int64_t bytes, int local_rank);

  // These two poll.
  bool has_receives();
  bool has_any(const Route& route);

 private:
  struct Send {
    MPI_Request request;
    int world_rank;
  };
  struct SingleCopy {
    Fifo* fifo;
    std::int64_t bytes;
    int local_rank;
  };

  std::vector<MPI_Request> receives_;
  std::vector<Send> sends_;
  std::vector<SingleCopy> single_copies_;
};

}  // namespace icc::core
