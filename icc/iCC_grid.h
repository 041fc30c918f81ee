/* The grids and halo exchanges of the C interface. */
#ifndef ICC_GRID_H
#define ICC_GRID_H

#include "iCC_group.h"

/* NOLINTBEGIN: this is C, and follows InterCom's names. */

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Making grids. Ranks keep their order, and the last coordinate varies fastest. */

/* Lengths of 0 are chosen, as evenly as can be. Null periods mean that no axis is periodic. */
long iCC_g_Cart_create(iCC_g_Comm comm, long ndims, const long* dims, const long* periods,
                       iCC_g_Comm* result);
long iCC_g_Cart_sub(iCC_g_Comm comm, const long* remain_dims, iCC_g_Comm* result);

/* ---- Local questions. A place beyond the grid's edge has the rank iCC_g_PROC_NULL. */

long iCC_g_Cartdim_get(iCC_g_Comm comm, long* ndims); /* iCC_g_UNDEFINED if it is no grid. */
long iCC_g_Cart_get(iCC_g_Comm comm, long maxdims, long* dims, long* periods,
                    long* coords); /* Any of the arrays may be null. */
long iCC_g_Cart_coords(iCC_g_Comm comm, long rank, long maxdims, long* coords);
long iCC_g_Cart_rank(iCC_g_Comm comm, const long* coords, long* rank);
long iCC_g_Cart_shift(iCC_g_Comm comm, long axis, long distance, long* source, long* dest);

/* ---- Every rank sends its buffer some way along an axis. The two buffers may overlap. */

long iCC_g_Shift(const void* send, void* recv, long count, iCC_g_Datatype type, long axis,
                 long distance, iCC_g_Comm comm);
long iCC_g_Ishift(const void* send, void* recv, long count, iCC_g_Datatype type, long axis,
                  long distance, iCC_g_Comm comm, iCC_g_Request* request);

/* ---- Fills the ghost cells of a row-major array from the neighbours. Along each axis of the grid
 * it has widths[axis] ghost cells, extents[axis] cells of its own, and as many ghost cells again.
 * With `corners`, the diagonal neighbours fill those that are ghosts along several axes. */

long iCC_g_Halo_exchange(void* array, const long* extents, const long* widths, long corners,
                         iCC_g_Datatype type, iCC_g_Comm comm);
long iCC_g_Ihalo_exchange(void* array, const long* extents, const long* widths, long corners,
                          iCC_g_Datatype type, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_g_Halo_exchange_init(void* array, const long* extents, const long* widths, long corners,
                              iCC_g_Datatype type, iCC_g_Comm comm, iCC_g_Request* request);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif /* ICC_GRID_H */
