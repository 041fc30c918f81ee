/* Source transformation: the calls of an adjoint that a tool such as Tapenade, or a person, writes.
 *
 * The forward sweep calls FW_AMPI_Name on plain numbers, of which all real ones are active. The
 * reverse sweep calls BW_AMPI_Name for each, last first, with the same arguments but the adjoint
 * buffers. That adds to the adjoints of the call's inputs, and zeroes those of its outputs. The
 * library keeps what this needs on a stack, so sweeps may nest. */
#ifndef AMPI_SWEEPS_H
#define AMPI_SWEEPS_H

#include "tangent.h"
#include "types.h"

/* NOLINTBEGIN: this is C, and Adjoinable MPI fixed its names. */
AMPI_BEGIN_DECLARATIONS

/* Between the sweeps, names the adjoint of the buffer of an Irecv or of the base of a window. */
void ADTOOL_AMPI_Turn(void* buf, void* adjointBuf);

#define AMPI_BOTH_SWEEPS(Name, parameters) \
  int FW_AMPI_##Name parameters;           \
  int BW_AMPI_##Name parameters
#define AMPI_BOTH_SWEEPS_WITH_REQUEST(Name, parameters)             \
  int FW_AMPI_##Name parameters AMPI_TAKES_REQUEST(FW_AMPI_##Name); \
  int BW_AMPI_##Name parameters AMPI_TAKES_REQUEST(BW_AMPI_##Name)

/* ---- Point to point. A reverse call neither reads nor writes its request or status. */

AMPI_BOTH_SWEEPS(Send, (void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                        AMPI_PairedWith pairedWith, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Bsend, (void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         AMPI_PairedWith pairedWith, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Rsend, (void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         AMPI_PairedWith pairedWith, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Recv, (void* buf, int count, MPI_Datatype datatype, int src, int tag,
                        AMPI_PairedWith pairedWith, MPI_Comm comm, MPI_Status* status));
AMPI_BOTH_SWEEPS_WITH_REQUEST(Isend,
                              (void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                               AMPI_PairedWith pairedWith, MPI_Comm comm, AMPI_Request* request));
AMPI_BOTH_SWEEPS_WITH_REQUEST(Irecv,
                              (void* buf, int count, MPI_Datatype datatype, int src, int tag,
                               AMPI_PairedWith pairedWith, MPI_Comm comm, AMPI_Request* request));
AMPI_BOTH_SWEEPS_WITH_REQUEST(Wait, (AMPI_Request * request, MPI_Status* status));
AMPI_BOTH_SWEEPS_WITH_REQUEST(Wait_ST, (AMPI_Request * request, void* buf, MPI_Status* status));
AMPI_BOTH_SWEEPS_WITH_REQUEST(Waitall, (int count, AMPI_Request* requests, MPI_Status* statuses));
AMPI_BOTH_SWEEPS_WITH_REQUEST(Awaitall, (int count, AMPI_Request* requests, MPI_Status* statuses));

/* ---- Collectives */

AMPI_BOTH_SWEEPS(Barrier, (MPI_Comm comm));
AMPI_BOTH_SWEEPS(Bcast, (void* buf, int count, MPI_Datatype datatype, int root, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Gather, (void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf,
                          int recvcnt, MPI_Datatype recvtype, int root, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Scatter, (void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf,
                           int recvcnt, MPI_Datatype recvtype, int root, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Allgather, (void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                             int recvcount, MPI_Datatype recvtype, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Gatherv,
                 (void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int* recvcnts,
                  int* displs, MPI_Datatype recvtype, int root, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Scatterv,
                 (void* sendbuf, int* sendcnts, int* displs, MPI_Datatype sendtype, void* recvbuf,
                  int recvcnt, MPI_Datatype recvtype, int root, MPI_Comm comm));
AMPI_BOTH_SWEEPS(Allgatherv, (void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf,
                              int* recvcnts, int* displs, MPI_Datatype recvtype, MPI_Comm comm));

/* ---- Reductions. FWS_ is another spelling of FW_.
 *
 * A user's operator needs its adjoint, uopb. That gets in and inout as the operator got them, adds
 * to the adjoint of in, and replaces that of inout. */

int FW_AMPI_Reduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                   MPI_Comm comm);
int FWS_AMPI_Reduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                    MPI_Comm comm);
int BWS_AMPI_Reduce(void* sbuf, void* sbufb, void* rbuf, void* rbufb, int count,
                    MPI_Datatype datatype, MPI_Datatype datatypeb, MPI_Op op,
                    TLM_userFunctionF* uopb, int root, MPI_Comm comm);
int FW_AMPI_Allreduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op,
                      MPI_Comm comm);
int FWS_AMPI_Allreduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op,
                       MPI_Comm comm);
int BWS_AMPI_Allreduce(void* sbuf, void* sbufb, void* rbuf, void* rbufb, int count,
                       MPI_Datatype datatype, MPI_Datatype datatypeb, MPI_Op op,
                       TLM_userFunctionF* uopb, MPI_Comm comm);

/* ---- Windows. BW_AMPI_Win_free gives the window back, and BW_AMPI_Win_create frees it. */

AMPI_BOTH_SWEEPS(Win_create, (void* base, MPI_Aint size, int disp_unit, MPI_Info info,
                              MPI_Comm comm, AMPI_Win* win));
AMPI_BOTH_SWEEPS(Win_fence, (int assertion, AMPI_Win win));
AMPI_BOTH_SWEEPS(Win_free, (AMPI_Win * win));
AMPI_BOTH_SWEEPS(Get, (void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
                       int target_rank, MPI_Aint target_disp, int target_count,
                       MPI_Datatype target_datatype, AMPI_Win win));
AMPI_BOTH_SWEEPS(Put, (void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
                       int target_rank, MPI_Aint target_disp, int target_count,
                       MPI_Datatype target_datatype, AMPI_Win win));

#undef AMPI_BOTH_SWEEPS
#undef AMPI_BOTH_SWEEPS_WITH_REQUEST

AMPI_END_DECLARATIONS
/* NOLINTEND */

#endif /* AMPI_SWEEPS_H */
