#include "icc/capi/calls.h"

#include <algorithm>
#include <span>
#include <string>

#include "icc/base/sizes.h"
#include "icc/capi/errors.h"
#include "icc/capi/operators.h"

namespace icc::core {
namespace {

constexpr const char* kSendBuffer = "the send buffer";
constexpr const char* kReceiveBuffer = "the receive buffer";

bool is_in_place(const void* address) { return address == iCC_g_IN_PLACE; }

std::int64_t length_of(Vector vector) { return bytes_of(vector.count, size_of(vector.type)); }

[[noreturn, gnu::cold]] void refuse_in_place(const char* buffer) {
  fail(Code::argument,
       std::string(buffer) + " cannot be iCC_g_IN_PLACE on this rank; pass an address");
}

[[noreturn, gnu::cold]] void refuse_overlap() {
  fail(Code::argument,
       "the send and receive buffers overlap; separate them, or use iCC_g_IN_PLACE");
}

}  // namespace

// The bytes of a buffer that a call may touch.
struct CallBuilder::Area {
  void* address;
  Range range;

  void* checked(const char* buffer) const {
    if (is_in_place(address)) refuse_in_place(buffer);
    if (address == nullptr && range.length > 0) fail_null(buffer);
    return address;
  }

  std::byte* begin() const { return static_cast<std::byte*>(address) + range.offset; }

  bool overlaps(Area other) const {
    if (range.length == 0 || other.range.length == 0) return false;
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(address) + range.offset;
    const std::uintptr_t other_start =
        reinterpret_cast<std::uintptr_t>(other.address) + other.range.offset;
    return start < other_start + other.range.length && other_start < start + range.length;
  }
};

// A buffer with a block for each rank.
struct CallBuilder::BlockBuffer {
  Area all;  // From the first byte of any block to the last.
  Area own;
};

bool CallBuilder::set_root(long root) {
  call_.shape.root = comm_.checked_root(root);
  return root == comm_.rank();
}

void CallBuilder::label(Side side, iCC_g_Datatype type) {
  if (Labels* labels = comm_.labels()) [[unlikely]] {
    labels->types[static_cast<int>(side)] = {&datatype_of(type).signature};
  }
}

void CallBuilder::set_operator(iCC_g_Op op, iCC_g_Datatype type) {
  call_.reduction = reduction_of(op, type);
  if (Labels* labels = comm_.labels()) [[unlikely]] {
    labels->operation = label_of(op);
    label(Side::input, type);
  }
}

std::int64_t CallBuilder::set_reduction(iCC_g_Op op, Vector vector) {
  set_operator(op, vector.type);
  return call_.shape.bytes = length_of(vector);
}

void CallBuilder::set_input_only(Area send) { call_.input = send.checked(kSendBuffer); }

void CallBuilder::set_in_place(Area recv) {
  call_.shape.in_place = true;
  call_.output = recv.checked(kReceiveBuffer);
}

// For calls whose in-place form reads from the receive buffer what it would from the send buffer.
void CallBuilder::set_buffers(Area send, Area recv) {
  if (is_in_place(send.address) || (send.address == recv.address && recv.range.length > 0)) {
    set_in_place({recv.address, send.range});
    return;
  }
  call_.input = send.checked(kSendBuffer);
  call_.output = recv.checked(kReceiveBuffer);
  if (send.overlaps(recv)) refuse_overlap();
}

CallBuilder::BlockBuffer CallBuilder::lay_out(Side side, Vector blocks) {
  label(side, blocks.type);
  const std::int64_t block = length_of(blocks);
  const std::int64_t total = bytes_of(comm_.size(), block);
  return {{blocks.address, {0, total}}, {blocks.address, {block * comm_.rank(), block}}};
}

CallBuilder::BlockBuffer CallBuilder::lay_out(Side side, UnevenBlocks blocks) {
  label(side, blocks.type);
  const std::span<const Range> ranges =
      comm_.blocks(side, blocks.counts, blocks.displacements, size_of(blocks.type));
  (side == Side::input ? call_.shape.input_blocks : call_.shape.output_blocks) = ranges;
  return {{blocks.address, hull_of(ranges)}, {blocks.address, ranges[comm_.rank()]}};
}

OwnBlockMove CallBuilder::bcast(Vector buffer, long root) {
  set_root(root);
  call_.shape.bytes = length_of(buffer);
  label(Side::output, buffer.type);
  call_.output = Area{buffer.address, {0, call_.shape.bytes}}.checked("the buffer");
  return {};
}

OwnBlockMove CallBuilder::reduce(void* send, Vector recv, iCC_g_Op op, long root) {
  if (set_root(root)) {
    allreduce(send, recv, op);
  } else {
    set_input_only({send, {0, set_reduction(op, recv)}});
  }
  return {};
}

OwnBlockMove CallBuilder::allreduce(void* send, Vector recv, iCC_g_Op op) {
  const Range vector = {0, set_reduction(op, recv)};
  set_buffers({send, vector}, {recv.address, vector});
  return {};
}

OwnBlockMove CallBuilder::exscan(void* send, Vector recv, iCC_g_Op op) {
  if (comm_.rank() > 0 || is_in_place(send)) {
    allreduce(send, recv, op);
  } else {
    set_input_only({send, {0, set_reduction(op, recv)}});
  }
  return {};
}

OwnBlockMove CallBuilder::reduce_scatter_block(void* send, Vector recv, iCC_g_Op op) {
  const std::int64_t block = set_reduction(op, recv);
  set_buffers({send, {0, bytes_of(comm_.size(), block)}}, {recv.address, {0, block}});
  return {};
}

OwnBlockMove CallBuilder::reduce_scatter(void* send, void* recv, const long* counts,
                                         iCC_g_Datatype type, iCC_g_Op op) {
  set_operator(op, type);
  const BlockBuffer blocks = lay_out(Side::input, UnevenBlocks{send, counts, nullptr, type});
  set_buffers(blocks.all, {recv, {0, blocks.own.range.length}});
  return {};
}

template <typename Blocks>
OwnBlockMove CallBuilder::gather(Vector send, Blocks recv, long root) {
  if (set_root(root)) return allgather(send, recv);
  if (is_in_place(send.address)) refuse_in_place(kSendBuffer);
  call_.shape.bytes = length_of(send);
  label(Side::input, send.type);
  set_input_only({send.address, {0, call_.shape.bytes}});
  return {};
}

template <typename Blocks>
OwnBlockMove CallBuilder::allgather(Vector send, Blocks recv) {
  const BlockBuffer blocks = lay_out(Side::output, recv);
  const std::int64_t bytes = call_.shape.bytes = blocks.own.range.length;
  if (is_in_place(send.address)) {
    set_in_place(blocks.all);
    return {};
  }
  check_own_block(length_of(send), bytes);
  label(Side::input, send.type);
  const Area source = {send.address, {0, bytes}};
  source.checked(kSendBuffer);
  call_.output = blocks.all.checked(kReceiveBuffer);
  if (source.overlaps(blocks.all)) {
    call_.shape.in_place = true;
    return {blocks.own.begin(), send.address, bytes};
  }
  call_.input = send.address;
  return {};
}

template <typename Blocks>
OwnBlockMove CallBuilder::scatter(Blocks send, Vector recv, long root) {
  if (!set_root(root)) {
    if (is_in_place(recv.address)) refuse_in_place(kReceiveBuffer);
    call_.shape.bytes = length_of(recv);
    label(Side::output, recv.type);
    call_.output = Area{recv.address, {0, call_.shape.bytes}}.checked(kReceiveBuffer);
    return {};
  }
  const BlockBuffer blocks = lay_out(Side::input, send);
  const std::int64_t bytes = call_.shape.bytes = blocks.own.range.length;
  set_input_only(blocks.all);
  if (is_in_place(recv.address)) {
    call_.shape.in_place = true;
    return {};
  }
  check_own_block(bytes, length_of(recv));
  label(Side::output, recv.type);
  const Area target = {recv.address, {0, bytes}};
  target.checked(kReceiveBuffer);
  if (target.overlaps(blocks.all)) {
    call_.shape.in_place = true;
    return {recv.address, blocks.own.begin(), bytes};
  }
  call_.output = recv.address;
  return {};
}

template OwnBlockMove CallBuilder::gather(Vector, Vector, long);
template OwnBlockMove CallBuilder::gather(Vector, UnevenBlocks, long);
template OwnBlockMove CallBuilder::allgather(Vector, Vector);
template OwnBlockMove CallBuilder::allgather(Vector, UnevenBlocks);
template OwnBlockMove CallBuilder::scatter(Vector, Vector, long);
template OwnBlockMove CallBuilder::scatter(UnevenBlocks, Vector, long);

OwnBlockMove CallBuilder::alltoall(Vector send, Vector recv) {
  const BlockBuffer blocks = lay_out(Side::output, recv);
  call_.shape.bytes = blocks.own.range.length;
  if (!is_in_place(send.address)) {
    check_own_block(length_of(send), call_.shape.bytes);
    label(Side::input, send.type);
  }
  set_buffers({send.address, blocks.all.range}, blocks.all);
  return {};
}

OwnBlockMove CallBuilder::alltoallv(UnevenBlocks send, UnevenBlocks recv) {
  Shape& shape = call_.shape;
  const BlockBuffer received = lay_out(Side::output, recv);
  if (is_in_place(send.address)) {
    set_in_place(received.all);
    return {};
  }
  const BlockBuffer sent = lay_out(Side::input, send);
  check_own_block(sent.own.range.length, received.own.range.length);
  if (send.address == recv.address && std::ranges::equal(shape.input_blocks, shape.output_blocks)) {
    shape.input_blocks = {};
    set_in_place(received.all);
    return {};
  }
  call_.input = sent.all.checked(kSendBuffer);
  call_.output = received.all.checked(kReceiveBuffer);
  if (!sent.all.overlaps(received.all)) return {};
  // The two may still interleave.
  for (const Range input : shape.input_blocks) {
    for (const Range output : shape.output_blocks) {
      if (Area{send.address, input}.overlaps({recv.address, output})) refuse_overlap();
    }
  }
  return {};
}

}  // namespace icc::core
