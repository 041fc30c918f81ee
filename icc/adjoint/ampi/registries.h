/* Tables that AD tools consult: derived types, user operators, requests and windows. */
#ifndef AMPI_REGISTRIES_H
#define AMPI_REGISTRIES_H

#include "types.h"

/* NOLINTBEGIN: this is C, and Adjoinable MPI fixed its names. */
AMPI_BEGIN_DECLARATIONS

/* ---- Parallel arrays of `size` entries, with room for `preAlloc`. p_ means the packed layout. */

typedef struct {
  int size, preAlloc, *num_actives;
  MPI_Aint *first_active_blocks, *last_active_blocks;
  int* last_active_block_lengths;
  MPI_Datatype* derived_types;
  int *counts, **arrays_of_blocklengths;
  MPI_Aint** arrays_of_displacements;
  MPI_Datatype** arrays_of_types;
  MPI_Aint *lbs, *extents;
  MPI_Datatype* packed_types;
  int** arrays_of_p_blocklengths;
  MPI_Aint** arrays_of_p_displacements;
  MPI_Datatype** arrays_of_p_types;
  MPI_Aint* p_extents;
} derivedTypeData;

typedef struct {
  int size, preAlloc;
  MPI_Op* ops;
  MPI_User_function** functions;
  int* commutes;
} userDefinedOpData;

/* Each table is made on first use, and again after it has been released. */
derivedTypeData* getDTypeData(void);
userDefinedOpData* getUOpData(void);
void releaseDTypeData(void);
void releaseUOpData(void);

void addDTypeData(derivedTypeData* dat, int count, int array_of_blocklengths[],
                  MPI_Aint array_of_displacements[], MPI_Datatype array_of_types[],
                  MPI_Aint lower_bound, MPI_Aint extent, int array_of_p_blocklengths[],
                  MPI_Aint array_of_p_displacements[], MPI_Datatype array_of_p_types[],
                  MPI_Aint p_extent, MPI_Datatype* newtype, MPI_Datatype* packed_type);
void addUOpData(userDefinedOpData* dat, MPI_Op* op, MPI_User_function* function, int commute);

/* An index, or -1. */
int derivedTypeIdx(MPI_Datatype datatype);
int userDefinedOpIdx(MPI_Op op);
int isDerivedType(int dt_idx);
int isUserDefinedOp(int uop_idx);

/* ---- Stored copies. read copies out the oldest match, and get removes it too. A request matches
 * by plainRequest, or by tracedRequest if `traced`. If nothing matches, the job ends. */

void BK_AMPI_put_AMPI_Request(struct AMPI_Request_S* ampiRequest);
void BK_AMPI_get_AMPI_Request(MPI_Request* request, struct AMPI_Request_S* ampiRequest, int traced);
void BK_AMPI_read_AMPI_Request(MPI_Request* request, struct AMPI_Request_S* ampiRequest,
                               int traced);

void BK_AMPI_put_AMPI_Win(AMPI_Win* ampiWin);
void BK_AMPI_get_AMPI_Win(MPI_Win* win, AMPI_Win* ampiWin);
void BK_AMPI_read_AMPI_Win(MPI_Win* win, AMPI_Win* ampiWin);

AMPI_END_DECLARATIONS
/* NOLINTEND */

#endif /* AMPI_REGISTRIES_H */
