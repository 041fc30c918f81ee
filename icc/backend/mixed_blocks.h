// One side of an alltoallw, where each block has its own datatype.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/mpi/types/datatype.h"

namespace icc::core {

// As a Packer, it packs to the blocks one after another.
class MixedBlocks : public Packer {
 public:
  void clear();
  void add(std::int64_t count, std::int64_t displacement, const HostType& type);

  // Once all blocks are added.
  std::span<const Range> ranges() const { return all_packed_ ? in_memory_ : packed_; }
  Memory memory_at(const void* address) const { return {address, all_packed_ ? nullptr : this}; }

  bool operator==(const MixedBlocks& other) const;  // Whether they lie alike.

  void pack(const std::byte* base, std::int64_t offset, std::int64_t length,
            std::byte* packed) const override;
  void unpack(std::byte* base, std::int64_t offset, std::int64_t length,
              const std::byte* packed) const override;
  Runs first_runs(std::int64_t offset, std::int64_t length) const override;

 private:
  struct Block {
    const HostType* type;
    std::int64_t displacement;

    bool operator==(const Block& other) const {
      return type->handle == other.type->handle && displacement == other.displacement;
    }
  };

  template <typename Visit>
  void for_each_part(Range range, Visit visit) const;

  std::vector<Block> blocks_;
  std::vector<Range> packed_;
  std::vector<Range> in_memory_;
  bool all_packed_ = true;
};

}  // namespace icc::core
