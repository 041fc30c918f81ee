// What the library keeps beside a group's communicator.
#pragma once

#include <mpi.h>

#include <memory>
#include <optional>
#include <vector>

#include "icc/icc.h"
#include "icc/mpi/attachment.h"

namespace icc::gmr {

using namespace mpi;

// ARMCI's, if the program has ARMCI and has started it. Otherwise MPI's.
MPI_Comm world_comm();

// Ends the job under an ARMCI whose interface to this layer is another.
void refuse_newer_armci(const char* function);

class GroupState : public Attachment {
 public:
  using Attachment::Attachment;

  std::vector<int> world_ranks();  // Throws unless they are one group within the world.

  // It can outlive its communicator, whose delete callbacks come in another order on each rank.
  bool can_communicate() const { return host() != MPI_COMM_NULL || is_connected(); }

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
  bool is_connected() const;
  bool connect();

  std::vector<int> world_ranks_;
  Communicator comm_;
  std::optional<bool> is_on_one_node_;
};

}  // namespace icc::gmr
