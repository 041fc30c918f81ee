// Checks a collective's arguments and turns them into a Call, for every interface. It touches no
// buffer, and inspects no argument that MPI ignores on this rank.
#pragma once

#include <cstdint>
#include <utility>

#include "icc/base/sizes.h"
#include "icc/runtime/buffers.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

[[noreturn, gnu::cold]] void refuse_null_buffer(Side side);
[[noreturn, gnu::cold]] void refuse_in_place(Side side, Code code, const char* constant);
[[noreturn, gnu::cold]] void refuse_capacity(Side side, std::int64_t capacity, std::int64_t needed);

// `Interface` has what differs between the C interface and MPI:
//
// - is_in_place(address), with kInPlace, its constant's name, and kMisplaced, the Code for misuse;
// - resolve(handle), which gives a Type with a `size` and memory_at(address);
// - signature(handle), for ICC_VERIFY;
// - set_operator(call, labels), where `labels` may be null;
// - check_arrays(counts, has_displacements);
// - reconcile(call, input, output), for buffers that overlap or whose own blocks differ.
template <typename Interface>
class CallBuilder {
 public:
  using View = BufferView<typename Interface::Type>;

  CallBuilder(Communicator& comm, Call& call, Interface interface)
      : comm_(comm), call_(call), interface_(interface) {}

  const Communicator& comm() const { return comm_; }

  void build(Collective /*barrier*/) {}

  template <typename Send, typename Receive>
  [[gnu::always_inline]] void build(Collective collective, Send send, Receive receive,
                                    std::int64_t root = 0) {
    const Flow flow = traits_of(collective).flow;
    if (has_root(collective)) call_.shape.root = comm_.checked_root(root);
    if (reduces(collective)) interface_.set_operator(call_, comm_.labels());
    const bool is_root = root == comm_.rank();
    const bool sends = flow != Flow::from_root || (is_root && collective != Collective::bcast);
    // Rank 0 of an exscan gets no result, but must see the buffers' mistake that the others do.
    const bool receives = collective == Collective::exscan
                              ? comm_.rank() > 0 || Interface::is_in_place(send.address) ||
                                    send.address == receive.address
                              : flow != Flow::to_root || is_root;
    const bool in_place =
        sends && receives &&
        Interface::is_in_place(flow == Flow::from_root ? receive.address : send.address);
    const bool has_input = sends && (!in_place || flow == Flow::from_root);
    const bool has_output = receives && (!in_place || flow != Flow::from_root);

    call_.shape.in_place = in_place;
    const View output = has_output ? take(Side::output, receive) : View{};
    const bool reduces_blocks_in_place =
        in_place && family_of(collective) == Collective::reduce_scatter;
    if (reduces_blocks_in_place) send.address = receive.address;
    const View input = has_input || reduces_blocks_in_place ? take(Side::input, send) : View{};
    // The buffer holds all the blocks, which may have gaps where the result alone has none.
    if (reduces_blocks_in_place) call_.output = std::exchange(call_.input, {});
    call_.shape.bytes = has_output && !(has_input && flow == Flow::from_root) ? output.own.length
                                                                              : input.own.length;
    if (has_input && has_output) interface_.reconcile(call_, input, output);
  }

  template <typename Handle>
  void label(Side side, Handle type) {
    if (Labels* const labels = comm_.labels()) [[unlikely]]
      labels->add(side, Interface::signature(type));
  }

 private:
  template <typename Buffer>
  [[gnu::always_inline]] View take(Side side, Buffer buffer) {
    if (Interface::is_in_place(buffer.address))
      refuse_in_place(side, Interface::kMisplaced, Interface::kInPlace);
    return lay_out(side, buffer);
  }

  template <typename Handle>
  [[gnu::always_inline]] View finish(Side side, Handle type, const View& view) {
    const Memory memory = call_.buffer(side) = view.type->memory_at(view.address, view.hull);
    if (view.hull.length > 0 && memory.base == nullptr && memory.packer == nullptr)
      refuse_null_buffer(side);
    label(side, type);
    return view;
  }

  template <typename Handle, bool kForEachRank>
  [[gnu::always_inline]] View lay_out(Side side, Elements<Handle, kForEachRank> buffer) {
    if (buffer.capacity != kUnknownCapacity) {
      const std::int64_t needed = bytes_of(buffer.count, kForEachRank ? comm_.size() : 1);
      if (buffer.capacity != needed) refuse_capacity(side, buffer.capacity, needed);
    }
    const auto& type = interface_.resolve(buffer.type);
    const std::int64_t block = bytes_of(buffer.count, type.size);
    const Range hull{0, kForEachRank ? bytes_of(comm_.size(), block) : block};
    const Range own{kForEachRank ? comm_.rank() * block : 0, block};
    return finish(side, buffer.type, {buffer.address, &type, hull, own});
  }

  template <typename Handle, typename Count, typename Displacement>
  View lay_out(Side side, ListedBlocks<Handle, Count, Displacement> buffer) {
    Interface::check_arrays(buffer.counts,
                            buffer.displacements != nullptr || !buffer.expects_displacements);
    const auto& type = interface_.resolve(buffer.type);
    const auto blocks = call_.blocks(side) =
        comm_.blocks(side, buffer.counts, buffer.displacements, type.size);
    return finish(side, buffer.type,
                  {buffer.address, &type, hull_of(blocks), blocks[comm_.rank()]});
  }

  template <typename Handle, typename Count>
  View lay_out(Side side, OwnBlock<Handle, Count> buffer) {
    Interface::check_arrays(buffer.counts, true);
    return lay_out(side, elements(buffer.address, buffer.counts[comm_.rank()], buffer.type));
  }

  template <typename Other>
  View lay_out(Side side, Other buffer) {
    return interface_.lay_out(*this, call_, side, buffer);
  }

  Communicator& comm_;
  Call& call_;
  Interface interface_;
};

}  // namespace icc::core
