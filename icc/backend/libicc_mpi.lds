/* What libicc_mpi.so exports: MPI's entry points, in their C and Fortran spellings. */
{
  global:
    MPI_*;
    mpi_*;
  local:
    *;
};
