/* Adjoinable MPI: communication that an algorithmic differentiation tool can run backwards.
 *
 * Each function acts as the MPI function of its name does, and returns an MPI code. Calls on active
 * data are recorded too, while the tool is recording. */
#ifndef AMPI_AMPI_H
#define AMPI_AMPI_H

#include "registries.h"
#include "sweeps.h"
#include "tangent.h"
#include "tool.h"
#include "types.h"

#if defined(__cplusplus) && __cplusplus >= 201103L && !defined(AMPI_WITHOUT_ADOLC)
extern "C++" {
#include "adolc_tool.h"
}
#endif

/* NOLINTBEGIN: this is C, and Adjoinable MPI fixed its names. */
AMPI_BEGIN_DECLARATIONS

/* ---- Starting and stopping. While the tool is recording, AMPI_Finalize leaves MPI running for the
 * reverse sweep: until the tape is freed, or the program ends. */

int AMPI_Init(int* argc, char*** argv);
int AMPI_Finalize(int* argc, char*** argv);
int AMPI_Buffer_attach(void* buffer, int size);
int AMPI_Buffer_detach(void* buffer, int* size);

/* ---- Point to point */

int AMPI_Send(void* buf, int count, MPI_Datatype datatype, int dest, int tag,
              AMPI_PairedWith pairedWith, MPI_Comm comm);
int AMPI_Bsend(void* buf, int count, MPI_Datatype datatype, int dest, int tag,
               AMPI_PairedWith pairedWith, MPI_Comm comm);
int AMPI_Rsend(void* buf, int count, MPI_Datatype datatype, int dest, int tag,
               AMPI_PairedWith pairedWith, MPI_Comm comm);
int AMPI_Recv(void* buf, int count, MPI_Datatype datatype, int src, int tag,
              AMPI_PairedWith pairedWith, MPI_Comm comm, MPI_Status* status);
int AMPI_Isend(void* buf, int count, MPI_Datatype datatype, int dest, int tag,
               AMPI_PairedWith pairedWith, MPI_Comm comm, AMPI_Request* request)
    AMPI_TAKES_REQUEST(AMPI_Isend);
int AMPI_Irecv(void* buf, int count, MPI_Datatype datatype, int src, int tag,
               AMPI_PairedWith pairedWith, MPI_Comm comm, AMPI_Request* request)
    AMPI_TAKES_REQUEST(AMPI_Irecv);
int AMPI_Wait(AMPI_Request* request, MPI_Status* status) AMPI_TAKES_REQUEST(AMPI_Wait);
int AMPI_Wait_ST(AMPI_Request* request, void* buf, MPI_Status* status)
    AMPI_TAKES_REQUEST(AMPI_Wait_ST);
int AMPI_Waitall(int count, AMPI_Request requests[], MPI_Status statuses[])
    AMPI_TAKES_REQUEST(AMPI_Waitall);

/* Marks where a group of non-blocking calls begins. Here their adjoints need no such help. */
int AMPI_Awaitall(int count, AMPI_Request requests[], MPI_Status statuses[])
    AMPI_TAKES_REQUEST(AMPI_Awaitall);

/* ---- Collectives */

int AMPI_Barrier(MPI_Comm comm);
int AMPI_Bcast(void* buf, int count, MPI_Datatype datatype, int root, MPI_Comm comm);
int AMPI_Reduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                MPI_Comm comm);
int AMPI_Allreduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm);
int AMPI_Gather(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int recvcnt,
                MPI_Datatype recvtype, int root, MPI_Comm comm);
int AMPI_Scatter(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int recvcnt,
                 MPI_Datatype recvtype, int root, MPI_Comm comm);
int AMPI_Allgather(void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                   int recvcount, MPI_Datatype recvtype, MPI_Comm comm);
int AMPI_Gatherv(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int* recvcnts,
                 int* displs, MPI_Datatype recvtype, int root, MPI_Comm comm);
int AMPI_Scatterv(void* sendbuf, int* sendcnts, int* displs, MPI_Datatype sendtype, void* recvbuf,
                  int recvcnt, MPI_Datatype recvtype, int root, MPI_Comm comm);
int AMPI_Allgatherv(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int* recvcnts,
                    int* displs, MPI_Datatype recvtype, MPI_Comm comm);

/* ---- Communicators */

int AMPI_Comm_dup(MPI_Comm comm, MPI_Comm* dupComm);
int AMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* dupComm);
int AMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* dupComm);
int AMPI_Comm_free(MPI_Comm* comm);

/* ---- Windows. An active get or put reads and writes at the closing fence. */

int AMPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                    AMPI_Win* win);
int AMPI_Win_fence(int assertion, AMPI_Win win);
int AMPI_Win_free(AMPI_Win* win);
int AMPI_Get(void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, AMPI_Win win);
int AMPI_Put(void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, AMPI_Win win);

/* ---- Calls that are never recorded. Those that make a type or an operator register it. */

int AMPI_Init_NT(int* argc, char*** argv);
int AMPI_Finalize_NT(void);
int AMPI_Comm_size(MPI_Comm comm, int* size);
int AMPI_Comm_rank(MPI_Comm comm, int* rank);
int AMPI_Get_processor_name(char* name, int* resultlen);
int AMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int* size);
int AMPI_Buffer_attach_NT(void* buffer, int size);
int AMPI_Buffer_detach_NT(void* buffer, int* size);
int AMPI_Comm_dup_NT(MPI_Comm comm, MPI_Comm* dupComm);
int AMPI_Comm_split_NT(MPI_Comm comm, int color, int key, MPI_Comm* dupComm);
int AMPI_Comm_create_NT(MPI_Comm comm, MPI_Group group, MPI_Comm* dupComm);
int AMPI_Comm_free_NT(MPI_Comm* comm);
int AMPI_Type_contiguous_NT(int count, MPI_Datatype oldtype, MPI_Datatype* newtype);
int AMPI_Type_create_struct_NT(int count, int array_of_blocklengths[],
                               MPI_Aint array_of_displacements[], MPI_Datatype array_of_types[],
                               MPI_Datatype* newtype);
int AMPI_Type_create_resized_NT(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,
                                MPI_Datatype* newtype);
int AMPI_Type_commit_NT(MPI_Datatype* datatype);
int AMPI_Type_free_NT(MPI_Datatype* datatype);
int AMPI_Op_create_NT(MPI_User_function* function, int commute, MPI_Op* op);
int AMPI_Op_free_NT(MPI_Op* op);

AMPI_END_DECLARATIONS
/* NOLINTEND */

#endif /* AMPI_AMPI_H */
