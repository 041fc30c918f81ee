// The length of a call that the host keeps, by the rule of known_bytes. It is local, and looks at
// no argument that MPI ignores on this rank.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>

#include "icc/backend/typed_blocks.h"
#include "icc/runtime/buffers.h"
#include "icc/schedule/traits.h"

namespace icc::core {

// Any kind of buffer. It has one count or a list of them, and one type or a list of them.
struct BufferSizes {
  template <bool kForEachRank>
  BufferSizes(Elements<MPI_Datatype, kForEachRank> buffer)
      : has_blocks(kForEachRank), count(buffer.count), type(buffer.type) {}

  template <typename Count, typename Displacement>
  BufferSizes(ListedBlocks<MPI_Datatype, Count, Displacement> buffer) : type(buffer.type) {
    list(buffer.counts);
  }

  template <typename Count, typename Displacement>
  BufferSizes(TypedBlocks<Count, Displacement> buffer) : types(buffer.types) {
    list(buffer.counts);
  }

  template <typename Count>
  BufferSizes(OwnBlock<MPI_Datatype, Count> /*never_read*/) {}

  BufferSizes() = default;

  void list(const int* counts) { int_counts = counts; }
  void list(const MPI_Count* counts) { large_counts = counts; }

  bool has_blocks = true;
  std::int64_t count = -1;
  const int* int_counts = nullptr;
  const MPI_Count* large_counts = nullptr;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const MPI_Datatype* types = nullptr;
};

// The last columns of a row of the table. Each length is none if an argument is plainly wrong.
struct CallSizes {
  std::optional<std::int64_t> length(Collective collective, MPI_Comm comm) const;
  std::optional<std::int64_t> length_from_neighbours(MPI_Comm comm) const;

  BufferSizes send{};
  BufferSizes receive{};
  int root = 0;
};

}  // namespace icc::core
