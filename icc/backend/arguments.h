// Checks MPI's arguments and turns them into a Call. It never inspects one that MPI ignores.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>

#include "icc/backend/mixed_blocks.h"
#include "icc/backend/types/datatype.h"
#include "icc/backend/types/operator.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

// `count` elements; in a buffer with a block for each rank, one block.
struct Elements {
  const void* address;
  std::int64_t count;
  MPI_Datatype type;
};

template <typename Count, typename Displacement>
struct ListedBlocks {
  const void* address;
  const Count* counts;
  const Displacement* displacements;
  MPI_Datatype type;
};

template <typename Count, typename Displacement>
struct TypedBlocks {
  const void* address;
  const Count* counts;
  const Displacement* displacements;
  const MPI_Datatype* types;
};

[[noreturn]] void refuse_buffer(const char* problem);
[[noreturn]] void refuse_null_array();

class Arguments {
 public:
  Arguments(Communicator& comm, Call& call) : comm_(comm), call_(call), shape_(call.shape) {}

  void bcast(Elements buffer, int root) {
    set_root(root);
    shape_.bytes = take(Side::output, buffer);
  }

  void reduce(const void* send, Elements receive, const HostOperator& op, int root) {
    reduction(send, receive, op, set_root(root));
  }

  // An allreduce, a scan or a reduce_scatter_block.
  void reduction(const void* send, Elements receive, const HostOperator& op,
                 bool gets_result = true) {
    set_operator(op);
    if (gets_result) shape_.bytes = take(Side::output, receive);
    if (gets_result && reads_in_place(send, receive.address)) return;
    shape_.bytes = take(Side::input, Elements{send, receive.count, receive.type});
  }

  void exscan(const void* send, Elements receive, const HostOperator& op) {
    reduction(send, receive, op, comm_.rank() > 0 || send == MPI_IN_PLACE);
  }

  template <typename Count>
  void reduce_scatter(const void* send, void* receive, const Count* counts, MPI_Datatype type,
                      const HostOperator& op) {
    set_operator(op);
    if (counts == nullptr) refuse_null_array();
    const Datatype& datatype = datatype_of(type);
    shape_.input_blocks = comm_.blocks<Count, Count>(Side::input, counts, nullptr, datatype.size);
    const bool has_data = shape_.input_blocks.back().end() > 0;
    shape_.bytes = take(Side::output, Elements{receive, counts[comm_.rank()], type});
    if (reads_in_place(send, receive)) {
      call_.output = memory(receive, datatype, has_data);
    } else {
      call_.input = memory(send, datatype, has_data);
    }
  }

  // `Blocks` is Elements, or ListedBlocks for the v form.
  template <typename Blocks>
  void gather(Elements send, Blocks receive, int root) {
    if (set_root(root)) return allgather(send, receive);
    shape_.bytes = take(Side::input, send);
  }

  template <typename Blocks>
  void allgather(Elements send, Blocks receive) {
    shape_.bytes = take(Side::output, receive);
    shape_.in_place = send.address == MPI_IN_PLACE;
    if (!shape_.in_place) check_own_block(take(Side::input, send), shape_.bytes);
  }

  template <typename Blocks>
  void scatter(Blocks send, Elements receive, int root) {
    if (!set_root(root)) {
      shape_.bytes = take(Side::output, receive);
      return;
    }
    shape_.bytes = take(Side::input, send);
    shape_.in_place = receive.address == MPI_IN_PLACE;
    if (!shape_.in_place) check_own_block(shape_.bytes, take(Side::output, receive));
  }

  template <typename Blocks>
  void alltoall(Blocks send, Blocks receive) {
    shape_.bytes = take(Side::output, receive);
    shape_.in_place = send.address == MPI_IN_PLACE;
    if (!shape_.in_place) check_own_block(take(Side::input, send), shape_.bytes);
  }

 private:
  using Side = Communicator::Side;

  // Returns whether this rank is the root.
  bool set_root(int root) {
    shape_.root = comm_.checked_root(root);
    return root == comm_.rank();
  }

  void set_operator(const HostOperator& op) {
    call_.reduction = op.reduction();
    if (comm_.labels() != nullptr) [[unlikely]]
      label_operator(*comm_.labels(), op);
  }

  void label(Side side, MPI_Datatype type) {
    if (comm_.labels() != nullptr) [[unlikely]]
      label_type(*comm_.labels(), side, type);
  }

  static void label_operator(Labels& labels, const HostOperator& op);
  static void label_type(Labels& labels, Side side, MPI_Datatype type);

  bool reads_in_place(const void* send, const void* receive) {
    const bool aliased = send == receive && send != MPI_BOTTOM && shape_.bytes > 0;
#ifdef MPICH_VERSION  // Other hosts let some such calls pass, so their users' programs make them.
    if (aliased) refuse_buffer("the send and receive buffers are the same; use MPI_IN_PLACE");
#endif
    return shape_.in_place = send == MPI_IN_PLACE || aliased;
  }

  static Memory memory(const void* address, const Datatype& type, bool has_data) {
    if (address == MPI_IN_PLACE) refuse_buffer("MPI_IN_PLACE is not allowed here; pass an address");
    const Memory found = type.memory_at(address);
    if (has_data && found.base == nullptr && found.layout == nullptr) {
      refuse_buffer("a buffer is null; pass an address");
    }
    return found;
  }

  Memory& buffer(Side side) { return side == Side::input ? call_.input : call_.output; }
  std::span<const Range>& blocks(Side side) {
    return side == Side::input ? shape_.input_blocks : shape_.output_blocks;
  }

  // Each of these sets one side of the call, and returns the bytes of this rank's own block.
  std::int64_t take(Side side, Elements elements) {
    const Datatype& type = datatype_of(elements.type);
    const std::int64_t bytes = bytes_of(elements.count, type.size);
    buffer(side) = memory(elements.address, type, bytes > 0);
    label(side, elements.type);
    return bytes;
  }

  template <typename Count, typename Displacement>
  std::int64_t take(Side side, ListedBlocks<Count, Displacement> listed) {
    if (listed.counts == nullptr || listed.displacements == nullptr) refuse_null_array();
    const Datatype& type = datatype_of(listed.type);
    blocks(side) = comm_.blocks(side, listed.counts, listed.displacements, type.size);
    const bool has_data = std::ranges::any_of(blocks(side), &Range::length);
    buffer(side) = memory(listed.address, type, has_data);
    label(side, listed.type);
    return blocks(side)[comm_.rank()].length;
  }

  template <typename Count, typename Displacement>
  std::int64_t take(Side side, TypedBlocks<Count, Displacement> typed) {
    if (typed.counts == nullptr || typed.displacements == nullptr || typed.types == nullptr) {
      refuse_null_array();
    }
    MixedBlocks& mixed = mixed_blocks(side);
    mixed.clear();
    for (int rank = 0; rank < comm_.size(); ++rank) {
      mixed.add(typed.counts[rank], typed.displacements[rank], typed.types[rank]);
      // The type of an empty block may be anything.
      label(side, typed.counts[rank] == 0 ? MPI_BYTE : typed.types[rank]);
    }
    blocks(side) = mixed.ranges();
    buffer(side) = mixed.memory_at(typed.address);
    if (typed.address == MPI_IN_PLACE)
      refuse_buffer("MPI_IN_PLACE is not allowed here; pass an address");
    return blocks(side)[comm_.rank()].length;
  }

  static MixedBlocks& mixed_blocks(Side side);  // This thread's.

  Communicator& comm_;
  Call& call_;
  Shape& shape_;
};

}  // namespace icc::core
