// Sends that never block, because each owns a copy of its data.
#pragma once

#include <mpi.h>

#include <deque>

#include "icc/adjoint/words.h"

namespace icc::ampi {

// As MPI_Wait, but gives up the core when the wait is long.
void await(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE);

class SendQueue {
 public:
  void send(Words words, int peer, int tag, MPI_Comm comm);
  void drain();

 private:
  struct PendingSend {
    Words words;
    MPI_Request request;
  };

  void free_some();

  std::deque<PendingSend> pending_;
};

}  // namespace icc::ampi
