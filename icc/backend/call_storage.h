// What the running call of one communicator needs besides its arguments.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "icc/backend/mixed_blocks.h"
#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/mpi/types/datatype.h"

namespace icc::core {

class CallStorage {
 public:
  // For a type that is not named. The result lasts until the call ends, and with a hold so does the
  // handle, even if the program frees it. Throws as host_type_of does.
  const HostType& resolve(MPI_Datatype type, bool needs_hold);

  // Packs the blocks one after another, however far apart they were, and leaves their new places
  // in `blocks`. The copy lasts until the call ends.
  const std::byte* copy_input(Memory input, std::span<const Range> input_blocks);
  void refresh_copy();  // If there is one, for a persistent call's next start.

  void end_call() noexcept {
    own_bytes_sent = own_bytes_received = 0;
    if (latest_ != nullptr || !copy_.empty()) [[unlikely]]
      release();
  }

  std::array<MixedBlocks, 2> mixed_blocks;  // By Side.
  std::vector<Range> blocks;                // For resolve_aliasing.

  // The two sizes of a root's own block. If they differ, that is reported after the call.
  std::int64_t own_bytes_sent = 0;
  std::int64_t own_bytes_received = 0;

 private:
  static constexpr std::size_t kMostStoredTypes = 32;

  TypeStorage* spare_storage();
  void release() noexcept;

  const HostType* latest_ = nullptr;  // The type that this call resolved last.
  std::vector<std::unique_ptr<TypeStorage>> types_;
  std::size_t types_in_use_ = 0;
  std::vector<MPI_Datatype> holders_;
  std::vector<std::byte> copy_;
  Memory original_{};
  std::vector<Range> original_blocks_;
};

}  // namespace icc::core
