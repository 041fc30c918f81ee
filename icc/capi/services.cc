// What the optional libraries borrow from the core, so that they need no copy of it.
#include "icc/capi/comm_handle.h"
#include "icc/capi/datatypes.h"
#include "icc/capi/errors.h"
#include "icc/capi/library.h"
#include "icc/cpp/bridge.h"
#include "icc/mpi/types/kernels.h"
#include "icc/mpi/types/packed_numbers.h"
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
             is_too_long_for_cache(whole));
}

void iCC_detail_combine(icc::detail::Operator op, iCC_g_Datatype type, const void* in, void* inout,
                        long count) {
  auto* const right = static_cast<std::byte*>(inout);
  const Reduction reduction =
      *builtin_reduction(datatype_of(type).element, static_cast<Operator>(op));
  reduction.kernel(static_cast<const std::byte*>(in), right, right, count, nullptr);
}

constinit NamedTable* const iCC_detail_named_types = &named_table;

const HostType* iCC_detail_decode(const void* type, TypeStorage* storage,
                                  std::exception_ptr* failure) try {
  return &decoded_datatype(*static_cast<const MPI_Datatype*>(type), storage);
} catch (...) {
  *failure = std::current_exception();
  return nullptr;
}

bool iCC_detail_packed_numbers(const void* type, PackedNumbers* numbers,
                               std::exception_ptr* failure) try {
  *numbers = packed_numbers_of(*static_cast<const MPI_Datatype*>(type));
  return true;
} catch (...) {
  *failure = std::current_exception();
  return false;
}

bool iCC_detail_pack(const HostType* type, const void* array, long bytes, void* packed) try {
  type->pack(static_cast<const std::byte*>(array), 0, bytes, static_cast<std::byte*>(packed));
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

bool iCC_detail_unpack(const HostType* type, void* array, long bytes, const void* packed) try {
  type->unpack(static_cast<std::byte*>(array), 0, bytes, static_cast<const std::byte*>(packed));
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

Kernel iCC_detail_kernel(const void* op, const HostType* type) {
  // Regions take the logical operators on Fortran's integers too.
  const Family family = type->meaning.value.family;
  const auto reduction =
      predefined_reduction(*static_cast<const MPI_Op*>(op), *type,
                           family == Family::fortran_integer ? Family::c_signed : family);
  return reduction ? reduction->kernel : nullptr;
}
