// Fortran's Init, Init_thread and Finalize. Those that they replace do nothing but call PMPI_X.
#include "icc/backend/fortran/entry_point.h"

#if defined(ICC_FORTRAN_FOR_OPEN_MPI) || defined(ICC_FORTRAN_FOR_MPICH)

ICC_FORTRAN(init, INIT, MPI_Init(nullptr, nullptr))

ICC_FORTRAN(init_thread, INIT_THREAD, MPI_Init_thread(nullptr, nullptr, *required, provided),
            const MPI_Fint* required, MPI_Fint* provided)

ICC_FORTRAN(finalize, FINALIZE, MPI_Finalize())

#endif
