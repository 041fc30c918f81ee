/* The point-to-point messages of the C interface. */
#ifndef ICC_MESSAGE_H
#define ICC_MESSAGE_H

#include "iCC_group.h"

/* NOLINTBEGIN: this is C, and follows InterCom's names. */

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define iCC_g_PROC_NULL (-32765) /* A send to it, or a receive from it, does nothing. */
#define iCC_g_ANY_SOURCE (-32764)
#define iCC_g_ANY_TAG (-1)
#define iCC_g_TAG_UB 2147483647 /* The highest tag. */

/* What a receive or a probe found. Pass null for one that is not wanted. */
typedef struct status_struct {
  long source;
  long tag;
  long count; /* Whole elements of the call's datatype. */
  long bytes;
} iCC_g_Status;

long iCC_g_Send(const void* buffer, long count, iCC_g_Datatype type, long dest, long tag,
                iCC_g_Comm comm);
long iCC_g_Recv(void* buffer, long count, iCC_g_Datatype type, long source, long tag,
                iCC_g_Comm comm, iCC_g_Status* status);

/* The two buffers may overlap. */
long iCC_g_Sendrecv(const void* send, long send_count, iCC_g_Datatype send_type, long dest,
                    long send_tag, void* recv, long recv_count, iCC_g_Datatype recv_type,
                    long source, long recv_tag, iCC_g_Comm comm, iCC_g_Status* status);

/* These describe the message that a receive would take, and leave it where it is. */
long iCC_g_Probe(iCC_g_Datatype type, long source, long tag, iCC_g_Comm comm, iCC_g_Status* status);
long iCC_g_Iprobe(iCC_g_Datatype type, long source, long tag, iCC_g_Comm comm, long* flag,
                  iCC_g_Status* status);

/* ---- Non-blocking messages. The call that completes the request writes the status. */

long iCC_g_Isend(const void* buffer, long count, iCC_g_Datatype type, long dest, long tag,
                 iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Irecv(void* buffer, long count, iCC_g_Datatype type, long source, long tag,
                 iCC_g_Comm comm, iCC_g_Status* status, iCC_g_Request* request);
long iCC_g_Isendrecv(const void* send, long send_count, iCC_g_Datatype send_type, long dest,
                     long send_tag, void* recv, long recv_count, iCC_g_Datatype recv_type,
                     long source, long recv_tag, iCC_g_Comm comm, iCC_g_Status* status,
                     iCC_g_Request* request);

/* Ends a receive that no message has matched, and sets the flag if it did. Either way, the request
 * must still be completed. */
long iCC_g_Cancel(iCC_g_Request* request, long* flag);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif /* ICC_MESSAGE_H */
