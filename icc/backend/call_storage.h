// What the running call of one communicator needs besides its arguments.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <vector>

#include "icc/backend/mixed_blocks.h"
#include "icc/base/range.h"

namespace icc::core {

class CallStorage {
 public:
  // Keeps a derived type and its handle alive until the call ends, whichever thread frees it.
  void hold(MPI_Datatype type);

  // Lasts until the call ends.
  std::byte* allocate_copy(std::int64_t bytes) {
    copy_.resize(bytes);
    return copy_.data();
  }

  void end_call() noexcept {
    own_bytes_sent = own_bytes_received = 0;
    if (!held_.empty() || !copy_.empty()) [[unlikely]]
      release();
  }

  std::array<MixedBlocks, 2> mixed_blocks;  // By Side.
  std::vector<Range> blocks;                // For resolve_aliasing.

  // The two sizes of a root's own block. If they differ, that is reported after the call.
  std::int64_t own_bytes_sent = 0;
  std::int64_t own_bytes_received = 0;

 private:
  struct Hold {
    MPI_Datatype type;
    MPI_Datatype holder;
  };

  void release() noexcept;

  std::vector<Hold> held_;
  std::vector<std::byte> copy_;
};

}  // namespace icc::core
