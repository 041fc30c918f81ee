// Checks each collective's arguments and turns them into a Call. Nothing here touches a buffer, or
// inspects an argument that MPI ignores on this rank.
#pragma once

#include <cstdint>
#include <cstring>

#include "iCC_group.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

// `count` elements; in a buffer with a block for each rank, the length of one block.
struct Vector {
  void* address;
  long count;
  iCC_g_Datatype type;
};

// A block for each rank, of any lengths. Without displacements they are packed in rank order.
struct UnevenBlocks {
  void* address;
  const long* counts;
  const long* displacements;
  iCC_g_Datatype type;
};

// Old programs gather from, and scatter to, somewhere inside the buffer of all blocks. Such a call
// runs in place, and this moves the caller's own block: before a gather, or after a scatter.
struct OwnBlockMove {
  void* to = nullptr;
  const void* from = nullptr;
  std::int64_t bytes = 0;

  void operator()() const {
    if (to != from) std::memmove(to, from, bytes);
  }
};

class CallBuilder {
 public:
  CallBuilder(Communicator& comm, Call& call) : comm_(comm), call_(call) {}

  void bcast(Vector buffer, long root);

  void reduce(void* send, Vector recv, iCC_g_Op op, long root);
  void allreduce(void* send, Vector recv, iCC_g_Op op);  // Also describes a scan.
  void exscan(void* send, Vector recv, iCC_g_Op op);
  void reduce_scatter_block(void* send, Vector recv, iCC_g_Op op);
  void reduce_scatter(void* send, void* recv, const long* counts, iCC_g_Datatype type, iCC_g_Op op);

  // `Blocks` is Vector, or UnevenBlocks for the v form.
  template <typename Blocks>
  [[nodiscard]] OwnBlockMove gather(Vector send, Blocks recv, long root);
  template <typename Blocks>
  [[nodiscard]] OwnBlockMove allgather(Vector send, Blocks recv);
  template <typename Blocks>
  [[nodiscard]] OwnBlockMove scatter(Blocks send, Vector recv, long root);

  void alltoall(Vector send, Vector recv);
  void alltoallv(UnevenBlocks send, UnevenBlocks recv);

 private:
  struct Area;
  struct BlockBuffer;
  using Side = Communicator::Side;

  bool set_root(long root);                                // Whether the caller is the root.
  std::int64_t set_reduction(iCC_g_Op op, Vector vector);  // Also sets and returns its bytes.
  void set_operator(iCC_g_Op op, iCC_g_Datatype type);
  void label(Side side, iCC_g_Datatype type);
  void set_buffers(Area send, Area recv);
  void set_input_only(Area send);
  void set_in_place(Area recv);
  BlockBuffer lay_out(Side side, Vector blocks);
  BlockBuffer lay_out(Side side, UnevenBlocks blocks);

  Communicator& comm_;
  Call& call_;
};

}  // namespace icc::core
