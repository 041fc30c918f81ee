! Checks each subroutine. The forward sweep must give the host its values, and the adjoints must agree
! with finite differences of the host and with tangent mode.
! With an argument, the program starts MPI itself and never calls AMPI_INIT.
module programs
  implicit none
  include 'ampi/ampif.h'
  integer, parameter :: n = 3, reductions = 14
  integer :: rank, ranks, next, previous, root, comm, op, type, width, ierror
  integer :: counts(0:4), places(0:4), requests(3), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE)
  ! An element is `width` numbers, of which there are up to 2.
  double precision, dimension(0:9 * n * 2 - 1), volatile :: v, d

contains
  subroutine require(holds, claim)
    logical, intent(in) :: holds
    character(*), intent(in) :: claim
    if (holds) return
    print *, 'It is not true that ', claim
    error stop 1
  end subroutine

  subroutine multiply(in, inout, length, datatype)
    integer :: length, datatype
    double precision :: in(length * width), inout(length * width)
    call require(datatype == type, 'an operator gets the datatype')
    inout = in * inout
  end subroutine

  subroutine multiply_tangent(in, in_d, inout, inout_d, length, datatype, shadow_type)
    integer :: length, datatype, shadow_type
    double precision, dimension(length * width) :: in, in_d, inout, inout_d
    call require(datatype == type .and. shadow_type == type, 'a tangent gets the datatypes')
    inout_d = in_d * inout + in * inout_d
    inout = in * inout
  end subroutine

  subroutine multiply_adjoint(in, in_b, inout, inout_b, length, datatype, shadow_type)
    integer :: length, datatype, shadow_type
    double precision, dimension(length * width) :: in, in_b, inout, inout_b
    call require(datatype == type .and. shadow_type == type, 'an adjoint gets the datatypes')
    in_b = in_b + inout * inout_b
    inout_b = in * inout_b
  end subroutine

#define V(block) v(block * n * width)
#define D(block) d(block * n * width)

  subroutine on_host(step)
#define CALL(name) call MPI_/**/name
#define REDUCTION(name) CALL(name)
#define WAIT_FOR(request, block) call MPI_Wait(request, status, ierror)
#define AWAITALL(count, requests, statuses, ierror)
#define PAIRING(pairing)
#define BUFFER(block) V(block)
#define IN_PLACE MPI_IN_PLACE
#define TYPE type
#define PLACES places
#define OPERAND(block) V(block)
#define OPERAND_IN_PLACE MPI_IN_PLACE
#define TYPES type
#define OPERATOR op
#include "programs.F90.inc"
  end subroutine

#undef AWAITALL
#undef PAIRING
#define AWAITALL CALL(Awaitall)
#define PAIRING(pairing) , pairing

  subroutine plain(step)
#define CALL(name) call AMPI_/**/name
#define REDUCTION(name) CALL(name)
#define WAIT_FOR(request, block) CALL(Wait_ST)(request, V(block), status, ierror)
#define BUFFER(block) V(block)
#define IN_PLACE MPI_IN_PLACE
#define TYPE type
#include "programs.F90.inc"
  end subroutine

  subroutine forward(step)
#define CALL(name) call FW_AMPI_/**/name
#define REDUCTION(name) call FWS_AMPI_/**/name
#define WAIT_FOR(request, block) CALL(Wait_ST)(request, V(block), status, ierror)
#define BUFFER(block) V(block)
#define IN_PLACE MPI_IN_PLACE
#define TYPE type
#include "programs.F90.inc"
  end subroutine

#undef OPERAND
#undef OPERAND_IN_PLACE
#undef TYPES
#undef OPERATOR
#define OPERAND(block) V(block), D(block)
#define OPERAND_IN_PLACE MPI_IN_PLACE, MPI_IN_PLACE
#define TYPES type, type

  subroutine reverse(step)
#define CALL(name) call BW_AMPI_/**/name
#define REDUCTION(name) call BWS_AMPI_/**/name
#define WAIT_FOR(request, block) CALL(Wait_ST)(request, D(block), status, ierror)
#define BUFFER(block) D(block)
#define IN_PLACE MPI_IN_PLACE
#define TYPE type
#define OPERATOR op, multiply_adjoint
#include "programs.F90.inc"
  end subroutine

#undef PLACES
#undef OPERATOR

  subroutine tangent(step)
#define CALL(name) call TLS_AMPI_/**/name
#define REDUCTION(name) CALL(name)
#define WAIT_FOR(request, block) CALL(Wait)(request, status, ierror)
#define BUFFER(block) OPERAND(block)
#define IN_PLACE OPERAND_IN_PLACE
#define TYPE type, type
#define PLACES places, places
#define OPERATOR op, multiply_tangent
#include "programs.F90.inc"
  end subroutine

  ! In (-1, 1), and different for each rank and stream.
  function scattered(stream)
    integer, intent(in) :: stream
    double precision :: scattered(size(v))
    integer :: i
    scattered = [(sin(dble(i * i + 31 * rank + 977 * stream)), i=1, size(v))]
  end function

  double precision function dot(vector, stream)
    double precision, intent(in) :: vector(:)
    integer, intent(in) :: stream
    call MPI_Allreduce(sum(vector * scattered(stream)), dot, 1, MPI_DOUBLE_PRECISION, MPI_SUM, comm, ierror)
  end function

  ! The weighted sum of the results. No two ranks have the same value in one place.
  double precision function run(mode, program, along)
    procedure(on_host) :: mode
    integer, intent(in) :: program
    double precision, intent(in) :: along
    integer :: i
    d = scattered(0)
    v = [(0.5d0 + mod(i * 7 + rank * 13, 61) / 64d0, i=1, size(v))] + along * d
    do i = 0, 9
      call mode(10 * program + i)
    end do
    run = dot(v, 1)
  end function

  subroutine check(program)
    integer, intent(in) :: program
    double precision, parameter :: h = 1d-5
    double precision :: slope, result, along_tangent
    integer :: i
    slope = run(on_host, program, h)
    slope = (slope - run(on_host, program, -h)) / (2 * h)
    result = run(on_host, program, 0d0)
    call require(abs(run(plain, program, 0d0) - result) < 1d-11, 'the plain calls are right')
    call require(abs(run(tangent, program, 0d0) - result) < 1d-11, 'tangent mode is right')
    along_tangent = dot(d, 1)
    call require(abs(run(forward, program, 0d0) - result) < 1d-11, 'the forward sweep is right')
    d = scattered(1)
    if (program /= 4) call ADTOOL_AMPI_Turn(V(1), D(1))
    do i = 9, 0, -1
      call reverse(10 * program + i)
    end do
    call require(abs(dot(d, 0) - along_tangent) < 1d-11, 'the dot products agree')
    call require(abs(dot(d, 0) - slope) < 1d-6, 'the finite differences agree')
  end subroutine

  subroutine check_all()
    integer :: i, predefined(4)
    do i = 1, reductions - 1
      call check(i)
    end do
    predefined = [MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX]
    do i = 1, merge(4, 0, width == 1)
      op = predefined(i)
      call check(reductions)
    end do
    call AMPI_Op_create_NT(multiply, .true., op, ierror)
    call check(reductions)
    call AMPI_Op_free_NT(op, ierror)
    call require(op == MPI_OP_NULL, 'a freed operator is null')
  end subroutine

  ! A program that has no adjoint for its operator passes 0, which must not be called.
  subroutine check_missing_adjoint()
    double precision :: x(1), xb(1), y(1), yb(1)
    x = 2
    xb = 0
    yb = 1
    call AMPI_Op_create_NT(multiply, .true., op, ierror)
    call FWS_AMPI_Allreduce(x(1), y(1), 1, type, op, comm, ierror)
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN, ierror)
    call BWS_AMPI_Allreduce(x(1), xb(1), y(1), yb(1), 1, type, type, op, 0, comm, ierror)
    call require(ierror == MPI_ERR_OP, 'an operator without an adjoint is refused')
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL, ierror)
    call BWS_AMPI_Allreduce(x(1), xb(1), y(1), yb(1), 1, type, type, op, multiply_adjoint, comm, ierror)
    call require(xb(1) == ranks * 2**(ranks - 1), 'the refused call can be made again')
    call AMPI_Op_free_NT(op, ierror)
  end subroutine

  subroutine check_thin_calls()
    character(MPI_MAX_PROCESSOR_NAME) :: name, host_name
    integer :: length, host_length, group, copy, made
    call AMPI_Get_processor_name(name, length, ierror)
    call MPI_Get_processor_name(host_name, host_length, ierror)
    call require(name == host_name .and. length == host_length, 'the name is right')
    call AMPI_Pack_size(5, AMPI_AREAL, comm, length, ierror)
    call MPI_Pack_size(5, MPI_REAL, comm, host_length, ierror)
    call require(length == host_length, 'the packed size is right')
    call MPI_Comm_group(comm, group, ierror)
    call TLS_AMPI_Comm_dup_NT(comm, copy, ierror)
    call AMPI_Comm_create(copy, group, made, ierror)
    call MPI_Comm_compare(comm, made, length, ierror)
    call require(length == MPI_CONGRUENT, 'a new communicator has the ranks')
    call AMPI_Comm_free(made, ierror)
    call TLS_AMPI_Comm_free_NT(copy, ierror)
    call require(made == MPI_COMM_NULL .and. copy == MPI_COMM_NULL, 'a freed communicator is null')
    call require(all([AMPI_TO_RECV, AMPI_FROM_SEND, AMPI_TO_IRECV_WAIT, AMPI_TO_IRECV_WAITALL, AMPI_FROM_ISEND_WAIT, &
                      AMPI_FROM_ISEND_WAITALL, AMPI_FROM_BSEND, AMPI_FROM_RSEND] == [0, 1, 2, 3, 4, 5, 6, 7]), &
                 'the pairings count as in C')
  end subroutine
end module

program sweeps
  use programs
  implicit none
  integer, parameter :: bytes = 4096
  integer(MPI_ADDRESS_KIND), parameter :: zero = 0, one_number = 8, two_numbers = 16
  double precision :: send_buffer(bytes / 8)
  integer :: peer, single, swapped, detached

  if (command_argument_count() > 0) then
    call MPI_Init(ierror)
  else
    call AMPI_Init_NT(ierror)
  end if
  call AMPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call AMPI_Comm_split_NT(MPI_COMM_WORLD, 0, -rank, comm, ierror)
  call AMPI_Comm_size(comm, ranks, ierror)
  call AMPI_Comm_rank(comm, peer, ierror)
  call require(peer == ranks - 1 - rank, 'a split orders the ranks')
  rank = peer
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  root = ranks / 2
  counts = [3, 0, 1, 3, 2]
  places = [((ranks - 1 - peer) * n, peer=0, 4)]
  call check_thin_calls()
  call AMPI_Buffer_attach_NT(send_buffer, bytes, ierror)

  width = 1
  type = AMPI_ADOUBLE_PRECISION
  call check_all()
  call check_missing_adjoint()

  width = 2
  call AMPI_Type_contiguous_NT(1, AMPI_ADOUBLE_PRECISION, single, ierror)
  call AMPI_Type_create_struct_NT(2, [1, 1], [one_number, zero], [single, MPI_DOUBLE_PRECISION], swapped, ierror)
  call AMPI_Type_create_resized_NT(swapped, zero, two_numbers, type, ierror)
  call AMPI_Type_commit_NT(type, ierror)
  call check_all()
  call AMPI_Type_free_NT(single, ierror)
  call AMPI_Type_free_NT(swapped, ierror)
  call AMPI_Type_free_NT(type, ierror)
  call require(type == MPI_DATATYPE_NULL, 'a freed type is null')

  call AMPI_Buffer_detach_NT(send_buffer, detached, ierror)
  call require(detached == bytes, 'the buffer comes back')
  call AMPI_Finalize_NT(ierror)
end program
