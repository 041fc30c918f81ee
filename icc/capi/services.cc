// What the optional libraries borrow from the core, so that they need no copy of it.
#include "icc/capi/comm_handle.h"
#include "icc/capi/datatypes.h"
#include "icc/capi/errors.h"
#include "icc/capi/library.h"
#include "icc/cpp/bridge.h"
#include "icc/ops/copy.h"
#include "icc/transport/backoff.h"
#include "icc/transport/p2p/host_calls.h"

using namespace icc::core;

bool iCC_detail_verifies() { return iCC_g_INIT != 0 && running_world().settings().verify; }

bool iCC_detail_avoids_shared_memory() {
  return iCC_g_INIT != 0 && !running_world().settings().wants_shared_memory();
}

void iCC_detail_yield() { offer_core(Clock::now(), nullptr); }

// Open MPI's MPI_Comm_create_group sends ordinary messages on its parent, which a receive of the
// program's could match. So the parent is our channel.
long iCC_detail_host_comm(iCC_g_Comm comm, void* made) {
  return guarded("iCC_g_Comm", [&] {
    const Communicator& communicator = *intra_comm_of(comm).communicator;
    *static_cast<MPI_Comm*>(made) =
        host_subcomm(communicator.engine().channel(), communicator.members().ranks,
                     communicator.engine().creation_tag());
  });
}

void iCC_detail_copy(void* to, const void* from, long bytes, long whole) {
  copy_bytes(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes,
             whole >= kTooLongForCache);
}

void iCC_detail_combine(icc::detail::Operator op, iCC_g_Datatype type, const void* in, void* inout,
                        long count) {
  auto* const right = static_cast<std::byte*>(inout);
  const Reduction reduction =
      *builtin_reduction(datatype_of(type).element, static_cast<Operator>(op));
  reduction.kernel(static_cast<const std::byte*>(in), right, right, count, nullptr);
}
