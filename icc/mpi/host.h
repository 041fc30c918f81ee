// Local questions to the host MPI, and its communicators. These throw HostFailure.
#pragma once

#include <mpi.h>

#include <utility>
#include <vector>

#include "icc/mpi/host_failure.h"

namespace icc::mpi {

// SimGrid runs all ranks in one process, and charges simulated time for every poll.
#ifdef SMPI_H
inline constexpr bool kSimulated = true;
#else
inline constexpr bool kSimulated = false;
#endif

bool has_started();
bool has_ended();
inline bool is_running() { return has_started() && !has_ended(); }

// MPI_Finalize begins by calling these, the latest first, whoever intercepts it. MPI still works
// meanwhile. Each returns an error code.
void at_finalize(int (*hook)());

bool is_threaded();
int highest_tag();

int rank_in(MPI_Comm comm);
int ranks_in(MPI_Comm comm);
bool is_inter(MPI_Comm comm);

// The ranks in `to` of those that calls on `from` name, which in an inter-communicator are the
// remote ones. MPI_UNDEFINED for any that it lacks.
std::vector<int> translate_ranks(MPI_Comm from, MPI_Comm to);

// A communicator that returns its errors, and is freed with this object.
class OwnedComm {
 public:
  explicit OwnedComm(MPI_Comm comm);
  OwnedComm(OwnedComm&& other) noexcept
      : comm_(other.release()), rank_(other.rank_), size_(other.size_) {}
  ~OwnedComm() {
    if (comm_ != MPI_COMM_NULL) PMPI_Comm_free(&comm_);
  }

  MPI_Comm get() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm release() { return std::exchange(comm_, MPI_COMM_NULL); }

 private:
  MPI_Comm comm_;
  int rank_;
  int size_;
};

}  // namespace icc::mpi
