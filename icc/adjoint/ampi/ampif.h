! Adjoinable MPI for Fortran, in fixed or free form. Each subroutine
! takes the parameters of its C function, with integers for handles,
! and then an error code. Like those of MPI, they have no interfaces.
      INCLUDE 'mpif.h'

      INTEGER AMPI_PASSIVE, AMPI_ACTIVE
      PARAMETER (AMPI_PASSIVE=0, AMPI_ACTIVE=1)

! A pairing names the call at the other end of a message.
      INTEGER AMPI_TO_RECV, AMPI_FROM_SEND
      PARAMETER (AMPI_TO_RECV=0, AMPI_FROM_SEND=1)
      INTEGER AMPI_TO_IRECV_WAIT, AMPI_TO_IRECV_WAITALL
      PARAMETER (AMPI_TO_IRECV_WAIT=2, AMPI_TO_IRECV_WAITALL=3)
      INTEGER AMPI_FROM_ISEND_WAIT, AMPI_FROM_ISEND_WAITALL
      PARAMETER (AMPI_FROM_ISEND_WAIT=4, AMPI_FROM_ISEND_WAITALL=5)
      INTEGER AMPI_FROM_BSEND, AMPI_FROM_RSEND
      PARAMETER (AMPI_FROM_BSEND=6, AMPI_FROM_RSEND=7)

! The first call of the library sets these to the plain types.
      INTEGER AMPI_ADOUBLE_PRECISION, AMPI_AREAL
      COMMON /ACTIVE_TYPES/ AMPI_ADOUBLE_PRECISION, AMPI_AREAL
