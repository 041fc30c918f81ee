// The collectives of a transformed program that only move data. The forward calls are the plain
// ones, and the reverse calls run the same exchanges backwards.
#include "ampi/ampi.h"
#include "icc/adjoint/collective_arguments.h"
#include "icc/adjoint/source/move_adjoints.h"
#include "icc/adjoint/source/stack.h"

namespace icc::ampi {
namespace {

CallSignature signature_of(const char* function, Movement movement, const Sides& sides) {
  std::int64_t elements = 0;
  std::uint32_t checksum = 0;
  Argument type{"real bytes an element", 0, true};
  for (const TypedBlocks* side : {&sides.in, &sides.out}) {
    for (int block = 0; block < side->size; ++block) {
      const Typed each = (*side)[block];
      elements += each.count;
      checksum = checksum * 31 + each.count;
      if (each.count > 0) type = type_argument(*reals_of(each.type));
    }
  }
  return {function,
          {{{"root", movement.root},
            {"elements sent and received", elements},
            {"checksum of the counts", checksum},
            type}}};
}

int forward(const char* function, MPI_Comm comm, Movement movement, const Buffers& values) {
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    const Sides sides = sides_of(*state, movement, values, true);
    auto call = std::make_shared<ForwardCall>(signature_of(function, movement, sides), state);
    move_data(state, movement.code, {movement.kind, movement.root}, sides.in, sides.out);
    push(std::move(call));
  });
}

// Passive data takes part with no adjoints, since a rank with a count of 0 may pass any type.
int reverse(const char* function, MPI_Comm comm, Movement movement, const Buffers& adjoints) {
  return in_reverse(function, [&] {
    // The blocks depend on the communicator, so the rest of the signature is compared after that.
    const std::shared_ptr<CommState> state = latest_call_of(function, comm).state;
    const Sides sides = sides_of(*state, movement, adjoints, true);
    matching_call(signature_of(function, movement, sides), comm);
    const RealBlocks in(sides.in);
    const RealBlocks out(sides.out);
    pop();
    state->run([&] { move_adjoints(state->comm(), {movement.kind, movement.root}, in, out); });
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;
using enum icc::detail::Collective;

int FW_AMPI_Barrier(MPI_Comm comm) {
  return collective(__func__, comm, [function = __func__](const std::shared_ptr<CommState>& state) {
    state->comm().barrier();
    push(std::make_shared<ForwardCall>(CallSignature{function}, state));
  });
}

int BW_AMPI_Barrier(MPI_Comm comm) {
  return in_reverse(__func__, [comm, function = __func__] {
    const std::shared_ptr<CommState> state = latest_call_of(function, comm).state;
    pop();
    state->run([&] { state->comm().barrier(); });
  });
}

#define ICC_BOTH_SWEEPS(Name, parameters, ...)                                   \
  int FW_AMPI_##Name parameters { return forward(__func__, comm, __VA_ARGS__); } \
  int BW_AMPI_##Name parameters { return reverse(__func__, comm, __VA_ARGS__); }

#define ICC_SENT void *in, int in_count, MPI_Datatype in_type
#define ICC_RECEIVED void *out, int out_count, MPI_Datatype out_type
#define ICC_RECEIVED_UNEVENLY void *out, int *counts, int *places, MPI_Datatype out_type

ICC_BOTH_SWEEPS(Bcast, (ICC_SENT, int root, MPI_Comm comm), {AMPI_BCAST, bcast, root},
                {{in, in_count, in_type}, {}})
ICC_BOTH_SWEEPS(Gather, (ICC_SENT, ICC_RECEIVED, int root, MPI_Comm comm),
                {AMPI_GATHER, gather, root}, {{in, in_count, in_type}, {out, out_count, out_type}})
ICC_BOTH_SWEEPS(Scatter, (ICC_SENT, ICC_RECEIVED, int root, MPI_Comm comm),
                {AMPI_SCATTER, scatter, root},
                {{out, out_count, out_type}, {in, in_count, in_type}})
ICC_BOTH_SWEEPS(Allgather, (ICC_SENT, ICC_RECEIVED, MPI_Comm comm), {AMPI_ALLGATHER, allgather},
                {{in, in_count, in_type}, {out, out_count, out_type}})
ICC_BOTH_SWEEPS(Gatherv, (ICC_SENT, ICC_RECEIVED_UNEVENLY, int root, MPI_Comm comm),
                {AMPI_GATHERV, gatherv, root},
                {{in, in_count, in_type}, {out, 0, out_type}, counts, places})
ICC_BOTH_SWEEPS(Scatterv,
                (void* in, int* counts, int* places, MPI_Datatype in_type, ICC_RECEIVED, int root,
                 MPI_Comm comm),
                {AMPI_SCATTERV, scatterv, root},
                {{out, out_count, out_type}, {in, 0, in_type}, counts, places})
ICC_BOTH_SWEEPS(Allgatherv, (ICC_SENT, ICC_RECEIVED_UNEVENLY, MPI_Comm comm),
                {AMPI_ALLGATHERV, allgatherv},
                {{in, in_count, in_type}, {out, 0, out_type}, counts, places})
