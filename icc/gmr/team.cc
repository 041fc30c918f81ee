#include "icc/gmr/team.h"

#include <algorithm>

#include "gmr.h"

// NOLINTNEXTLINE(readability-identifier-naming): ARMCI's name.
extern "C" [[gnu::weak, gnu::visibility("default")]] ARMCI_Group ARMCI_GROUP_WORLD;

namespace icc::gmr {

MPI_Comm world_comm() {
  const ARMCI_Group* const armci = &ARMCI_GROUP_WORLD;
  return armci != nullptr && armci->size > 0 && armci->comm != MPI_COMM_NULL ? armci->comm
                                                                             : MPI_COMM_WORLD;
}

std::vector<int> Team::world_ranks() const {
  int is_inter = 0;
  check(MPI_Comm_test_inter(host(), &is_inter));
  std::vector<int> ranks = ranks_within(world_comm());
  if (is_inter != 0 || std::ranges::count(ranks, MPI_UNDEFINED) > 0) {
    throw Failure(
        MPI_ERR_COMM,
        "the communicator is not one group within the world; pass an intra-communicator that is");
  }
  return ranks;
}

bool Team::shares_memory() {
  if (!is_on_one_node_) {
    MPI_Comm node = MPI_COMM_NULL;
    check(MPI_Comm_split_type(host(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    is_on_one_node_ = ranks_in(node) == ranks_in(host());
    check(MPI_Comm_free(&node));
  }
  return *is_on_one_node_ && !iCC_detail_avoids_shared_memory();
}

// Only all ranks together can start iCC, and ARMCI does not tell us when it starts.
bool Team::connect() {
  if (ranks_in(host()) == ranks_in(MPI_COMM_WORLD)) detail::check(iCC_g_Group_init());
  if (iCC_g_INIT == 0) return false;
  long size = 0;
  if (!comm_ || iCC_g_Comm_size(comm_.handle(), &size) != iCC_g_OK) comm_ = Communicator(host());
  return true;
}

}  // namespace icc::gmr
