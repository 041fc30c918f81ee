! A hand-written adjoint of Burgers' equation on a ring of ranks, in the style that Tapenade generates.
! It finds the gradient of the final energy by the initial state, and checks it by finite differences.
!
! The first run keeps a checkpoint every few steps and records nothing. The reverse sweep then redoes
! one stretch at a time with FW_ calls, and undoes it with BW_ calls.
module burgers
  implicit none
  include 'ampi/ampif.h'
  integer, parameter :: n = 50, stretches = 8, steps = 5
  double precision, parameter :: speed = 0.1d0, viscosity = 0.2d0
  integer :: left, right, ierror

contains
  ! u(0) and u(n + 1) are copies of the neighbours' cells.
  subroutine update(u)
    double precision, intent(inout) :: u(0:n + 1)
    u(1:n) = u(1:n) - speed * u(1:n) * (u(2:) - u(:n - 1)) + viscosity * (u(2:) - 2 * u(1:n) + u(:n - 1))
  end subroutine

  ! Takes u as update took it.
  subroutine update_b(u, ub)
    double precision, intent(in) :: u(0:n + 1)
    double precision, intent(inout) :: ub(0:n + 1)
    double precision :: newb(n)
    newb = ub(1:n)
    ub(1:n) = newb * (1 - speed * (u(2:) - u(:n - 1)) - 2 * viscosity)
    ub(2:) = ub(2:) + newb * (viscosity - speed * u(1:n))
    ub(:n - 1) = ub(:n - 1) + newb * (viscosity + speed * u(1:n))
  end subroutine

  ! The plain and the FW_ calls have the same parameters, so one routine serves for both.
  subroutine exchange(u, irecv, send, waitall)
    double precision, intent(inout), volatile :: u(0:n + 1)
    external :: irecv, send, waitall
    integer :: requests(2)
    call irecv(u(0), 1, AMPI_ADOUBLE_PRECISION, left, 0, AMPI_FROM_SEND, MPI_COMM_WORLD, requests(1), ierror)
    call irecv(u(n + 1), 1, AMPI_ADOUBLE_PRECISION, right, 1, AMPI_FROM_SEND, MPI_COMM_WORLD, requests(2), ierror)
    call send(u(n), 1, AMPI_ADOUBLE_PRECISION, right, 0, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, ierror)
    call send(u(1), 1, AMPI_ADOUBLE_PRECISION, left, 1, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, ierror)
    call waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  end subroutine

  ! The same calls, last first, on the adjoints.
  subroutine exchange_b(ub)
    double precision, intent(inout), volatile :: ub(0:n + 1)
    integer :: requests(2)
    call BW_AMPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    call BW_AMPI_Send(ub(1), 1, AMPI_ADOUBLE_PRECISION, left, 1, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, ierror)
    call BW_AMPI_Send(ub(n), 1, AMPI_ADOUBLE_PRECISION, right, 0, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, ierror)
    call BW_AMPI_Irecv(ub(n + 1), 1, AMPI_ADOUBLE_PRECISION, right, 1, AMPI_FROM_SEND, MPI_COMM_WORLD, requests(2), ierror)
    call BW_AMPI_Irecv(ub(0), 1, AMPI_ADOUBLE_PRECISION, left, 0, AMPI_FROM_SEND, MPI_COMM_WORLD, requests(1), ierror)
  end subroutine

  subroutine advance(u)
    double precision, intent(inout) :: u(0:n + 1)
    external :: AMPI_Irecv, AMPI_Send, AMPI_Waitall
    integer :: step
    do step = 1, steps
      call exchange(u, AMPI_Irecv, AMPI_Send, AMPI_Waitall)
      call update(u)
    end do
  end subroutine

  subroutine advance_b(u, ub)
    double precision, intent(inout) :: u(0:n + 1), ub(0:n + 1)
    external :: FW_AMPI_Irecv, FW_AMPI_Send, FW_AMPI_Waitall
    double precision :: before(0:n + 1, steps)
    integer :: step
    do step = 1, steps
      call exchange(u, FW_AMPI_Irecv, FW_AMPI_Send, FW_AMPI_Waitall)
      before(:, step) = u
      call update(u)
    end do
    call ADTOOL_AMPI_Turn(u(0), ub(0))
    call ADTOOL_AMPI_Turn(u(n + 1), ub(n + 1))
    do step = steps, 1, -1
      call update_b(before(:, step), ub)
      call exchange_b(ub)
    end do
  end subroutine

  double precision function energy(initial)
    double precision, intent(in) :: initial(0:n + 1)
    double precision :: u(0:n + 1)
    integer :: stretch
    u = initial
    do stretch = 1, stretches
      call advance(u)
    end do
    call AMPI_Allreduce(sum(u(1:n)**2), energy, 1, AMPI_ADOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
  end function

  function gradient(initial, seed) result(ub)
    double precision, intent(in) :: initial(0:n + 1), seed
    double precision :: u(0:n + 1), ub(0:n + 1), checkpoints(0:n + 1, stretches), own, ownb, total, totalb
    integer :: stretch
    u = initial
    do stretch = 1, stretches
      checkpoints(:, stretch) = u
      call advance(u)
    end do
    own = sum(u(1:n)**2)
    call FW_AMPI_Allreduce(own, total, 1, AMPI_ADOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)

    ownb = 0
    totalb = seed
    call BWS_AMPI_Allreduce(own, ownb, total, totalb, 1, AMPI_ADOUBLE_PRECISION, AMPI_ADOUBLE_PRECISION, &
                            MPI_SUM, 0, MPI_COMM_WORLD, ierror)
    ub = 0
    ub(1:n) = 2 * u(1:n) * ownb
    do stretch = stretches, 1, -1
      call advance_b(checkpoints(:, stretch), ub)
    end do
  end function
end module

program adjoint_burgers
  use burgers
  implicit none
  double precision, parameter :: h = 1d-6
  double precision :: u(0:n + 1), direction(0:n + 1), by_adjoint, by_differences
  integer :: rank, ranks, i

  call AMPI_Init_NT(ierror)
  call AMPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call AMPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  left = mod(rank + ranks - 1, ranks)
  right = mod(rank + 1, ranks)
  u = [(sin(0.2d0 * (rank * n + i)), i=0, n + 1)]
  direction = [(cos(0.01d0 * (rank * n + i)**2), i=0, n + 1)]

  ! Every rank has a copy of the energy, so only one is seeded.
  by_adjoint = sum(gradient(u, merge(1d0, 0d0, rank == 0)) * direction)
  call AMPI_Allreduce(MPI_IN_PLACE, by_adjoint, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
  by_differences = energy(u + h * direction)
  by_differences = (by_differences - energy(u - h * direction)) / (2 * h)
  if (rank == 0) print '(a, f12.8, a, f12.8)', 'The slope by the adjoint is', by_adjoint, ', and by differences', by_differences
  call AMPI_Finalize_NT(ierror)
  if (abs(by_adjoint - by_differences) > 1d-6) error stop 'They differ.'
end program
