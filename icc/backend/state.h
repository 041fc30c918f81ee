// The drop-in's state: starting it, and finding the engine behind a communicator.
#pragma once

#include <mpi.h>

#include <atomic>

#include "icc/backend/host_calls.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

struct Target {
  Communicator* engine = nullptr;
  Reason reason{};  // Why there is none.
};

void start_backend();   // Just after MPI_Init.
void finish_backend();  // Just before MPI ends.
bool backend_logs();

extern std::atomic<Communicator*> world_engine;
Target look_up_target(MPI_Comm comm);

// Collective the first time for each communicator.
inline Target target_of(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) {
    if (Communicator* engine = world_engine.load(std::memory_order_acquire)) return {engine};
  }
  return look_up_target(comm);
}

}  // namespace icc::core
