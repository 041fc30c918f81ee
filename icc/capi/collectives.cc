// The C interface's collectives: blocking, non-blocking and persistent.
#include "iCC_group.h"
#include "icc/capi/forms.h"

using namespace icc::core;

#define ICC_LIST(...) __VA_ARGS__

// Defines iCC_g_Name, iCC_g_Iname and iCC_g_Name_init. The last argument describes the call to the
// CallBuilder `call`.
#define ICC_COLLECTIVE(Name, name, parameters, op, ...)                                  \
  long iCC_g_##Name(ICC_LIST parameters) {                                               \
    return run_blocking(__func__, comm, Collective::name, op,                            \
                        [&]([[maybe_unused]] CallBuilder call) { return __VA_ARGS__; }); \
  }                                                                                      \
  long iCC_g_I##name(ICC_LIST parameters, iCC_g_Request* request) {                      \
    return run_with_request(                                                             \
        __func__, start_request, comm, Collective::name, op,                             \
        [&]([[maybe_unused]] CallBuilder call) { return __VA_ARGS__; }, request);        \
  }                                                                                      \
  long iCC_g_##Name##_init(ICC_LIST parameters, iCC_g_Request* request) {                \
    return run_with_request(                                                             \
        __func__, make_persistent_request, comm, Collective::name, op,                   \
        [&]([[maybe_unused]] CallBuilder call) { return __VA_ARGS__; }, request);        \
  }

// clang-format off
ICC_COLLECTIVE(Barrier, barrier, (iCC_g_Comm comm), nullptr, OwnBlockMove{})

ICC_COLLECTIVE(Bcast, bcast,
    (void* buffer, long count, iCC_g_Datatype type, long root, iCC_g_Comm comm),
    nullptr, call.bcast({buffer, count, type}, root))

ICC_COLLECTIVE(Reduce, reduce,
    (void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, long root,
     iCC_g_Comm comm),
    op, call.reduce(send, {recv, count, type}, op, root))

ICC_COLLECTIVE(Allreduce, allreduce,
    (void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, iCC_g_Comm comm),
    op, call.allreduce(send, {recv, count, type}, op))

ICC_COLLECTIVE(Reduce_scatter, reduce_scatter,
    (void* send, void* recv, long* counts, iCC_g_Datatype type, iCC_g_Op op, iCC_g_Comm comm),
    op, call.reduce_scatter(send, recv, counts, type, op))

ICC_COLLECTIVE(Reduce_scatter_block, reduce_scatter_block,
    (void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, iCC_g_Comm comm),
    op, call.reduce_scatter_block(send, {recv, count, type}, op))

ICC_COLLECTIVE(Scan, scan,
    (void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, iCC_g_Comm comm),
    op, call.allreduce(send, {recv, count, type}, op))

ICC_COLLECTIVE(Exscan, exscan,
    (void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, iCC_g_Comm comm),
    op, call.exscan(send, {recv, count, type}, op))

ICC_COLLECTIVE(Gather, gather,
    (void* send, long send_count, iCC_g_Datatype send_type,
     void* recv, long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm),
    nullptr, call.gather({send, send_count, send_type}, Vector{recv, recv_count, recv_type}, root))

ICC_COLLECTIVE(Gatherv, gatherv,
    (void* send, long send_count, iCC_g_Datatype send_type,
     void* recv, long* recv_counts, long* displs, iCC_g_Datatype recv_type, long root,
     iCC_g_Comm comm),
    nullptr, call.gather({send, send_count, send_type},
                         UnevenBlocks{recv, recv_counts, displs, recv_type}, root))

ICC_COLLECTIVE(Scatter, scatter,
    (void* send, long send_count, iCC_g_Datatype send_type,
     void* recv, long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm),
    nullptr, call.scatter(Vector{send, send_count, send_type}, {recv, recv_count, recv_type}, root))

ICC_COLLECTIVE(Scatterv, scatterv,
    (void* send, long* send_counts, long* displs, iCC_g_Datatype send_type,
     void* recv, long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm),
    nullptr, call.scatter(UnevenBlocks{send, send_counts, displs, send_type},
                          {recv, recv_count, recv_type}, root))

ICC_COLLECTIVE(Allgather, allgather,
    (void* send, long send_count, iCC_g_Datatype send_type,
     void* recv, long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm),
    nullptr, call.allgather({send, send_count, send_type}, Vector{recv, recv_count, recv_type}))

ICC_COLLECTIVE(Allgatherv, allgatherv,
    (void* send, long send_count, iCC_g_Datatype send_type,
     void* recv, long* recv_counts, long* displs, iCC_g_Datatype recv_type, iCC_g_Comm comm),
    nullptr, call.allgather({send, send_count, send_type},
                            UnevenBlocks{recv, recv_counts, displs, recv_type}))

ICC_COLLECTIVE(Alltoall, alltoall,
    (void* send, long send_count, iCC_g_Datatype send_type,
     void* recv, long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm),
    nullptr, call.alltoall({send, send_count, send_type}, {recv, recv_count, recv_type}))

ICC_COLLECTIVE(Alltoallv, alltoallv,
    (void* send, long* send_counts, long* send_displs, iCC_g_Datatype send_type,
     void* recv, long* recv_counts, long* recv_displs, iCC_g_Datatype recv_type, iCC_g_Comm comm),
    nullptr, call.alltoallv({send, send_counts, send_displs, send_type},
                            {recv, recv_counts, recv_displs, recv_type}))
// clang-format on
