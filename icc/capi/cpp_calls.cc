// The C++ interface's collectives. Unlike the C ones, they know how long their buffers are.
#include <array>
#include <functional>
#include <string>

#include "icc/capi/forms.h"
#include "icc/cpp/bridge.h"
#include "icc/runtime/collective_table.h"

namespace icc::core {
namespace {

using std::to_string;

static_assert(static_cast<int>(detail::Collective::exscan) == static_cast<int>(Collective::exscan));

// Errors name the C function that does the same.
struct Names {
  const char* blocking;
  const char* nonblocking;
  const char* persistent;
};

#define ICC_NAMES(Name, name, ...) Names{"iCC_g_" #Name, "iCC_g_I" #name, "iCC_g_" #Name "_init"},
// The table's rows are in the order of Collective.
constexpr std::array kNames = {ICC_BARRIER(ICC_NAMES)
                                   ICC_COUNTED_COLLECTIVES(ICC_NAMES, ICC_NAMES)};

Collective collective_of(const detail::Call* call) {
  return static_cast<Collective>(call->collective);
}
const Names& names_of(const detail::Call* call) {
  return kNames[static_cast<int>(call->collective)];
}

void check_one_for_each(const char* what, detail::Numbers numbers, int ranks) {
  if (numbers.size == ranks) return;
  fail(Code::count, "there are " + to_string(numbers.size) + " " + what + " for " +
                        to_string(ranks) + " ranks; pass one for each");
}

// Packed blocks must fill the buffer. Displaced ones must lie inside it.
ListedBlocks<iCC_g_Datatype, long, long> blocks_of(const detail::Call& call, Side side, int ranks) {
  const detail::Buffer buffer = side == Side::input ? call.input : call.output;
  const detail::Layout& layout = call.layouts[static_cast<int>(side)];
  const char* const name = side == Side::input ? "the input" : "the output";
  const bool packed = layout.displacements.size == 0;
  check_one_for_each("counts", layout.counts, ranks);
  if (!packed) check_one_for_each("displacements", layout.displacements, ranks);
  long total = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const long count = bytes_of(layout.counts.data[rank], 1);
    total = bytes_of(total + count, 1);
    if (packed || count == 0) continue;
    const long first = layout.displacements.data[rank];
    if (first >= 0 && first <= buffer.size - count) continue;
    fail(Code::count, "the block of rank " + to_string(rank) + ", " + to_string(count) +
                          " elements at " + to_string(first) + ", lies outside " + name + " of " +
                          to_string(buffer.size) + "; mend the counts or the displacements");
  }
  if (packed && buffer.size != total) refuse_capacity(side, buffer.size, total);
  return listed_blocks(buffer.data, layout.counts.data,
                       packed ? nullptr : layout.displacements.data, call.type);
}

[[gnu::always_inline]] inline void build(const detail::Call& call,
                                         CallBuilder<CArguments> builder) {
  const Collective collective = collective_of(&call);
  const int ranks = builder.comm().size();
  const int rank = builder.comm().rank();
  const auto one = [&](detail::Buffer buffer, long count) {
    return elements(buffer.data, count, call.type, buffer.size);
  };
  const auto each = [&](detail::Buffer buffer, long count) {
    return equal_blocks(buffer.data, count, call.type, buffer.size);
  };
  const auto listed = [&](Side side) {
    return has_root(collective) && rank != call.root ? ListedBlocks<iCC_g_Datatype, long, long>{}
                                                     : blocks_of(call, side, ranks);
  };
  const detail::Buffer in = call.input;
  const detail::Buffer out = call.output;

  switch (collective) {
    using enum Collective;
    case barrier:
      return;
    case bcast:
      return builder.build(bcast, one(out, out.size), one(out, out.size), call.root);
    case reduce:
    case allreduce:
    case scan:
    case exscan:
      return builder.build(collective, one(in, in.size), one(out, in.size), call.root);
    case gather:
    case allgather:
      return builder.build(collective, one(in, in.size), each(out, in.size), call.root);
    case scatter:
    case reduce_scatter_block:
      return builder.build(collective, each(in, out.size), one(out, out.size), call.root);
    case gatherv:
    case allgatherv:
      return builder.build(collective, one(in, in.size), listed(Side::output), call.root);
    case scatterv:
      return builder.build(scatterv, listed(Side::input), one(out, out.size), call.root);
    case reduce_scatter: {
      if (call.layouts[0].displacements.size > 0) {
        fail(Code::argument, "the blocks of a reduce-scatter are packed; pass counts alone");
      }
      const auto blocks = listed(Side::input);
      return builder.build(reduce_scatter, blocks, one(out, blocks.counts[rank]));
    }
    case alltoall:
      if (in.size % ranks != 0)
        refuse_capacity(Side::input, in.size, (in.size / ranks + 1) * ranks);
      return builder.build(alltoall, each(in, in.size / ranks), each(out, in.size / ranks));
    case alltoallv:
      return builder.build(alltoallv, listed(Side::input), listed(Side::output));
  }
}

auto builder_of(const detail::Call* call) {
  return [call](CallBuilder<CArguments> builder) __attribute__((always_inline)) {
    build(*call, builder);
  };
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_detail_run(const icc::detail::Call* call, iCC_g_Comm comm) {
  return run_blocking(names_of(call).blocking, comm, collective_of(call), {call->op, call->type},
                      builder_of(call));
}

long iCC_detail_start(const icc::detail::Call* call, iCC_g_Comm comm, iCC_g_Request* request) {
  return run_with_request(names_of(call).nonblocking, start_request, comm, collective_of(call),
                          {call->op, call->type}, builder_of(call), request);
}

long iCC_detail_prepare(const icc::detail::Call* call, iCC_g_Comm comm, iCC_g_Request* request) {
  return run_with_request(names_of(call).persistent, make_persistent_request, comm,
                          collective_of(call), {call->op, call->type}, builder_of(call), request);
}

long iCC_detail_restart(const icc::detail::Call* call, iCC_g_Request handle) {
  return guarded("iCC_g_Start", [&] {
    Request& request = request_of(handle);
    const Communicator::Describer describe = [&](Call& blank) {
      builder_of(call)(CallBuilder(*request.communicator, blank, CArguments{call->op, call->type}));
    };
    if (request.has_messages && !request.is_active)
      request.messages.move_array(call->output.data, call->output.size);
    request.restart(&describe);
  });
}
