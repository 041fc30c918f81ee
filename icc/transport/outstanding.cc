#include "icc/transport/outstanding.h"

#include <algorithm>
#include <utility>

#include "icc/transport/notices.h"
#include "icc/transport/shm/node.h"

namespace icc::core {
namespace {

bool has_ended(MPI_Request request) {
  int is_complete = 0;
  return PMPI_Test(&request, &is_complete, MPI_STATUS_IGNORE) != MPI_SUCCESS || is_complete != 0;
}

bool has_died(const Route& route, int world_rank) {
  const int local_rank =
      std::ranges::find(route.addresses, world_rank, &Address::world_rank)->local_rank;
  return route.node != nullptr && local_rank != kOnAnotherNode && route.node->has_died(local_rank);
}

}  // namespace

void Outstanding::add_receive(MPI_Request& request) {
  if (request == MPI_REQUEST_NULL) return;
  PMPI_Cancel(&request);
  receives_.push_back(std::exchange(request, MPI_REQUEST_NULL));
}

void Outstanding::add_send(MPI_Request& request, int world_rank) {
  if (request == MPI_REQUEST_NULL) return;
  sends_.push_back({std::exchange(request, MPI_REQUEST_NULL), world_rank});
}

void Outstanding::add_single_copy(Fifo& fifo, std::int64_t bytes, int local_rank) {
  single_copies_.push_back({&fifo, bytes, local_rank});
}

bool Outstanding::has_receives() {
  std::erase_if(receives_, has_ended);
  return !receives_.empty();
}

bool Outstanding::has_any(const Route& route) {
  std::erase_if(sends_, [&](Send send) {
    if (has_ended(send.request)) return true;
    if (!find_notice(Notice::revoke, route, send.world_rank) && !has_died(route, send.world_rank))
      return false;
    PMPI_Request_free(&send.request);
    return true;
  });
  std::erase_if(single_copies_, [&](const SingleCopy& copy) {
    if (copy.fifo->settled.load(std::memory_order_acquire) < copy.bytes &&
        !route.node->has_died(copy.local_rank)) {
      return false;
    }
    copy.fifo->leave();
    return true;
  });
  return has_receives() || !sends_.empty() || !single_copies_.empty();
}

}  // namespace icc::core
