// Calls into the host MPI: its errors, how to wait for it, and the collectives that set-up needs.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "icc/transport/waiter.h"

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
  if (const int result = PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
      result != MPI_SUCCESS) {
    PMPI_Request_free(&request);
    throw_host_error(result);
  }
  if (complete != 0) check_host(PMPI_Wait(&request, status));
  return complete != 0;
}

inline void host_wait(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE,
                      const Route* route = nullptr) {
  if constexpr (kSimulated) {
    check_host(PMPI_Wait(&request, status));
  } else {
    for (Waiter waiter(route); !host_test(request, status);) waiter.idle();
  }
}

// Throws unless a receive got exactly this many bytes.
void check_length(const MPI_Status& status, int expected);

// After a failure, for a request whose buffer is the library's own and will be kept for ever.
void host_detach(MPI_Request& request, bool is_send) noexcept;

// A communicator of the host's that returns its errors, and is freed with this object.
class OwnedComm {
 public:
  explicit OwnedComm(MPI_Comm comm);
  ~OwnedComm() {
    if (comm_ != MPI_COMM_NULL) PMPI_Comm_free(&comm_);
  }
  OwnedComm(const OwnedComm&) = delete;
  OwnedComm& operator=(const OwnedComm&) = delete;

  MPI_Comm get() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm release() { return std::exchange(comm_, MPI_COMM_NULL); }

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
void host_bcast(std::string& text, MPI_Comm comm);  // From rank 0.
void host_allgather_bytes(const void* own, int bytes, void* all, MPI_Comm comm);

template <typename Value>
std::vector<Value> host_allgather(const Value& own, MPI_Comm comm) {
  std::vector<Value> all(ranks_in(comm));
  host_allgather_bytes(&own, sizeof own, all.data(), comm);
  return all;
}

// This one does not, so it is for ranks that have just met.
void host_sum(std::span<std::uint64_t> values, MPI_Comm comm);

// Sends `own` to a peer, and receives `count` values from it.
std::vector<std::int64_t> host_exchange(std::span<const std::int64_t> own, std::int64_t count,
                                        MPI_Comm comm, int peer, int send_tag, int receive_tag);

// Collective over `ranks` alone. It has the error handler of MPI_COMM_WORLD.
MPI_Comm host_subcomm(MPI_Comm parent, const std::vector<int>& ranks, int tag);

// The ranks in `to` of all members of `from`; MPI_UNDEFINED for any that it lacks.
std::vector<int> translate_ranks(MPI_Comm from, MPI_Comm to);

}  // namespace icc::core
