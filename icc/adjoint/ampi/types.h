/* The types of Adjoinable MPI. With AMPI_FORTRANCOMPATIBLE defined, the enumerations are passed as
 * int and a request is an MPI_Request. One library serves both variants. */
#ifndef AMPI_TYPES_H
#define AMPI_TYPES_H

#include <mpi.h>

#include "linkage.h"

/* NOLINTBEGIN: this is C, and Adjoinable MPI fixed its names. */
AMPI_BEGIN_DECLARATIONS

/* Names the peer's call. */
enum AMPI_PairedWith_E {
  AMPI_TO_RECV,
  AMPI_FROM_SEND,
  AMPI_TO_IRECV_WAIT,
  AMPI_TO_IRECV_WAITALL,
  AMPI_FROM_ISEND_WAIT,
  AMPI_FROM_ISEND_WAITALL,
  AMPI_FROM_BSEND,
  AMPI_FROM_RSEND
};

/* Says what a recorded action undoes. */
enum AMPI_CallCode_E {
  AMPI_RECV,
  AMPI_SEND,
  AMPI_IRECV_WAIT,
  AMPI_IRECV_WAITALL,
  AMPI_ISEND_WAIT,
  AMPI_ISEND_WAITALL,
  AMPI_BSEND,
  AMPI_RSEND,
  AMPI_ISEND,
  AMPI_IRECV,
  AMPI_WAIT,
  AMPI_GATHER,
  AMPI_SCATTER,
  AMPI_ALLGATHER,
  AMPI_GATHERV,
  AMPI_SCATTERV,
  AMPI_ALLGATHERV,
  AMPI_BCAST,
  AMPI_REDUCE,
  AMPI_ALLREDUCE,
  AMPI_BARRIER,
  AMPI_GET,
  AMPI_PUT,
  AMPI_WIN_CREATE,
  AMPI_WIN_FENCE,
  AMPI_WIN_FREE
};

enum AMPI_Request_origin_E { AMPI_SEND_ORIGIN, AMPI_RECV_ORIGIN };

enum AMPI_Activity_E { AMPI_PASSIVE, AMPI_ACTIVE };

/* The elements that are differentiated: the AD tool's double and float, or in a program with no
 * tool plain ones. The first call of the library sets these. */
extern MPI_Datatype AMPI_ADOUBLE, AMPI_AFLOAT;

/* Programs may read the arguments of the call here. The adjoint fields stay null. */
struct AMPI_Request_S {
  void *buf, *adjointBuf;
  int count;
  MPI_Datatype datatype;
  int endPoint, tag;
  enum AMPI_PairedWith_E pairedWith;
  MPI_Comm comm;
  void* adjointTempBuf;
  int adjointCount;
  MPI_Request plainRequest, bwRequest, tracedRequest, shadowRequest;
  enum AMPI_Request_origin_E origin;
  void* idx; /* The library's own. */
};

#ifdef AMPI_FORTRANCOMPATIBLE
extern MPI_Datatype AMPI_ADOUBLE_PRECISION, AMPI_AREAL;
typedef int AMPI_PairedWith, AMPI_CallCode, AMPI_Request_origin, AMPI_Activity;
typedef MPI_Request AMPI_Request;
#define AMPI_TAKES_REQUEST(name) __asm__(#name "_by_handle")
#else
typedef enum AMPI_PairedWith_E AMPI_PairedWith;
typedef enum AMPI_CallCode_E AMPI_CallCode;
typedef enum AMPI_Request_origin_E AMPI_Request_origin;
typedef enum AMPI_Activity_E AMPI_Activity;
typedef struct AMPI_Request_S AMPI_Request;
#define AMPI_TAKES_REQUEST(name)
#endif

/* The active gets and puts of the current epoch. */
typedef struct AMPI_Win_stack_S AMPI_Win_stack;

/* Copies share their state. */
typedef struct {
  void **map, *base, *idx;
  MPI_Aint size;
  AMPI_Win_stack* req_stack;
  MPI_Win** plainWindow;
  int num_reqs;
  MPI_Comm comm;
  MPI_Aint disp;
} AMPI_Win;

AMPI_END_DECLARATIONS
/* NOLINTEND */

#endif /* AMPI_TYPES_H */
