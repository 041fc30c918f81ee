/* Tangent mode: each buffer of plain numbers has a shadow that holds their derivatives, and goes
 * wherever it goes. Nothing is recorded, and no tool is needed. */
#ifndef AMPI_TANGENT_H
#define AMPI_TANGENT_H

#include "types.h"

/* NOLINTBEGIN: this is C, and Adjoinable MPI fixed its names. */
AMPI_BEGIN_DECLARATIONS

/* An operator with its derivative: sets both inout and inoutD. MPI_SUM needs none, nor do
 * MPI_PROD, MPI_MIN and MPI_MAX on float and double. */
typedef void TLM_userFunctionF(void* in, void* inD, void* inout, void* inoutD, int* count,
                               MPI_Datatype* datatype, MPI_Datatype* shadowdatatype);

/* ---- Point to point */

int TLS_AMPI_Send(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                  MPI_Datatype shadowdatatype, int dest, int tag, AMPI_PairedWith pairedWith,
                  MPI_Comm comm);
int TLS_AMPI_Bsend(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                   MPI_Datatype shadowdatatype, int dest, int tag, AMPI_PairedWith pairedWith,
                   MPI_Comm comm);
int TLS_AMPI_Rsend(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                   MPI_Datatype shadowdatatype, int dest, int tag, AMPI_PairedWith pairedWith,
                   MPI_Comm comm);
int TLS_AMPI_Recv(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                  MPI_Datatype shadowdatatype, int src, int tag, AMPI_PairedWith pairedWith,
                  MPI_Comm comm, MPI_Status* status);
int TLS_AMPI_Isend(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                   MPI_Datatype shadowdatatype, int dest, int tag, AMPI_PairedWith pairedWith,
                   MPI_Comm comm, AMPI_Request* request) AMPI_TAKES_REQUEST(TLS_AMPI_Isend);
int TLS_AMPI_Irecv(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                   MPI_Datatype shadowdatatype, int src, int tag, AMPI_PairedWith pairedWith,
                   MPI_Comm comm, AMPI_Request* request) AMPI_TAKES_REQUEST(TLS_AMPI_Irecv);
int TLS_AMPI_Wait(AMPI_Request* request, MPI_Status* status) AMPI_TAKES_REQUEST(TLS_AMPI_Wait);
int TLS_AMPI_Waitall(int count, AMPI_Request requests[], MPI_Status statuses[])
    AMPI_TAKES_REQUEST(TLS_AMPI_Waitall);
int TLS_AMPI_Awaitall(int count, AMPI_Request requests[], MPI_Status statuses[])
    AMPI_TAKES_REQUEST(TLS_AMPI_Awaitall);

/* ---- Collectives */

int TLS_AMPI_Barrier(MPI_Comm comm);
int TLS_AMPI_Bcast(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                   MPI_Datatype shadowdatatype, int root, MPI_Comm comm);
int TLS_AMPI_Reduce(void* sbuf, void* shadowsbuf, void* rbuf, void* shadowrbuf, int count,
                    MPI_Datatype datatype, MPI_Datatype shadowdatatype, MPI_Op op,
                    TLM_userFunctionF* uopd, int root, MPI_Comm comm);
int TLS_AMPI_Allreduce(void* sbuf, void* shadowsbuf, void* rbuf, void* shadowrbuf, int count,
                       MPI_Datatype datatype, MPI_Datatype shadowdatatype, MPI_Op op,
                       TLM_userFunctionF* uopd, MPI_Comm comm);
int TLS_AMPI_Gather(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                    MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf, int recvcnt,
                    MPI_Datatype recvtype, MPI_Datatype shadowrecvtype, int root, MPI_Comm comm);
int TLS_AMPI_Scatter(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                     MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf, int recvcnt,
                     MPI_Datatype recvtype, MPI_Datatype shadowrecvtype, int root, MPI_Comm comm);
int TLS_AMPI_Allgather(void* sendbuf, void* shadowsendbuf, int sendcount, MPI_Datatype sendtype,
                       MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf,
                       int recvcount, MPI_Datatype recvtype, MPI_Datatype shadowrecvtype,
                       MPI_Comm comm);
int TLS_AMPI_Gatherv(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                     MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf, int* recvcnts,
                     int* displs, int* shadowdispls, MPI_Datatype recvtype,
                     MPI_Datatype shadowrecvtype, int root, MPI_Comm comm);
int TLS_AMPI_Scatterv(void* sendbuf, void* shadowsendbuf, int* sendcnts, int* displs,
                      int* shadowdispls, MPI_Datatype sendtype, MPI_Datatype shadowsendtype,
                      void* recvbuf, void* shadowrecvbuf, int recvcnt, MPI_Datatype recvtype,
                      MPI_Datatype shadowrecvtype, int root, MPI_Comm comm);
int TLS_AMPI_Allgatherv(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                        MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf,
                        int* recvcnts, int* displs, int* shadowdispls, MPI_Datatype recvtype,
                        MPI_Datatype shadowrecvtype, MPI_Comm comm);

/* ---- Communicators */

int TLS_AMPI_Comm_dup(MPI_Comm comm, MPI_Comm* dupComm);
int TLS_AMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* dupComm);
int TLS_AMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* dupComm);
int TLS_AMPI_Comm_free(MPI_Comm* comm);
int TLS_AMPI_Comm_dup_NT(MPI_Comm comm, MPI_Comm* dupComm);
int TLS_AMPI_Comm_split_NT(MPI_Comm comm, int color, int key, MPI_Comm* dupComm);
int TLS_AMPI_Comm_create_NT(MPI_Comm comm, MPI_Group group, MPI_Comm* dupComm);
int TLS_AMPI_Comm_free_NT(MPI_Comm* comm);

/* ---- Windows */

int TLS_AMPI_Win_create(void* base, void* shadowbase, MPI_Aint size, int disp_unit, MPI_Info info,
                        MPI_Comm comm, AMPI_Win* win);
int TLS_AMPI_Win_fence(int assertion, AMPI_Win win);
int TLS_AMPI_Win_free(AMPI_Win* win);
int TLS_AMPI_Get(void* origin_addr, void* shadow_origin_addr, int origin_count,
                 MPI_Datatype origin_datatype, MPI_Datatype shadow_origin_datatype, int target_rank,
                 MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
                 MPI_Datatype shadow_target_datatype, AMPI_Win win);
int TLS_AMPI_Put(void* origin_addr, void* shadow_origin_addr, int origin_count,
                 MPI_Datatype origin_datatype, MPI_Datatype shadow_origin_datatype, int target_rank,
                 MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
                 MPI_Datatype shadow_target_datatype, AMPI_Win win);

AMPI_END_DECLARATIONS
/* NOLINTEND */

#endif /* AMPI_TANGENT_H */
