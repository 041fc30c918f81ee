#include "icc/transport/notices.h"

#include <string>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

int tag_of(Notice notice, const Route& route, int member) {
  return route.addresses[member].first_tag + static_cast<int>(notice);
}

}  // namespace

void send_notice(Notice notice, const Route& route, int member) noexcept {
  MPI_Request request = MPI_REQUEST_NULL;
  if (PMPI_Isend(nullptr, 0, MPI_BYTE, route.addresses[member].world_rank,
                 tag_of(notice, route, member), route.comm, &request) == MPI_SUCCESS) {
    PMPI_Request_free(&request);
  }
}

void notify_others(Notice notice, const Route& route) noexcept {
  for (int member = 0; member < std::ssize(route.addresses); ++member) {
    if (member != route.rank) send_notice(notice, route, member);
  }
}

std::optional<int> find_notice(Notice notice, const Route& route, int world_rank) noexcept {
  int found = 0;
  MPI_Status status;
  PMPI_Iprobe(world_rank, tag_of(notice, route, route.rank), route.comm, &found, &status);
  if (found == 0) return {};
  return status.MPI_SOURCE;
}

void discard_notices(const Route& route) noexcept {
  for (const Notice notice : {Notice::time_out, Notice::revoke}) {
    while (const std::optional<int> sender = find_notice(notice, route)) {
      PMPI_Recv(nullptr, 0, MPI_BYTE, *sender, tag_of(notice, route, route.rank), route.comm,
                MPI_STATUS_IGNORE);
    }
  }
}

void throw_revoked(int world_rank) {
  throw Failure(Code::mismatch, "world rank " + std::to_string(world_rank) +
                                    " gave up on this communicator; see the error that it got");
}

}  // namespace icc::core
