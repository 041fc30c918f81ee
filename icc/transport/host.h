// Calls into the host MPI: its errors, how to wait for it, and the collectives that set-up needs.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "icc/transport/patience.h"

namespace icc::core {

// SimGrid runs all ranks in one process, and charges simulated time for every poll.
#ifdef SMPI_H
inline constexpr bool kSimulated = true;
#else
inline constexpr bool kSimulated = false;
#endif

[[noreturn]] void throw_host_error(int result);

inline void check_host(int result) {
  if (result != MPI_SUCCESS) throw_host_error(result);
}

// As MPI_Test, which in MPICH polls the network even for a request that is complete already.
inline bool host_test(MPI_Request& request, MPI_Status* status) {
  int complete = 0;
  check_host(PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE));
  if (complete != 0) check_host(PMPI_Wait(&request, status));
  return complete != 0;
}

inline void host_wait(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE,
                      const Route* route = nullptr) {
  if constexpr (kSimulated) {
    check_host(PMPI_Wait(&request, status));
  } else {
    for (Patience patience(route); !host_test(request, status);) patience.idle();
  }
}

void host_poll(MPI_Comm comm);  // Lets it make progress.

// Throws unless a receive got exactly this many bytes.
void check_length(const MPI_Status& status, int expected);

// After a failure. A send may go on reading its buffer.
void host_abandon(MPI_Request& request, bool is_send) noexcept;

// A communicator of the host's that returns its errors, and is freed with this object.
class OwnedComm {
 public:
  explicit OwnedComm(MPI_Comm comm);
  ~OwnedComm() { PMPI_Comm_free(&comm_); }
  OwnedComm(const OwnedComm&) = delete;
  OwnedComm& operator=(const OwnedComm&) = delete;

  MPI_Comm get() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

 private:
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

int rank_in(MPI_Comm comm);
int ranks_in(MPI_Comm comm);
bool host_is_threaded();
int host_highest_tag();

// The host's blocking collectives may spin, which is ruinous with more ranks than cores. These wait
// patiently.
MPI_Comm host_duplicate(MPI_Comm comm);
void host_bcast(std::string& text, MPI_Comm comm);  // From rank 0.
void host_allgather_bytes(const void* own, int bytes, void* all, MPI_Comm comm);

template <typename Value>
std::vector<Value> host_allgather(const Value& own, MPI_Comm comm) {
  std::vector<Value> all(ranks_in(comm));
  host_allgather_bytes(&own, sizeof own, all.data(), comm);
  return all;
}

// The ranks in `to` of all members of `from`; MPI_UNDEFINED for any that it lacks.
std::vector<int> translate_ranks(MPI_Comm from, MPI_Comm to);

}  // namespace icc::core
