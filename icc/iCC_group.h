/* InterCom's group interface: collective communication for C (C99 and later) and C++.
 *
 * Each function means what the MPI function of its name means, with long for int, and returns
 * iCC_g_OK or an iCC_g_ERROR_ code. Programs repeat these prototypes, so none takes const. */
#ifndef ICC_GROUP_H
#define ICC_GROUP_H

/* NOLINTBEGIN: this is C, and InterCom fixed its names. */

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Constants */

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif
#ifndef YES
#define YES 1
#endif
#ifndef NO
#define NO 0
#endif

#define iCC_g_UNDEFINED (-32766)
#define iCC_g_IN_PLACE ((void*)-1)

#define iCC_g_IDENT 0
#define iCC_g_CONGRUENT 1
#define iCC_g_SIMILAR 2
#define iCC_g_UNEQUAL 3

/* ---- Errors */

#define iCC_g_OK 0
#define iCC_g_ERROR_NULL 1 /* A required pointer is null. */
#define iCC_g_ERROR_COMM_NULL 2
#define iCC_g_ERROR_GROUP_NULL 3
#define iCC_g_ERROR_GROUP_EMPTY 4 /* Members are taken from an empty group. */
#define iCC_g_ERROR_OP_NULL 5
#define iCC_g_ERROR_DATATYPE_NULL 6
#define iCC_g_ERROR_DATATYPE_MISMATCH 7 /* The operator is not for this datatype. */
#define iCC_g_ERROR_INTERCOMMUNICATOR 8 /* The call needs the other kind of communicator. */
#define iCC_g_ERROR_ROOT 9
#define iCC_g_ERROR_MYPOS 10      /* A rank is out of range or repeated. */
#define iCC_g_ERROR_MEMBERSHIP 11 /* A group is no subset of the communicator's. */
#define iCC_g_ERROR_NO_INITIALIZATION 12
#define iCC_g_ERROR_MALLOC 13
#define iCC_g_ERROR_UNEQUAL_COUNTS 14
#define iCC_g_ERROR_BLOCK_SIZE 15 /* A mesh shape or segment size does not fit. */
#define iCC_g_ERROR_COUNT 16      /* A count is negative or too large. */
#define iCC_g_ERROR_SETTING 17    /* An ICC_ environment variable is bad. */
#define iCC_g_ERROR_MISMATCH 18   /* The ranks disagree about a call. */
#define iCC_g_ERROR_TIMEOUT 19
#define iCC_g_ERROR_TRANSPORT 20 /* The host MPI failed. */
#define iCC_g_ERROR_ARGUMENT 21  /* Any other bad argument. */
#define iCC_g_ERROR_LIMIT 22     /* One of the library's limits is reached. */

/* What a code means. */
const char* iCC_g_Error_string(long code);

/* The cause and cure of this thread's latest failure, valid until its next; "" if none. */
const char* iCC_g_Error_detail(void);

/* ---- Handles. Programs may read these fields. Private state follows the last, so only the
 * library can make one of these structs. */

typedef enum {
  iCC_g_INTenum = 1,
  iCC_g_LONGenum,
  iCC_g_FLOATenum,
  iCC_g_DOUBLEenum,
  iCC_g_BYTEenum,
  iCC_g_CHARenum,
  iCC_g_LOGICALenum,
  iCC_g_FLOAT16enum,
  iCC_g_BFLOAT16enum,
  iCC_g_INT8enum,
  iCC_g_INT16enum,
  iCC_g_UINT8enum,
  iCC_g_UINT16enum,
  iCC_g_UINT32enum,
  iCC_g_UINT64enum
} iCC_g_DATATYPE_NAME;

typedef struct datatype_struct {
  iCC_g_DATATYPE_NAME datatype_name;
  long size; /* In bytes. */
} iCC_g_tDatatype, *iCC_g_Datatype;

/* Sets inout[i] = in[i] op inout[i]. */
typedef void iCC_g_Uop(void* in, void* inout, long* count, iCC_g_Datatype* type);

typedef struct op_struct {
  iCC_g_Uop* uop;
  iCC_g_DATATYPE_NAME datatype_name;
  long commute;
} iCC_g_tOp, *iCC_g_Op;

/* Lists hold world ranks in group order. Divisors ascend from 1 to the number itself. */
typedef struct group_struct {
  long ref;   /* How many references there are. */
  long mypos; /* The caller's index in list, or iCC_g_UNDEFINED. */
  long nlist;
  long* list;
  long ndiv;
  long* div;      /* The divisors of nlist. */
  long mypos_row; /* The caller's index in rowlist. */
  long mypos_col; /* The caller's index in collist. */
  long nrowlist;
  long ncollist;
  long* rowlist; /* The members in the caller's mesh row. */
  long* collist; /* The members in the caller's mesh column. */
  long nrdiv;
  long ncdiv;
  long* rdiv; /* The divisors of nrowlist. */
  long* cdiv; /* The divisors of ncollist. */
} iCC_g_tgroup, *iCC_g_Group;

typedef struct comm_struct {
  long inter_flag;
  long source;             /* The caller's rank. */
  iCC_g_Group group;       /* In an inter-communicator, the remote group. */
  iCC_g_Group local_group; /* In an inter-communicator, the caller's group; otherwise null. */
  void** attrib;           /* attrib[key] is the value of each attribute that has been put. */
} iCC_g_tcomm, *iCC_g_Comm;

typedef struct request_struct* iCC_g_Request;

#define iCC_g_DATATYPE_NULL ((iCC_g_Datatype)0)
#define iCC_g_OP_NULL ((iCC_g_Op)0)
#define iCC_g_GROUP_NULL ((iCC_g_Group)0)
#define iCC_g_COMM_NULL ((iCC_g_Comm)0)
#define iCC_g_REQUEST_NULL ((iCC_g_Request)0)

extern iCC_g_Group iCC_g_GROUP_EMPTY;
extern iCC_g_Comm iCC_g_COMM_WORLD;
extern iCC_g_Comm iCC_g_COMM_SELF;

/* ---- Starting and stopping */

extern long iCC_g_INIT;  /* Nonzero while initialised. */
extern long iCC_g_DEBUG; /* Nonzero logs each call's algorithm. */

/* Vectors of at most this many bytes take the short-vector algorithm. Write it between calls, with
 * the same value on every member. */
extern long iCC_g_THRESHOLD;

/* Either starts the library, and MPI if the program has not. Repeats are harmless. */
void iCC_initialize(void);
long iCC_g_Group_init(void);

/* Optional: MPI that the library started is also finalised at a successful exit. */
long iCC_g_Finalize(void);

/* ---- Datatypes */

extern iCC_g_Datatype iCC_g_int_dtype, iCC_g_long_dtype, iCC_g_float_dtype, iCC_g_double_dtype,
    iCC_g_byte_dtype, iCC_g_char_dtype, iCC_g_logical_dtype, iCC_g_float16_dtype,
    iCC_g_bfloat16_dtype, iCC_g_int8_dtype, iCC_g_int16_dtype, iCC_g_uint8_dtype,
    iCC_g_uint16_dtype, iCC_g_uint32_dtype, iCC_g_uint64_dtype;

#define iCC_g_INT iCC_g_int_dtype
#define iCC_g_LONG iCC_g_long_dtype
#define iCC_g_FLOAT iCC_g_float_dtype
#define iCC_g_DOUBLE iCC_g_double_dtype
#define iCC_g_BYTE iCC_g_byte_dtype
#define iCC_g_CHAR iCC_g_char_dtype
#define iCC_g_LOGICAL iCC_g_logical_dtype
#define iCC_g_FLOAT16 iCC_g_float16_dtype   /* IEEE binary16. */
#define iCC_g_BFLOAT16 iCC_g_bfloat16_dtype /* The upper half of a float. */

/* The integers of <stdint.h>. */
#define iCC_g_INT8 iCC_g_int8_dtype
#define iCC_g_INT16 iCC_g_int16_dtype
#define iCC_g_INT32 iCC_g_int_dtype
#define iCC_g_INT64 iCC_g_long_dtype
#define iCC_g_UINT8 iCC_g_uint8_dtype
#define iCC_g_UINT16 iCC_g_uint16_dtype
#define iCC_g_UINT32 iCC_g_uint32_dtype
#define iCC_g_UINT64 iCC_g_uint64_dtype

/* Fortran's logical values: 1 and 0 unless the program writes others. */
extern long iCC_g_F_TRUE, iCC_g_F_FALSE;

#define iCC_g_FROM_F_LOGICAL(x) ((x) ? TRUE : FALSE)
#define iCC_g_TO_F_LOGICAL(x) ((x) ? iCC_g_F_TRUE : iCC_g_F_FALSE)

/* ---- Operators, and the functions that they apply */

extern iCC_g_Op iCC_g_DMAX, iCC_g_DMIN, iCC_g_DSUM, iCC_g_DPROD; /* double */
extern iCC_g_Op iCC_g_SMAX, iCC_g_SMIN, iCC_g_SSUM, iCC_g_SPROD; /* float, 16-bit too */
extern iCC_g_Op iCC_g_IMAX, iCC_g_IMIN, iCC_g_ISUM, iCC_g_IPROD; /* integers */
extern iCC_g_Op iCC_g_BAND, iCC_g_BOR, iCC_g_BXOR;               /* integers, byte */
extern iCC_g_Op iCC_g_LAND, iCC_g_LOR, iCC_g_LXOR;               /* logical */

iCC_g_Uop iCC_dhigh, iCC_dlow, iCC_dsum, iCC_dprod;
iCC_g_Uop iCC_shigh, iCC_slow, iCC_ssum, iCC_sprod;
iCC_g_Uop iCC_ihigh, iCC_ilow, iCC_isum, iCC_iprod;
iCC_g_Uop iCC_iand, iCC_ior, iCC_ixor;
iCC_g_Uop iCC_land, iCC_lor, iCC_lxor;

long iCC_g_Op_create(iCC_g_Uop* function, iCC_g_Datatype type, long commute, iCC_g_Op* op);
long iCC_g_Op_free(iCC_g_Op* op);

/* ---- Collectives. Null displacements mean blocks packed in rank order. */

long iCC_g_Barrier(iCC_g_Comm comm);
long iCC_g_Bcast(void* buffer, long count, iCC_g_Datatype type, long root, iCC_g_Comm comm);

long iCC_g_Reduce(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op, long root,
                  iCC_g_Comm comm);
long iCC_g_Allreduce(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                     iCC_g_Comm comm);
long iCC_g_Reduce_scatter(void* send, void* recv, long* counts, iCC_g_Datatype type, iCC_g_Op op,
                          iCC_g_Comm comm);
long iCC_g_Reduce_scatter_block(void* send, void* recv, long count, iCC_g_Datatype type,
                                iCC_g_Op op, iCC_g_Comm comm);
long iCC_g_Scan(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                iCC_g_Comm comm);
long iCC_g_Exscan(void* send, void* recv, long count, iCC_g_Datatype type, iCC_g_Op op,
                  iCC_g_Comm comm);

long iCC_g_Gather(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                  long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm);
long iCC_g_Gatherv(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                   long* recv_counts, long* displs, iCC_g_Datatype recv_type, long root,
                   iCC_g_Comm comm);
long iCC_g_Scatter(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                   long recv_count, iCC_g_Datatype recv_type, long root, iCC_g_Comm comm);
long iCC_g_Scatterv(void* send, long* send_counts, long* displs, iCC_g_Datatype send_type,
                    void* recv, long recv_count, iCC_g_Datatype recv_type, long root,
                    iCC_g_Comm comm);
long iCC_g_Allgather(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                     long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm);
long iCC_g_Allgatherv(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                      long* recv_counts, long* displs, iCC_g_Datatype recv_type, iCC_g_Comm comm);
long iCC_g_Alltoall(void* send, long send_count, iCC_g_Datatype send_type, void* recv,
                    long recv_count, iCC_g_Datatype recv_type, iCC_g_Comm comm);
long iCC_g_Alltoallv(void* send, long* send_counts, long* send_displs, iCC_g_Datatype send_type,
                     void* recv, long* recv_counts, long* recv_displs, iCC_g_Datatype recv_type,
                     iCC_g_Comm comm);

/* Every rank gets the sum of all ranks' floats or doubles, rounded once. Counts may differ. */
long iCC_g_Exact_sum(void* values, long count, iCC_g_Datatype type, void* result, iCC_g_Comm comm);

/* Names the algorithm that the latest collective on comm ran. The text is static. */
long iCC_g_Comm_algorithm(iCC_g_Comm comm, const char** name);

/* ---- Groups */

long iCC_g_Group_size(iCC_g_Group group, long* size);
long iCC_g_Group_rank(iCC_g_Group group, long* rank);
long iCC_g_Group_compare(iCC_g_Group first, iCC_g_Group second, long* result);
long iCC_g_Group_translate_ranks(iCC_g_Group from, long n, long* ranks, iCC_g_Group to,
                                 long* translated);
long iCC_g_Group_incl(iCC_g_Group group, long n, long* ranks, iCC_g_Group* result);
long iCC_g_Group_excl(iCC_g_Group group, long n, long* ranks, iCC_g_Group* result);
long iCC_g_Group_range_incl(iCC_g_Group group, long n, long ranges[][3], iCC_g_Group* result);
long iCC_g_Group_range_excl(iCC_g_Group group, long n, long ranges[][3], iCC_g_Group* result);
long iCC_g_Group_union(iCC_g_Group first, iCC_g_Group second, iCC_g_Group* result);
long iCC_g_Group_intersection(iCC_g_Group first, iCC_g_Group second, iCC_g_Group* result);
long iCC_g_Group_difference(iCC_g_Group first, iCC_g_Group second, iCC_g_Group* result);
long iCC_g_Group_free(iCC_g_Group* group);

/* ---- Communicators */

long iCC_g_Comm_size(iCC_g_Comm comm, long* size);
long iCC_g_Comm_rank(iCC_g_Comm comm, long* rank);
long iCC_g_Comm_group(iCC_g_Comm comm, iCC_g_Group* group);
long iCC_g_Comm_compare(iCC_g_Comm first, iCC_g_Comm second, long* result);
long iCC_g_Comm_dup(iCC_g_Comm comm, iCC_g_Comm* result);
long iCC_g_Comm_create(iCC_g_Comm comm, iCC_g_Group group, iCC_g_Comm* result);
long iCC_g_Comm_split(iCC_g_Comm comm, long color, long key, iCC_g_Comm* result);
long iCC_g_Comm_free(iCC_g_Comm* comm);

/* Collective: the members of comm in the caller's mesh row, or column. All of them must
 * ask for the same of the two. */
long iCC_g_Comm_row(iCC_g_Comm comm, iCC_g_Comm* result);
long iCC_g_Comm_col(iCC_g_Comm comm, iCC_g_Comm* result);

/* ---- Inter-communicators */

long iCC_g_Comm_test_inter(iCC_g_Comm comm, long* flag);
long iCC_g_Comm_remote_size(iCC_g_Comm comm, long* size);
long iCC_g_Comm_remote_group(iCC_g_Comm comm, iCC_g_Group* group);
long iCC_g_Intercomm_create(iCC_g_Comm local_comm, long local_leader, iCC_g_Comm peer_comm,
                            long remote_leader, long tag, iCC_g_Comm* result);
long iCC_g_Intercomm_merge(iCC_g_Comm comm, long high, iCC_g_Comm* result);

/* ---- Attributes. value_out, and Attr_get's value, are the address of a void *. */

typedef long iCC_g_Copy_function(iCC_g_Comm comm, long keyval, void* extra_state, void* value_in,
                                 void* value_out, long* flag);
typedef long iCC_g_Delete_function(iCC_g_Comm comm, long keyval, void* value, void* extra_state);

#define iCC_g_KEYVAL_INVALID (-1)
#define iCC_g_NULL_COPY_FN ((iCC_g_Copy_function*)0)
#define iCC_g_NULL_DELETE_FN ((iCC_g_Delete_function*)0)
iCC_g_Copy_function iCC_g_DUP_FN;

long iCC_g_Keyval_create(iCC_g_Copy_function* copy_fn, iCC_g_Delete_function* delete_fn,
                         long* keyval, void* extra_state);
long iCC_g_Keyval_free(long* keyval);
long iCC_g_Attr_put(iCC_g_Comm comm, long keyval, void* value);
long iCC_g_Attr_get(iCC_g_Comm comm, long keyval, void* value, long* flag);
long iCC_g_Attr_delete(iCC_g_Comm comm, long keyval);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#include "iCC_grid.h"
#include "iCC_message.h"
#include "iCC_request.h"

#endif /* ICC_GROUP_H */
