/* Global memory regions: memory that a group allocates jointly, a slice on each member, and reaches
 * one-sidedly. The names and layouts are those of ARMCI-MPI's layer, which this can replace. */
#ifndef ICC_GMR_H
#define ICC_GMR_H

#include <mpi.h>

/* NOLINTBEGIN: this is C, and ARMCI-MPI fixed its names. */

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Define GMR_WITHOUT_ARMCI to ignore an installed ARMCI. */
#if defined(__has_include) && !defined(GMR_WITHOUT_ARMCI)
#if __has_include(<armcix.h>)
#include <armci.h>
#include <armcix.h>
#endif
#endif

#ifndef ARMCI_MPI
typedef long armci_size_t;

/* Only comm needs to be set. */
typedef struct {
  MPI_Comm comm, noncoll_pgroup_comm;
  int *grp_to_abs, *abs_to_grp;
  int rank, size;
} ARMCI_Group;
#endif

typedef armci_size_t gmr_size_t;

typedef struct {
  void* base; /* In its owner's address space. */
  gmr_size_t size;
} gmr_slice_t;

/* Private state follows the last field, so only the library can make one. */
typedef struct gmr_s {
  MPI_Win window;
  ARMCI_Group group; /* A shallow copy. */
  struct gmr_s *prev, *next;
  gmr_slice_t* slices; /* By world rank. Non-members have {NULL, 0}. */
  int nslices;
} gmr_t;

extern gmr_t* gmr_list; /* This process's regions, oldest first. */

/* ---- Collective. The group or communicator must outlive the region. */

/* base_ptrs gets each slice's address by group rank, or NULL for an empty one. If all are empty the
 * result is NULL. So it is after an error, which leaves base_ptrs alone. */
gmr_t* gmr_create(gmr_size_t local_size, void** base_ptrs, ARMCI_Group* group);
gmr_t* gmr_create_on_mpi(gmr_size_t local_size, void** base_ptrs, MPI_Comm comm);

struct comm_struct; /* An iCC_g_Comm, which may be freed first. */
gmr_t* gmr_create_on_icc(gmr_size_t local_size, void** base_ptrs, struct comm_struct* comm);

/* Some members may pass a NULL region. A NULL group stands for the region's own. */
void gmr_destroy(gmr_t* mreg, ARMCI_Group* group);
int gmr_destroy_all(void);

/* ---- Local. proc and target are world ranks. */

gmr_t* gmr_lookup(void* ptr, int proc);
void gmr_progress(void);

/* The rest return 0. A bad argument is printed, and goes to the error handler of the group's
 * communicator; if that returns, so does the function, with an MPI error class.
 *
 * Transfers merely start. They are ordered for each origin and location, and atomic for each
 * element, except across nodes in a type that mixes predefined ones. A remote MPI_BOTTOM is the
 * start of the slice. */

int gmr_get(gmr_t* mreg, void* src, void* dst, int size, int target);
int gmr_put(gmr_t* mreg, void* src, void* dst, int size, int target);
int gmr_accumulate(gmr_t* mreg, void* src, void* dst, int count, MPI_Datatype type, int proc);
int gmr_get_accumulate(gmr_t* mreg, void* src, void* out, void* dst, int count, MPI_Datatype type,
                       MPI_Op op, int proc);
int gmr_fetch_and_op(gmr_t* mreg, void* src, void* out, void* dst, MPI_Datatype type, MPI_Op op,
                     int proc);

int gmr_get_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type, void* dst,
                  int dst_count, MPI_Datatype dst_type, int proc);
int gmr_put_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type, void* dst,
                  int dst_count, MPI_Datatype dst_type, int proc);
int gmr_accumulate_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type, void* dst,
                         int dst_count, MPI_Datatype dst_type, int proc);
int gmr_get_accumulate_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type,
                             void* out, int out_count, MPI_Datatype out_type, void* dst,
                             int dst_count, MPI_Datatype dst_type, MPI_Op op, int proc);

/* With local_only, sources can be reused and results have arrived; without, targets are updated
 * too. */
int gmr_flush(gmr_t* mreg, int proc, int local_only);
int gmr_flushall(gmr_t* mreg, int local_only);

/* Reconciles the caller's own loads and stores with the transfers. */
int gmr_sync(gmr_t* mreg);

/* A region starts locked, which lets transfers be made. */
int gmr_lockall(gmr_t* mreg);
int gmr_unlockall(gmr_t* mreg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif /* ICC_GMR_H */
