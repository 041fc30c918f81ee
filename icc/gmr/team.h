// What the library keeps beside a group's communicator.
#pragma once

#include <mpi.h>

#include <memory>
#include <optional>
#include <vector>

#include "icc/addon/attachment.h"
#include "icc/icc.h"

namespace icc::gmr {

using namespace addon;

// ARMCI's, if the program has ARMCI and has started it. Otherwise MPI's.
MPI_Comm world_comm();

class Team : public Attachment {
 public:
  using Attachment::Attachment;

  std::vector<int> world_ranks() const;  // Throws unless they are one group within the world.

  // The rest are collective.
  bool shares_memory();

  template <typename T>
  std::vector<T> allgather(const T& own) {
    if (connect()) return comm_.allgather(own);
    std::vector<T> all(ranks_in(host()));
    check(MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, host()));
    return all;
  }

 private:
  bool connect();

  Communicator comm_;
  std::optional<bool> is_on_one_node_;
};

}  // namespace icc::gmr
