#include "icc/gmr/group_state.h"

#include <algorithm>
#include <array>

#define GMR_WITHOUT_ARMCI
#include "gmr.h"

// NOLINTNEXTLINE(readability-identifier-naming): ARMCI's name.
extern "C" [[gnu::weak, gnu::visibility("default")]] ARMCI_Group ARMCI_GROUP_WORLD;

// ARMCI-MPI has no version number to ask for. The first is linked into any program that makes
// non-blocking calls, and the second into every program since 2025.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void ARMCI_INIT_HANDLE(void* handle);
extern "C" [[gnu::weak, gnu::visibility("default")]] void ARMCII_Sync();
// NOLINTEND(readability-identifier-naming)

namespace icc::gmr {

MPI_Comm world_comm() {
  const ARMCI_Group* const armci = &ARMCI_GROUP_WORLD;
  return armci != nullptr && armci->size > 0 && armci->comm != MPI_COMM_NULL ? armci->comm
                                                                             : MPI_COMM_WORLD;
}

void refuse_newer_armci(const char* function) {
  // Up to 0.4 a new handle begins with the target -1, and since then with a count of 0 requests.
  alignas(void*) std::array<int, 32> handle{-1};
  if (ARMCI_INIT_HANDLE != nullptr) ARMCI_INIT_HANDLE(handle.data());
  if (handle[0] == -1 && ARMCII_Sync == nullptr) return;
  die(function, MPI_ERR_UNSUPPORTED_OPERATION,
      "this ARMCI-MPI is newer than release 0.4, and completes transfers through request handles "
      "that libicc_gmr does not fill in; use ARMCI-MPI 0.3.1 or 0.4, or link without -licc_gmr");
}

std::vector<int> GroupState::world_ranks() {
  if (host() == MPI_COMM_NULL) return world_ranks_;
  std::vector<int> ranks = translate_ranks(host(), world_comm());
  if (is_inter(host()) || std::ranges::count(ranks, MPI_UNDEFINED) > 0) {
    throw UsageError(
        MPI_ERR_COMM,
        "the communicator is not one group within the world; pass an intra-communicator that is");
  }
  return world_ranks_ = ranks;
}

bool GroupState::shares_memory() {
  if (!is_on_one_node_) {
    MPI_Comm node = MPI_COMM_NULL;
    check(MPI_Comm_split_type(host(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    is_on_one_node_ = ranks_in(node) == ranks_in(host());
    check(MPI_Comm_free(&node));
  }
  return *is_on_one_node_ && !iCC_detail_avoids_shared_memory();
}

bool GroupState::is_connected() const {
  long size = 0;
  return iCC_g_INIT != 0 && comm_ && iCC_g_Comm_size(comm_.handle(), &size) == iCC_g_OK;
}

// Only all ranks together can start iCC, and ARMCI does not tell us when it starts.
bool GroupState::connect() {
  if (is_connected()) return true;
  if (ranks_in(host()) == ranks_in(MPI_COMM_WORLD)) detail::check(iCC_g_Group_init());
  if (iCC_g_INIT == 0) return false;
  comm_ = Communicator(host());
  return true;
}

}  // namespace icc::gmr
