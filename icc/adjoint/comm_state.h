// What the library keeps beside each of the program's communicators. Recorded calls share it, so
// that it outlives the communicator.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "icc/adjoint/errors.h"
#include "icc/icc.h"
#include "icc/mpi/attachment.h"

namespace icc::ampi {

class CommState : public Attachment {
 public:
  using Attachment::Attachment;

  int world_rank_of(int peer);

  void connect();  // Collective the first time. What follows needs it.
  const Communicator& comm() const { return comm_; }
  const Communicator& reversed();  // Collective the first time.

  void check_root(int root) const;

  // Runs one collective call, which may be several of iCC's.
  template <typename Body>
  void run(Body body) {
    begin_call();
    last_call_failed_ = true;
    body();
    last_call_failed_ = false;
  }

  // Collective under ICC_VERIFY: throws unless all ranks agree on this, and on recording.
  void verify_activity(bool is_active) const;

 private:
  void begin_call();

  std::vector<int> world_ranks_;
  Communicator comm_;
  Communicator reversed_;
  Communicator after_failures_;
  std::int64_t calls_ = 0;
  bool last_call_failed_ = false;
};

const std::shared_ptr<CommState>& comm_state_of(MPI_Comm comm);

// The body of a collective C function. It takes the CommState.
template <typename Body>
int collective(const char* function, MPI_Comm comm, Body body) {
  return guarded(function, comm, [&] {
    const std::shared_ptr<CommState>& state = comm_state_of(comm);
    state->run([&] { body(state); });
  });
}

}  // namespace icc::ampi
