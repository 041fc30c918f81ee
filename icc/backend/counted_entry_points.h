// MPI's collectives that take counts. Two files include this, one for the int forms and one for the
// _c forms; each first defines Count, Displacement and ICC_FORM, which completes a function's name.
#pragma once

#include <mpi.h>

#include "icc/backend/dispatch.h"

using namespace icc::core;
using Listed = ListedBlocks<Count, Displacement>;
using Typed = TypedBlocks<Count, Displacement>;

ICC_ENTRY_POINT ICC_FORM(MPI_Bcast)(void* buffer, Count count, MPI_Datatype type, int root,
                                    MPI_Comm comm) {
  return dispatch(
      Collective::bcast, comm,
      [&](Arguments call) {
        call.bcast({buffer, count, type}, root);
      },
      [&] { return ICC_FORM(PMPI_Bcast)(buffer, count, type, root, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Reduce)(const void* send, void* receive, Count count,
                                     MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  return dispatch(
      Collective::reduce, comm, op, type,
      [&](Arguments call, const HostOperator& reduction) {
        call.reduce(send, {receive, count, type}, reduction, root);
      },
      [&] { return ICC_FORM(PMPI_Reduce)(send, receive, count, type, op, root, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Allreduce)(const void* send, void* receive, Count count,
                                        MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return dispatch(
      Collective::allreduce, comm, op, type,
      [&](Arguments call, const HostOperator& reduction) {
        call.reduction(send, {receive, count, type}, reduction);
      },
      [&] { return ICC_FORM(PMPI_Allreduce)(send, receive, count, type, op, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Reduce_scatter_block)(const void* send, void* receive, Count count,
                                                   MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return dispatch(
      Collective::reduce_scatter_block, comm, op, type,
      [&](Arguments call, const HostOperator& reduction) {
        call.reduce_scatter_block(send, {receive, count, type}, reduction);
      },
      [&] { return ICC_FORM(PMPI_Reduce_scatter_block)(send, receive, count, type, op, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Reduce_scatter)(const void* send, void* receive, const Count counts[],
                                             MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return dispatch(
      Collective::reduce_scatter, comm, op, type,
      [&](Arguments call, const HostOperator& reduction) {
        call.reduce_scatter(send, receive, counts, type, reduction);
      },
      [&] { return ICC_FORM(PMPI_Reduce_scatter)(send, receive, counts, type, op, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Scan)(const void* send, void* receive, Count count, MPI_Datatype type,
                                   MPI_Op op, MPI_Comm comm) {
  return dispatch(
      Collective::scan, comm, op, type,
      [&](Arguments call, const HostOperator& reduction) {
        call.reduction(send, {receive, count, type}, reduction);
      },
      [&] { return ICC_FORM(PMPI_Scan)(send, receive, count, type, op, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Exscan)(const void* send, void* receive, Count count,
                                     MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return dispatch(
      Collective::exscan, comm, op, type,
      [&](Arguments call, const HostOperator& reduction) {
        call.exscan(send, {receive, count, type}, reduction);
      },
      [&] { return ICC_FORM(PMPI_Exscan)(send, receive, count, type, op, comm); });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Gather)(const void* send, Count send_count, MPI_Datatype send_type,
                                     void* receive, Count receive_count, MPI_Datatype receive_type,
                                     int root, MPI_Comm comm) {
  return dispatch(
      Collective::gather, comm,
      [&](Arguments call) {
        call.gather(Elements{send, send_count, send_type},
                    Elements{receive, receive_count, receive_type}, root);
      },
      [&] {
        return ICC_FORM(PMPI_Gather)(send, send_count, send_type, receive, receive_count,
                                     receive_type, root, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Gatherv)(const void* send, Count send_count, MPI_Datatype send_type,
                                      void* receive, const Count receive_counts[],
                                      const Displacement receive_displacements[],
                                      MPI_Datatype receive_type, int root, MPI_Comm comm) {
  return dispatch(
      Collective::gatherv, comm,
      [&](Arguments call) {
        call.gather(Elements{send, send_count, send_type},
                    Listed{receive, receive_counts, receive_displacements, receive_type}, root);
      },
      [&] {
        return ICC_FORM(PMPI_Gatherv)(send, send_count, send_type, receive, receive_counts,
                                      receive_displacements, receive_type, root, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Scatter)(const void* send, Count send_count, MPI_Datatype send_type,
                                      void* receive, Count receive_count, MPI_Datatype receive_type,
                                      int root, MPI_Comm comm) {
  return dispatch(
      Collective::scatter, comm,
      [&](Arguments call) {
        call.scatter(Elements{send, send_count, send_type},
                     Elements{receive, receive_count, receive_type}, root);
      },
      [&] {
        return ICC_FORM(PMPI_Scatter)(send, send_count, send_type, receive, receive_count,
                                      receive_type, root, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Scatterv)(const void* send, const Count send_counts[],
                                       const Displacement send_displacements[],
                                       MPI_Datatype send_type, void* receive, Count receive_count,
                                       MPI_Datatype receive_type, int root, MPI_Comm comm) {
  return dispatch(
      Collective::scatterv, comm,
      [&](Arguments call) {
        call.scatter(Listed{send, send_counts, send_displacements, send_type},
                     Elements{receive, receive_count, receive_type}, root);
      },
      [&] {
        return ICC_FORM(PMPI_Scatterv)(send, send_counts, send_displacements, send_type, receive,
                                       receive_count, receive_type, root, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Allgather)(const void* send, Count send_count, MPI_Datatype send_type,
                                        void* receive, Count receive_count,
                                        MPI_Datatype receive_type, MPI_Comm comm) {
  return dispatch(
      Collective::allgather, comm,
      [&](Arguments call) {
        call.allgather(Elements{send, send_count, send_type},
                       Elements{receive, receive_count, receive_type});
      },
      [&] {
        return ICC_FORM(PMPI_Allgather)(send, send_count, send_type, receive, receive_count,
                                        receive_type, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Allgatherv)(const void* send, Count send_count, MPI_Datatype send_type,
                                         void* receive, const Count receive_counts[],
                                         const Displacement receive_displacements[],
                                         MPI_Datatype receive_type, MPI_Comm comm) {
  return dispatch(
      Collective::allgatherv, comm,
      [&](Arguments call) {
        call.allgather(Elements{send, send_count, send_type},
                       Listed{receive, receive_counts, receive_displacements, receive_type});
      },
      [&] {
        return ICC_FORM(PMPI_Allgatherv)(send, send_count, send_type, receive, receive_counts,
                                         receive_displacements, receive_type, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Alltoall)(const void* send, Count send_count, MPI_Datatype send_type,
                                       void* receive, Count receive_count,
                                       MPI_Datatype receive_type, MPI_Comm comm) {
  return dispatch(
      Collective::alltoall, comm,
      [&](Arguments call) {
        call.alltoall(Elements{send, send_count, send_type},
                      Elements{receive, receive_count, receive_type});
      },
      [&] {
        return ICC_FORM(PMPI_Alltoall)(send, send_count, send_type, receive, receive_count,
                                       receive_type, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Alltoallv)(const void* send, const Count send_counts[],
                                        const Displacement send_displacements[],
                                        MPI_Datatype send_type, void* receive,
                                        const Count receive_counts[],
                                        const Displacement receive_displacements[],
                                        MPI_Datatype receive_type, MPI_Comm comm) {
  return dispatch(
      Collective::alltoallv, comm,
      [&](Arguments call) {
        call.alltoall(Listed{send, send_counts, send_displacements, send_type},
                      Listed{receive, receive_counts, receive_displacements, receive_type});
      },
      [&] {
        return ICC_FORM(PMPI_Alltoallv)(send, send_counts, send_displacements, send_type, receive,
                                        receive_counts, receive_displacements, receive_type, comm);
      });
}

ICC_ENTRY_POINT ICC_FORM(MPI_Alltoallw)(const void* send, const Count send_counts[],
                                        const Displacement send_displacements[],
                                        const MPI_Datatype send_types[], void* receive,
                                        const Count receive_counts[],
                                        const Displacement receive_displacements[],
                                        const MPI_Datatype receive_types[], MPI_Comm comm) {
  return dispatch(
      Collective::alltoallv, comm,
      [&](Arguments call) {
        call.alltoall(Typed{send, send_counts, send_displacements, send_types},
                      Typed{receive, receive_counts, receive_displacements, receive_types});
      },
      [&] {
        return ICC_FORM(PMPI_Alltoallw)(send, send_counts, send_displacements, send_types, receive,
                                        receive_counts, receive_displacements, receive_types, comm);
      });
}
