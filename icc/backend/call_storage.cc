#include "icc/backend/call_storage.h"

#include "icc/mpi/host_failure.h"

namespace icc::core {

// MPI has no call that adds a reference, but a type that is made from another has one.
void CallStorage::hold(MPI_Datatype type) {
  if (!held_.empty() && held_.back().type == type) return;
  Hold& hold = held_.emplace_back(Hold{type, MPI_DATATYPE_NULL});
  mpi::check(PMPI_Type_contiguous(0, type, &hold.holder));
}

void CallStorage::release() noexcept {
  copy_ = std::vector<std::byte>();
  // A type's delete callbacks may make a call of their own.
  while (!held_.empty()) {
    MPI_Datatype holder = held_.back().holder;
    held_.pop_back();
    if (holder != MPI_DATATYPE_NULL) PMPI_Type_free(&holder);
  }
}

}  // namespace icc::core
