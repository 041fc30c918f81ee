// The C interface's blocking collectives.
#include "iCC_group.h"
#include "icc/calls.h"
#include "icc/comm_handle.h"
#include "icc/errors.h"

namespace icc::core {
namespace {

template <typename Describe>
long run(const char* function, iCC_g_Comm comm, Collective collective, Describe describe) {
  return guarded(function, [&] {
    Communicator& engine = *intra_comm_of(comm).engine;
    engine.run(collective, [&](Call& call) { describe(CallBuilder(engine, call)); });
  });
}

template <typename Blocks>
long run_scatter(const char* function, iCC_g_Comm comm, Collective collective, Blocks send,
                 Vector recv, long root) {
  OwnBlockMove move_own_block;
  const long status = run(function, comm, collective, [&](CallBuilder call) {
    move_own_block = call.scatter(send, recv, root);
  });
  if (status == iCC_g_OK) move_own_block();
  return status;
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Barrier(iCC_g_Comm comm) {
  return run(__func__, comm, Collective::barrier, [](CallBuilder) {});
}

long iCC_g_Bcast(void* buffer, long count, iCC_g_Datatype type, long root, iCC_g_Comm comm) {
  return run(__func__, comm, Collective::bcast, [&](CallBuilder call) {
    call.bcast({buffer, count, type}, root);
  });
}

long iCC_g_Reduce(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, long root,
                  iCC_g_Comm comm) {
  return run(__func__, comm, Collective::reduce, [&](CallBuilder call) {
    call.reduce(send, {recv, count, type}, op, root);
  });
}

long iCC_g_Allreduce(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                     iCC_g_Comm comm) {
  return run(__func__, comm, Collective::allreduce, [&](CallBuilder call) {
    call.allreduce(send, {recv, count, type}, op);
  });
}

long iCC_g_Reduce_scatter(void* send, void* recv, long* counts, iCC_g_Datatype type, iCC_g_Op op,
                          iCC_g_Comm comm) {
  return run(__func__, comm, Collective::reduce_scatter,
             [&](CallBuilder call) { call.reduce_scatter(send, recv, counts, type, op); });
}

long iCC_g_Reduce_scatter_block(void* send, void* recv, long count, iCC_g_Datatype type,
                                iCC_g_Op op, iCC_g_Comm comm) {
  return run(__func__, comm, Collective::reduce_scatter_block, [&](CallBuilder call) {
    call.reduce_scatter_block(send, {recv, count, type}, op);
  });
}

long iCC_g_Scan(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                iCC_g_Comm comm) {
  return run(__func__, comm, Collective::scan, [&](CallBuilder call) {
    call.allreduce(send, {recv, count, type}, op);
  });
}

long iCC_g_Exscan(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                  iCC_g_Comm comm) {
  return run(__func__, comm, Collective::exscan, [&](CallBuilder call) {
    call.exscan(send, {recv, count, type}, op);
  });
}

long iCC_g_Gather(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                  long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm) {
  return run(__func__, comm, Collective::gather, [&](CallBuilder call) {
    const OwnBlockMove move_own_block =
        call.gather({send, send_count, send_type}, Vector{recv, recv_count, recv_type}, root);
    move_own_block();
  });
}

long iCC_g_Gatherv(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                   long* recv_counts, long* displs, iCC_g_Datatype recv_type, long root,
                   iCC_g_Comm comm) {
  return run(__func__, comm, Collective::gatherv, [&](CallBuilder call) {
    const OwnBlockMove move_own_block = call.gather(
        {send, send_count, send_type}, UnevenBlocks{recv, recv_counts, displs, recv_type}, root);
    move_own_block();
  });
}

long iCC_g_Scatter(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                   long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm) {
  return run_scatter(__func__, comm, Collective::scatter, Vector{send, send_count, send_type},
                     {recv, recv_count, recv_type}, root);
}

long iCC_g_Scatterv(void* send, long* send_counts, long* displs, iCC_g_Datatype send_type,
                    void* recv, long recv_count, iCC_g_Datatype recv_type, long root,
                    iCC_g_Comm comm) {
  return run_scatter(__func__, comm, Collective::scatterv,
                     UnevenBlocks{send, send_counts, displs, send_type},
                     {recv, recv_count, recv_type}, root);
}

long iCC_g_Allgather(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                     long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm) {
  return run(__func__, comm, Collective::allgather, [&](CallBuilder call) {
    const OwnBlockMove move_own_block =
        call.allgather({send, send_count, send_type}, Vector{recv, recv_count, recv_type});
    move_own_block();
  });
}

long iCC_g_Allgatherv(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                      long* recv_counts, long* displs, iCC_g_Datatype recv_type, iCC_g_Comm comm) {
  return run(__func__, comm, Collective::allgatherv, [&](CallBuilder call) {
    const OwnBlockMove move_own_block = call.allgather(
        {send, send_count, send_type}, UnevenBlocks{recv, recv_counts, displs, recv_type});
    move_own_block();
  });
}

long iCC_g_Alltoall(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                    long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm) {
  return run(__func__, comm, Collective::alltoall, [&](CallBuilder call) {
    call.alltoall({send, send_count, send_type}, {recv, recv_count, recv_type});
  });
}

long iCC_g_Alltoallv(void* send, long* send_counts, long* send_displs, iCC_g_Datatype send_type,
                     void* recv, long* recv_counts, long* recv_displs, iCC_g_Datatype recv_type,
                     iCC_g_Comm comm) {
  return run(__func__, comm, Collective::alltoallv, [&](CallBuilder call) {
    call.alltoallv({send, send_counts, send_displs, send_type},
                   {recv, recv_counts, recv_displs, recv_type});
  });
}
