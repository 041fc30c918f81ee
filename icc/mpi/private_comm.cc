#include "icc/mpi/private_comm.h"

#include <array>
#include <bit>
#include <span>

#include "icc/mpi/host.h"
#include "icc/mpi/poll.h"

namespace icc::mpi {
namespace {

#if defined(OPEN_MPI) && !defined(SMPI_H)
constexpr bool kConstructorsCollide = true;
#else
constexpr bool kConstructorsCollide = false;
#endif

#if defined(OPEN_MPI) || defined(SMPI_H)
constexpr bool kReportsStrayMessages = false;
#else
constexpr bool kReportsStrayMessages = true;
#endif

// Open MPI hangs if a communicator is made while an MPI_Comm_idup of the same parent is under way,
// and cannot be asked whether one is. An idup is a few allreduces, and each barrier here takes it
// at least one step further.
void let_idups_finish(MPI_Comm comm) {
  constexpr unsigned kBarriersPerLevel = 32;
  constexpr int kPollsPerBarrier = 8;
  const int size = ranks_in(comm);
  for (unsigned left = kBarriersPerLevel * std::bit_width(static_cast<unsigned>(size)); left > 0;
       --left) {
    check(PMPI_Barrier(comm));
    for (int poll = 0; poll < kPollsPerBarrier; ++poll) poll_host();
  }
}

}  // namespace

// MPI_Comm_dup would run the copy callbacks of the program's attributes, and inherit its hints.
MPI_Comm private_world(MPI_Comm everyone, bool is_untouched) {
  if (kConstructorsCollide && !is_untouched) let_idups_finish(everyone);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm made = MPI_COMM_NULL;
  check(PMPI_Comm_group(MPI_COMM_WORLD, &group));
  const int code = PMPI_Comm_create(everyone, group, &made);
  PMPI_Group_free(&group);
  check(code);
  return made;
}

// Newer MPICHs report such messages to the program's error handler, which would end the job.
void free_private_world(MPI_Comm& comm) noexcept {
  struct Owner {
    MPI_Comm comm;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  };
  std::array owners = {Owner{MPI_COMM_WORLD}, Owner{MPI_COMM_SELF}};
  for (Owner& owner : std::span(owners).first(kReportsStrayMessages ? owners.size() : 0)) {
    PMPI_Comm_get_errhandler(owner.comm, &owner.handler);
    PMPI_Comm_set_errhandler(owner.comm, MPI_ERRORS_RETURN);
  }
  PMPI_Comm_free(&comm);
  for (Owner& owner : owners) {
    if (owner.handler == MPI_ERRHANDLER_NULL) continue;
    PMPI_Comm_set_errhandler(owner.comm, owner.handler);
    PMPI_Errhandler_free(&owner.handler);
  }
}

}  // namespace icc::mpi
