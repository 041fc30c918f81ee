/* The non-blocking and persistent collectives of the C interface. iCC_group.h includes this. */
#ifndef ICC_REQUEST_H
#define ICC_REQUEST_H

#include "iCC_group.h"

/* NOLINTBEGIN: this is C, and follows InterCom's names. */

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Completion. It frees a non-blocking request and nulls its handle, even if the call failed.
 * A persistent one can then be started again. Null and unstarted requests count as complete. */

long iCC_g_Wait(iCC_g_Request* request);
long iCC_g_Waitall(long count, iCC_g_Request* requests);
long iCC_g_Waitany(long count, iCC_g_Request* requests, long* index);
long iCC_g_Test(iCC_g_Request* request, long* flag);
long iCC_g_Testall(long count, iCC_g_Request* requests, long* flag);

/* Waits first, if the request is pending. */
long iCC_g_Request_free(iCC_g_Request* request);

/* Requests advance in any call of the library. This starts, or stops, a thread that advances them
 * between calls too. It needs MPI_THREAD_MULTIPLE. */
long iCC_g_Progress_thread(long on);

/* ---- Non-blocking collectives. None waits for another rank. */

long iCC_g_Ibarrier(iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Ibcast(void* buffer, long count, iCC_g_Datatype type, long root, iCC_g_Comm comm,
                  iCC_g_Request* request);
long iCC_g_Ireduce(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, long root,
                   iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Iallreduce(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                      iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Ireduce_scatter(void* send, void* recv, long* counts, iCC_g_Datatype type, iCC_g_Op op,
                           iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Ireduce_scatter_block(void* send, void* recv, long count, iCC_g_Datatype type,
                                 iCC_g_Op op, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Iscan(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                 iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Iexscan(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                   iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Igather(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                   long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm,
                   iCC_g_Request* request);
long iCC_g_Igatherv(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                    long* recv_counts, long* displs, iCC_g_Datatype recv_type, long root,
                    iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Iscatter(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                    long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm,
                    iCC_g_Request* request);
long iCC_g_Iscatterv(void* send, long* send_counts, long* displs, iCC_g_Datatype send_type,
                     void* recv, long recv_count, iCC_g_Datatype recv_type, long root,
                     iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Iallgather(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                      long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm,
                      iCC_g_Request* request);
long iCC_g_Iallgatherv(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                       long* recv_counts, long* displs, iCC_g_Datatype recv_type, iCC_g_Comm comm,
                       iCC_g_Request* request);
long iCC_g_Ialltoall(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                     long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm,
                     iCC_g_Request* request);
long iCC_g_Ialltoallv(void* send, long* send_counts, long* send_displs, iCC_g_Datatype send_type,
                      void* recv, long* recv_counts, long* recv_displs, iCC_g_Datatype recv_type,
                      iCC_g_Comm comm, iCC_g_Request* request);

/* ---- Persistent collectives. Making one is collective, and waits for the other ranks. They may
 * then be started in any order. */

long iCC_g_Start(iCC_g_Request* request);
long iCC_g_Startall(long count, iCC_g_Request* requests);

long iCC_g_Barrier_init(iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Bcast_init(void* buffer, long count, iCC_g_Datatype type, long root, iCC_g_Comm comm,
                      iCC_g_Request* request);
long iCC_g_Reduce_init(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                       long root, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Allreduce_init(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                          iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Reduce_scatter_init(void* send, void* recv, long* counts, iCC_g_Datatype type,
                               iCC_g_Op op, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Reduce_scatter_block_init(void* send, void* recv, long count, iCC_g_Datatype type,
                                     iCC_g_Op op, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Scan_init(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                     iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Exscan_init(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                       iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Gather_init(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                       long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm,
                       iCC_g_Request* request);
long iCC_g_Gatherv_init(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                        long* recv_counts, long* displs, iCC_g_Datatype recv_type, long root,
                        iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Scatter_init(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                        long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm,
                        iCC_g_Request* request);
long iCC_g_Scatterv_init(void* send, long* send_counts, long* displs, iCC_g_Datatype send_type,
                         void* recv, long recv_count, iCC_g_Datatype recv_type, long root,
                         iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Allgather_init(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                          long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm,
                          iCC_g_Request* request);
long iCC_g_Allgatherv_init(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                           long* recv_counts, long* displs, iCC_g_Datatype recv_type,
                           iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Alltoall_init(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                         long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm,
                         iCC_g_Request* request);
long iCC_g_Alltoallv_init(void* send, long* send_counts, long* send_displs,
                          iCC_g_Datatype send_type, void* recv, long* recv_counts,
                          long* recv_displs, iCC_g_Datatype recv_type, iCC_g_Comm comm,
                          iCC_g_Request* request);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif /* ICC_REQUEST_H */
