#include "icc/backend/call_storage.h"

#include "icc/mpi/host_failure.h"
#include "icc/ops/copy.h"

namespace icc::core {

const HostType& CallStorage::resolve(MPI_Datatype type, bool needs_hold) {
  if (latest_ != nullptr && latest_->handle == type) return *latest_;
  TypeStorage* const storage = spare_storage();
  latest_ = &unnamed_datatype(type, storage);
  if (storage != nullptr && storage->holds(*latest_)) ++types_in_use_;
  // MPI has no call that adds a reference, but a type that is made from another has one.
  if (needs_hold)
    mpi::check(PMPI_Type_contiguous(0, type, &holders_.emplace_back(MPI_DATATYPE_NULL)));
  return *latest_;
}

const std::byte* CallStorage::copy_input(Memory input, std::span<const Range> input_blocks) {
  original_ = input;
  original_blocks_.assign(input_blocks.begin(), input_blocks.end());
  blocks.clear();
  for (const Range block : original_blocks_)
    blocks.push_back({blocks.empty() ? 0 : blocks.back().end(), block.length});
  copy_.resize(blocks.back().end());
  refresh_copy();
  return copy_.data();
}

void CallStorage::refresh_copy() {
  if (copy_.empty()) return;
  std::byte* to = copy_.data();
  for (const Range block : original_blocks_) {
    if (block.length == 0) continue;
    if (original_.packer != nullptr) {
      original_.packer->pack(original_.base, block.offset, block.length, to);
    } else {
      copy_bytes(to, displaced(original_.base, block.offset), block.length);
    }
    to += block.length;
  }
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
