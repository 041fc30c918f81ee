#include "icc/addon/attachment.h"

#include <numeric>

namespace icc::addon {

std::vector<int> Attachment::ranks_within(MPI_Comm world) const {
  int is_inter = 0;
  int size = 0;
  MPI_Group peers = MPI_GROUP_NULL;
  MPI_Group everyone = MPI_GROUP_NULL;
  check(MPI_Comm_test_inter(host_, &is_inter));
  check((is_inter != 0 ? MPI_Comm_remote_group : MPI_Comm_group)(host_, &peers));
  check(MPI_Comm_group(world, &everyone));
  check(MPI_Group_size(peers, &size));
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<int> translated(size);
  check(MPI_Group_translate_ranks(peers, size, ranks.data(), everyone, translated.data()));
  MPI_Group_free(&peers);
  MPI_Group_free(&everyone);
  return translated;
}

}  // namespace icc::addon
