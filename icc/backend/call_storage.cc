#include "icc/backend/call_storage.h"

#include "icc/mpi/host_failure.h"

namespace icc::core {

const HostType& CallStorage::resolve(MPI_Datatype type, bool has_threads) {
  if (latest_ != nullptr && latest_->handle == type) return *latest_;
  TypeStorage* const storage = spare_storage();
  latest_ = &unnamed_datatype(type, storage);
  if (storage != nullptr && storage->holds(*latest_)) ++types_in_use_;
  // MPI has no call that adds a reference, but a type that is made from another has one.
  if (has_threads)
    mpi::check(PMPI_Type_contiguous(0, type, &holders_.emplace_back(MPI_DATATYPE_NULL)));
  return *latest_;
}

TypeStorage* CallStorage::spare_storage() {
  if (types_in_use_ == kMostStoredTypes) return nullptr;
  if (types_in_use_ == types_.size()) types_.push_back(std::make_unique<TypeStorage>());
  return types_[types_in_use_].get();
}

void CallStorage::release() noexcept {
  latest_ = nullptr;
  types_in_use_ = 0;
  copy_ = std::vector<std::byte>();
  // A type's delete callbacks may make a call of their own.
  while (!holders_.empty()) {
    MPI_Datatype holder = holders_.back();
    holders_.pop_back();
    if (holder != MPI_DATATYPE_NULL) PMPI_Type_free(&holder);
  }
}

}  // namespace icc::core
