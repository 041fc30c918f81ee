// Checks each collective's arguments and turns them into a Call. Nothing here touches a buffer, or
// inspects an argument that MPI ignores on this rank.
#pragma once

#include <cstdint>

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

// Each function returns what must be moved before or after the call, which is mostly nothing.
class CallBuilder {
 public:
  CallBuilder(Communicator& comm, Call& call) : comm_(comm), call_(call) {}

  const Communicator& comm() const { return comm_; }

  OwnBlockMove bcast(Vector buffer, long root);

  OwnBlockMove reduce(void* send, Vector recv, iCC_g_Op op, long root);
  OwnBlockMove allreduce(void* send, Vector recv, iCC_g_Op op);  // Also describes a scan.
  OwnBlockMove exscan(void* send, Vector recv, iCC_g_Op op);
  OwnBlockMove reduce_scatter_block(void* send, Vector recv, iCC_g_Op op);
  OwnBlockMove reduce_scatter(void* send, void* recv, const long* counts, iCC_g_Datatype type,
                              iCC_g_Op op);

  // `Blocks` is Vector, or UnevenBlocks for the v form.
  template <typename Blocks>
  OwnBlockMove gather(Vector send, Blocks recv, long root);
  template <typename Blocks>
  OwnBlockMove allgather(Vector send, Blocks recv);
  template <typename Blocks>
  OwnBlockMove scatter(Blocks send, Vector recv, long root);

  OwnBlockMove alltoall(Vector send, Vector recv);
  OwnBlockMove alltoallv(UnevenBlocks send, UnevenBlocks recv);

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
