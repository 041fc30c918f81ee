// Checks MPI's arguments and turns them into a Call. It never inspects one that MPI ignores.
#pragma once

#include <mpi.h>

#include <cstdint>

#include "icc/backend/aliasing.h"
#include "icc/backend/call_storage.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/operator.h"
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
  Arguments(Communicator& comm, CallStorage& storage, Call& call)
      : comm_(comm), storage_(storage), call_(call), shape_(call.shape) {}

  void bcast(Elements buffer, int root) {
    set_root(root);
    shape_.bytes = take(Side::output, buffer).own.length;
  }

  void reduce(const void* send, Elements receive, const HostOperator& op, int root) {
    reduction(send, receive, op, set_root(root));
  }

  // An allreduce or a scan.
  void reduction(const void* send, Elements receive, const HostOperator& op,
                 bool gets_result = true) {
    set_operator(op);
    const Elements input{send, receive.count, receive.type};
    if (!gets_result) {
      shape_.bytes = take(Side::input, input).own.length;
      return;
    }
    const BufferView output = take(Side::output, receive);
    shape_.bytes = output.own.length;
    shape_.in_place = send == MPI_IN_PLACE;
    if (!shape_.in_place) keep_apart(take(Side::input, input), output);
  }

  // Rank 0 gets no result, but must refuse the mistake that all the others do.
  void exscan(const void* send, Elements receive, const HostOperator& op) {
    reduction(send, receive, op,
              comm_.rank() > 0 || send == MPI_IN_PLACE || send == receive.address);
  }

  void reduce_scatter_block(const void* send, Elements receive, const HostOperator& op) {
    set_operator(op);
    const BufferView output = take(Side::output, receive);
    shape_.bytes = output.own.length;
    shape_.in_place = send == MPI_IN_PLACE;
    if (shape_.in_place) return;
    keep_apart(take_blocks(Side::input, Elements{send, receive.count, receive.type}), output);
  }

  template <typename Count>
  void reduce_scatter(const void* send, void* receive, const Count* counts, MPI_Datatype type,
                      const HostOperator& op) {
    set_operator(op);
    if (counts == nullptr) refuse_null_array();
    const HostType& datatype = use(type);
    shape_.input_blocks = comm_.blocks<Count, Count>(Side::input, counts, nullptr, datatype.size);
    const Range all{0, shape_.input_blocks.back().end()};
    const BufferView output = take(Side::output, Elements{receive, counts[comm_.rank()], type});
    shape_.bytes = output.own.length;
    shape_.in_place = send == MPI_IN_PLACE;
    if (shape_.in_place) {
      call_.output = memory(receive, datatype, all.length > 0);
      return;
    }
    call_.input = memory(send, datatype, all.length > 0);
    keep_apart({send, &datatype, all, shape_.input_blocks[comm_.rank()]}, output);
  }

  // `Blocks` is Elements, or ListedBlocks for the v form.
  template <typename Blocks>
  void gather(Elements send, Blocks receive, int root) {
    if (set_root(root)) return allgather(send, receive);
    shape_.bytes = take(Side::input, send).own.length;
  }

  template <typename Blocks>
  void allgather(Elements send, Blocks receive) {
    const BufferView output = take_blocks(Side::output, receive);
    shape_.bytes = output.own.length;
    shape_.in_place = send.address == MPI_IN_PLACE;
    if (!shape_.in_place) match(take(Side::input, send), output);
  }

  template <typename Blocks>
  void scatter(Blocks send, Elements receive, int root) {
    if (!set_root(root)) {
      shape_.bytes = take(Side::output, receive).own.length;
      return;
    }
    const BufferView input = take_blocks(Side::input, send);
    shape_.bytes = input.own.length;
    shape_.in_place = receive.address == MPI_IN_PLACE;
    if (!shape_.in_place) match(input, take(Side::output, receive));
  }

  template <typename Blocks>
  void alltoall(Blocks send, Blocks receive) {
    const BufferView output = take_blocks(Side::output, receive);
    shape_.bytes = output.own.length;
    shape_.in_place = send.address == MPI_IN_PLACE;
    if (!shape_.in_place) match(take_blocks(Side::input, send), output);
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

  const HostType& use(MPI_Datatype type) {
    if (const HostType* named = find_named(type)) return *named;
    const HostType& unnamed = unnamed_datatype(type);
    if (comm_.engine().is_threaded()) storage_.hold(type);
    return unnamed;
  }

  void keep_apart(const BufferView& input, const BufferView& output) {
    if (may_alias(call_, input, output)) [[unlikely]]
      resolve_aliasing(call_, input, output, storage_);
  }

  void match(const BufferView& input, const BufferView& output) {
    if (input.own.length == output.own.length) [[likely]]
      return keep_apart(input, output);
    if (!has_root(shape_.collective) || comm_.verifies())
      refuse_own_block(input.own.length, output.own.length);
    // Only the root can know, so it still does its part for the others.
    shape_.in_place = true;
    storage_.own_bytes_sent = input.own.length;
    storage_.own_bytes_received = output.own.length;
  }

  static Memory memory(const void* address, const HostType& type, bool has_data) {
    if (address == MPI_IN_PLACE) refuse_buffer("MPI_IN_PLACE is not allowed here; pass an address");
    const Memory found = type.memory_at(address);
    if (has_data && found.base == nullptr && found.packer == nullptr) {
      refuse_buffer("a buffer is null; pass an address");
    }
    return found;
  }

  Memory& buffer(Side side) { return side == Side::input ? call_.input : call_.output; }
  std::span<const Range>& blocks(Side side) {
    return side == Side::input ? shape_.input_blocks : shape_.output_blocks;
  }

  // Each of these sets one side of the call.
  BufferView take(Side side, Elements elements) {
    const HostType& type = use(elements.type);
    const Range bytes{0, bytes_of(elements.count, type.size)};
    buffer(side) = memory(elements.address, type, bytes.length > 0);
    label(side, elements.type);
    return {elements.address, &type, bytes, bytes};
  }

  BufferView take_blocks(Side side, Elements block) {
    BufferView view = take(side, block);
    view.hull.length = bytes_of(comm_.size(), view.own.length);
    view.own.offset = comm_.rank() * view.own.length;
    return view;
  }

  template <typename Count, typename Displacement>
  BufferView take_blocks(Side side, ListedBlocks<Count, Displacement> listed) {
    if (listed.counts == nullptr || listed.displacements == nullptr) refuse_null_array();
    const HostType& type = use(listed.type);
    blocks(side) = comm_.blocks(side, listed.counts, listed.displacements, type.size);
    const Range hull = hull_of(blocks(side));
    buffer(side) = memory(listed.address, type, hull.length > 0);
    label(side, listed.type);
    return {listed.address, &type, hull, blocks(side)[comm_.rank()]};
  }

  template <typename Count, typename Displacement>
  BufferView take_blocks(Side side, TypedBlocks<Count, Displacement> typed) {
    if (typed.counts == nullptr || typed.displacements == nullptr || typed.types == nullptr) {
      refuse_null_array();
    }
    MixedBlocks& mixed = storage_.mixed_blocks[static_cast<int>(side)];
    mixed.clear();
    for (int rank = 0; rank < comm_.size(); ++rank) {
      // Programs often leave the type of an empty block unset.
      MPI_Datatype type = typed.counts[rank] == 0 ? MPI_BYTE : typed.types[rank];
      mixed.add(typed.counts[rank], typed.displacements[rank], use(type));
      label(side, type);
    }
    blocks(side) = mixed.ranges();
    buffer(side) = mixed.memory_at(typed.address);
    if (typed.address == MPI_IN_PLACE)
      refuse_buffer("MPI_IN_PLACE is not allowed here; pass an address");
    return {typed.address, nullptr, hull_of(blocks(side)), blocks(side)[comm_.rank()]};
  }

  Communicator& comm_;
  CallStorage& storage_;
  Call& call_;
  Shape& shape_;
};

}  // namespace icc::core
