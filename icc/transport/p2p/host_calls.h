// How to wait for the host MPI, and the messages and collectives that set-up needs of it.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "icc/mpi/host.h"
#include "icc/mpi/poll.h"
#include "icc/transport/waiter.h"

namespace icc::core {

using mpi::kSimulated;

// For calls on the library's own communicators, which return their errors.
[[noreturn]] void throw_host_error(int result);

inline void check_host(int result) {
  if (result != MPI_SUCCESS) throw_host_error(result);
}

// As MPI_Test, which in MPICH polls the network even for a request that is complete already.
inline bool host_test(MPI_Request& request, MPI_Status* status) {
  int complete = 0;
  if (mpi::is_complete_without_polling != nullptr) [[unlikely]] {
    complete = mpi::is_complete_without_polling(request);
  } else if (const int result = PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
             result != MPI_SUCCESS) {
    PMPI_Request_free(&request);
    throw_host_error(result);
  }
  if (complete != 0) check_host(PMPI_Wait(&request, status));
  return complete != 0;
}

inline void host_wait(MPI_Request& request, Waiter waiter, MPI_Status* status = MPI_STATUS_IGNORE) {
  if constexpr (kSimulated) {
    check_host(PMPI_Wait(&request, status));
  } else {
    while (!host_test(request, status)) waiter.idle();
  }
}

// Throws unless a receive got exactly this many bytes.
void check_length(const MPI_Status& status, int expected);

// After a failure, for a request whose buffer is the library's own and will be kept for ever.
void host_detach(MPI_Request& request, bool is_send) noexcept;

// The host's blocking collectives may spin, which is ruinous with more ranks than cores. These back
// off.
void host_bcast(std::string& text, MPI_Comm comm);  // From rank 0.
void host_allgather_bytes(const void* own, int bytes, void* all, MPI_Comm comm,
                          double time_limit = 0);

template <typename Value>
std::vector<Value> host_allgather(const Value& own, MPI_Comm comm) {
  std::vector<Value> all(mpi::ranks_in(comm));
  host_allgather_bytes(&own, sizeof own, all.data(), comm);
  return all;
}

// This one does not, so it is for ranks that have just met.
void host_sum(std::span<std::uint64_t> values, MPI_Comm comm);

// Sends `own` to a peer, and receives `count` values from it.
std::vector<std::int64_t> host_exchange(std::span<const std::int64_t> own, std::int64_t count,
                                        MPI_Comm comm, int peer, int send_tag, int receive_tag,
                                        double time_limit);

// Collective over `ranks` alone. It has the error handler of MPI_COMM_WORLD.
MPI_Comm host_subcomm(MPI_Comm parent, const std::vector<int>& ranks, int tag);

}  // namespace icc::core
