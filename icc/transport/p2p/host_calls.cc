#include "icc/transport/p2p/host_calls.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

void bcast_bytes(void* data, int bytes, MPI_Comm comm) {
  if constexpr (kSimulated) {
    // On some layouts of nodes, SimGrid's model of MPICH leaves a bcast's stray messages behind.
    if (mpi::rank_in(comm) != 0) std::memset(data, 0, bytes);
    check_host(PMPI_Allreduce(MPI_IN_PLACE, data, bytes, MPI_BYTE, MPI_BOR, comm));
  } else {
    MPI_Request request = MPI_REQUEST_NULL;
    check_host(PMPI_Ibcast(data, bytes, MPI_BYTE, 0, comm, &request));
    host_wait(request, Waiter());
  }
}

}  // namespace

void throw_host_error(int result) {
  int error_class = MPI_ERR_UNKNOWN;
  PMPI_Error_class(result, &error_class);
  if (error_class == MPI_ERR_TRUNCATE) {
    throw Failure(
        Code::unequal_counts,
        "another rank sent more than this one expected; pass matching counts on all ranks");
  }
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(result, text.data(), &length);
  throw Failure(Code::transport, std::string("the host MPI failed: ") + text.data());
}

void check_length(const MPI_Status& status, int expected) {
  int received = 0;
  check_host(PMPI_Get_count(&status, MPI_BYTE, &received));
  if (received == expected) return;
  throw Failure(Code::unequal_counts,
                "world rank " + std::to_string(status.MPI_SOURCE) +
                    " sent less than this rank expected; pass matching counts on all ranks");
}

void host_detach(MPI_Request& request, bool is_send) noexcept {
  if (request == MPI_REQUEST_NULL) return;
  if (!is_send) PMPI_Cancel(&request);
  PMPI_Request_free(&request);
}

void host_bcast(std::string& text, MPI_Comm comm) {
  int length = static_cast<int>(text.size());
  bcast_bytes(&length, sizeof length, comm);
  text.resize(length);
  if (length > 0) bcast_bytes(text.data(), length, comm);
}

void host_allgather_bytes(const void* own, int bytes, void* all, MPI_Comm comm, double time_limit) {
  if constexpr (kSimulated) {
    check_host(PMPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm));
  } else {
    // The host's collective cannot be cancelled, so after a time-out its buffer must live on.
    const std::size_t total = static_cast<std::size_t>(bytes) * mpi::ranks_in(comm);
    auto* const buffer = new std::byte[total];
    std::memcpy(buffer + static_cast<std::size_t>(bytes) * mpi::rank_in(comm), own, bytes);
    MPI_Request request = MPI_REQUEST_NULL;
    check_host(
        PMPI_Iallgather(MPI_IN_PLACE, bytes, MPI_BYTE, buffer, bytes, MPI_BYTE, comm, &request));
    host_wait(request, Waiter(time_limit));
    std::memcpy(all, buffer, total);
    delete[] buffer;
  }
}

void host_sum(std::span<std::uint64_t> values, MPI_Comm comm) {
  check_host(PMPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                            MPI_UINT64_T, MPI_SUM, comm));
}

std::vector<std::int64_t> host_exchange(std::span<const std::int64_t> own, std::int64_t count,
                                        MPI_Comm comm, int peer, int send_tag, int receive_tag,
                                        double time_limit) {
  auto* const buffer = new std::int64_t[count + own.size()];  // Kept after a failure.
  std::ranges::copy(own, buffer + count);
  MPI_Request receive = MPI_REQUEST_NULL;
  MPI_Request send = MPI_REQUEST_NULL;
  try {
    check_host(PMPI_Irecv(buffer, static_cast<int>(count), MPI_INT64_T, peer, receive_tag, comm,
                          &receive));
    check_host(PMPI_Isend(buffer + count, static_cast<int>(own.size()), MPI_INT64_T, peer, send_tag,
                          comm, &send));
    host_wait(receive, Waiter(time_limit));
    host_wait(send, Waiter(time_limit));
  } catch (...) {
    host_detach(receive, false);
    host_detach(send, true);
    throw;
  }
  const std::unique_ptr<std::int64_t[]> done(buffer);
  return {buffer, buffer + count};
}

MPI_Comm host_subcomm(MPI_Comm parent, const std::vector<int>& ranks, int tag) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Comm made = MPI_COMM_NULL;
  check_host(PMPI_Comm_group(parent, &all));
  check_host(PMPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), &members));
  const int result = PMPI_Comm_create_group(parent, members, tag, &made);
  PMPI_Group_free(&members);
  PMPI_Group_free(&all);
  check_host(result);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  PMPI_Comm_set_errhandler(made, handler);
  PMPI_Errhandler_free(&handler);
  return made;
}

}  // namespace icc::core
