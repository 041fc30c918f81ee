// The C++ interface's collectives. Unlike the C ones, they know how long their buffers are.
#include <array>
#include <functional>
#include <string>

#include "icc/capi/forms.h"
#include "icc/cpp/bridge.h"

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

#define ICC_NAMES(Name, name) \
  Names { "iCC_g_" #Name, "iCC_g_I" #name, "iCC_g_" #Name "_init" }
constexpr std::array<Names, kCollectiveNames.size()> kNames = {
    ICC_NAMES(Barrier, barrier),
    ICC_NAMES(Bcast, bcast),
    ICC_NAMES(Reduce, reduce),
    ICC_NAMES(Allreduce, allreduce),
    ICC_NAMES(Gather, gather),
    ICC_NAMES(Gatherv, gatherv),
    ICC_NAMES(Scatter, scatter),
    ICC_NAMES(Scatterv, scatterv),
    ICC_NAMES(Allgather, allgather),
    ICC_NAMES(Allgatherv, allgatherv),
    ICC_NAMES(Reduce_scatter_block, reduce_scatter_block),
    ICC_NAMES(Reduce_scatter, reduce_scatter),
    ICC_NAMES(Alltoall, alltoall),
    ICC_NAMES(Alltoallv, alltoallv),
    ICC_NAMES(Scan, scan),
    ICC_NAMES(Exscan, exscan),
};

Collective collective_of(const detail::Call* call) {
  return static_cast<Collective>(call->collective);
}
const Names& names_of(const detail::Call* call) {
  return kNames[static_cast<int>(call->collective)];
}

[[noreturn, gnu::cold]] void refuse_length(const char* buffer, long length, long wanted) {
  fail(Code::unequal_counts, std::string(buffer) + " has " + to_string(length) +
                                 " elements where this call needs " + to_string(wanted) +
                                 "; resize it, or pass a span of it");
}

void check_length(const char* buffer, long length, long wanted) {
  if (length != wanted) refuse_length(buffer, length, wanted);
}

void check_one_for_each(const char* what, detail::Numbers numbers, int ranks) {
  if (numbers.size == ranks) return;
  fail(Code::count, "there are " + to_string(numbers.size) + " " + what + " for " +
                        to_string(ranks) + " ranks; pass one for each");
}

// Packed blocks must fill the buffer. Displaced ones must lie inside it.
UnevenBlocks blocks_of(const char* name, detail::Buffer buffer, const detail::Layout& layout,
                       iCC_g_Datatype type, int ranks) {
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
  if (packed) check_length(name, buffer.size, total);
  return {const_cast<void*>(buffer.data), layout.counts.data,
          packed ? nullptr : layout.displacements.data, type};
}

[[gnu::always_inline]] inline OwnBlockMove build(const detail::Call& call, CallBuilder builder) {
  constexpr const char* kInput = "the input";
  constexpr const char* kOutput = "the output";
  const Vector in{const_cast<void*>(call.input.data), call.input.size, call.type};
  const Vector out{const_cast<void*>(call.output.data), call.output.size, call.type};
  const int ranks = builder.comm().size();
  const int rank = builder.comm().rank();
  const bool is_root = rank == call.root;
  const auto input_blocks = [&] {
    return blocks_of(kInput, call.input, call.layouts[0], call.type, ranks);
  };
  const auto output_blocks = [&] {
    return blocks_of(kOutput, call.output, call.layouts[1], call.type, ranks);
  };
  const auto each = [&](Vector all, long count) { return Vector{all.address, count, all.type}; };

  switch (collective_of(&call)) {
    using enum Collective;
    case barrier:
      break;
    case bcast:
      return builder.bcast(out, call.root);
    case reduce:
      if (is_root) check_length(kOutput, out.count, in.count);
      return builder.reduce(in.address, each(out, in.count), call.op, call.root);
    case allreduce:
    case scan:
      check_length(kOutput, out.count, in.count);
      return builder.allreduce(in.address, out, call.op);
    case exscan:
      if (rank > 0) check_length(kOutput, out.count, in.count);
      return builder.exscan(in.address, each(out, in.count), call.op);
    case reduce_scatter_block:
      check_length(kInput, in.count, bytes_of(out.count, ranks));
      return builder.reduce_scatter_block(in.address, out, call.op);
    case reduce_scatter: {
      if (call.layouts[0].displacements.size > 0) {
        fail(Code::argument, "the blocks of a reduce-scatter are packed; pass counts alone");
      }
      const long* const counts = input_blocks().counts;
      check_length(kOutput, out.count, counts[rank]);
      return builder.reduce_scatter(in.address, out.address, counts, call.type, call.op);
    }
    case gather:
      if (is_root) check_length(kOutput, out.count, bytes_of(in.count, ranks));
      return builder.gather(in, each(out, in.count), call.root);
    case gatherv:
      return builder.gather(in, is_root ? output_blocks() : UnevenBlocks{}, call.root);
    case scatter:
      if (is_root) check_length(kInput, in.count, bytes_of(out.count, ranks));
      return builder.scatter(each(in, out.count), out, call.root);
    case scatterv:
      return builder.scatter(is_root ? input_blocks() : UnevenBlocks{}, out, call.root);
    case allgather:
      check_length(kOutput, out.count, bytes_of(in.count, ranks));
      return builder.allgather(in, each(out, in.count));
    case allgatherv:
      return builder.allgather(in, output_blocks());
    case alltoall:
      check_length(kInput, in.count, (in.count + ranks - 1) / ranks * ranks);
      check_length(kOutput, out.count, in.count);
      return builder.alltoall(each(in, in.count / ranks), each(out, in.count / ranks));
    case alltoallv:
      return builder.alltoallv(input_blocks(), output_blocks());
  }
  return {};
}

auto builder_of(const detail::Call* call) {
  return [call](CallBuilder builder) __attribute__((always_inline)) {
    return build(*call, builder);
  };
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_detail_run(const icc::detail::Call* call, iCC_g_Comm comm) {
  return run_blocking(names_of(call).blocking, comm, collective_of(call), call->op,
                      builder_of(call));
}

long iCC_detail_start(const icc::detail::Call* call, iCC_g_Comm comm, iCC_g_Request* request) {
  return run_with_request(names_of(call).nonblocking, start_request, comm, collective_of(call),
                          call->op, builder_of(call), request);
}

long iCC_detail_prepare(const icc::detail::Call* call, iCC_g_Comm comm, iCC_g_Request* request) {
  return run_with_request(names_of(call).persistent, make_persistent_request, comm,
                          collective_of(call), call->op, builder_of(call), request);
}

long iCC_detail_restart(const icc::detail::Call* call, iCC_g_Request handle) {
  return guarded("iCC_g_Start", [&] {
    Request& request = request_of(handle);
    const Communicator::Describer describe = [&](Call& blank) {
      return builder_of(call)(CallBuilder(*request.communicator, blank));
    };
    request.restart(&describe);
  });
}
