! Calls each collective through one of MPI's three Fortran bindings, and fails if an answer
! is wrong. The binding is chosen by defining BINDING_mpif_h, BINDING_mpi or BINDING_mpi_f08.
#ifdef BINDING_mpi_f08
#define HANDLE(kind) type(kind)
#define STATUS
#else
#define HANDLE(kind) integer
#define STATUS , ierror
#endif

program client
#if defined(BINDING_mpi_f08)
  use mpi_f08
#elif defined(BINDING_mpi)
  use mpi
#endif
  implicit none
#ifdef BINDING_mpif_h
  include 'mpif.h'
#endif
  HANDLE(MPI_Comm) :: world, copy, grid, row
  HANDLE(MPI_Group) :: group
  HANDLE(MPI_Request) :: request, requests(2)
  HANDLE(MPI_Datatype) :: absolute
  HANDLE(MPI_Datatype), allocatable :: types(:), no_types(:)
  integer(MPI_ADDRESS_KIND) :: address(1)
  integer, allocatable :: ranks(:), ones(:), places(:), offsets(:)
  integer, allocatable, volatile :: got(:)
#ifdef BINDING_mpi_f08
  type(MPI_Status) :: statuses(2)
#define TAG_OF_FIRST statuses(1)%MPI_TAG
#else
  integer :: statuses(MPI_STATUS_SIZE, 2)
#define TAG_OF_FIRST statuses(MPI_TAG, 1)
#endif
  logical :: done
  integer :: indices(2), completed
  integer, volatile :: one(1)
  integer :: ierror, provided, rank, p, i, mine(1), triangle, table(4, 3)

  if (command_argument_count() == 0) then
    call MPI_Init(ierror)
  else
    provided = -1
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierror)
    call check('init_thread', provided >= MPI_THREAD_FUNNELED)
  end if
  world = MPI_COMM_WORLD
  call MPI_Comm_rank(world, rank, ierror)
  call MPI_Comm_size(world, p, ierror)
  ranks = [(i, i = 1, p)]
  ones = [(1, i = 1, p)]
  places = p - ranks  ! The v and w forms reverse the blocks.
  types = [(MPI_INTEGER, i = 1, p)]
  no_types = [(MPI_DATATYPE_NULL, i = 1, p)]
  allocate(got(p))
  mine = rank + 1
  triangle = sum(ranks)

  call MPI_Barrier(world STATUS)

  call MPI_Allreduce(mine, one, 1, MPI_INTEGER, MPI_SUM, world STATUS)
  call check('allreduce', one(1) == triangle)
  one = mine
  call MPI_Allreduce(MPI_IN_PLACE, one, 1, MPI_INTEGER, MPI_SUM, world STATUS)
  call check('allreduce in place', one(1) == triangle)
  one = 0
  call MPI_Iallreduce(mine, one, 1, MPI_INTEGER, MPI_SUM, world, request STATUS)
  call MPI_Wait(request, MPI_STATUS_IGNORE STATUS)
  call check('iallreduce', one(1) == triangle)
  call MPI_Ibarrier(world, request STATUS)
  call MPI_Wait(request, MPI_STATUS_IGNORE STATUS)
  requests(1) = MPI_REQUEST_NULL
  call MPI_Ibarrier(world, requests(2) STATUS)
  call MPI_Waitany(2, requests, i, MPI_STATUS_IGNORE STATUS)
  call check('waitany', i == 2 .and. requests(2) == MPI_REQUEST_NULL)
  call MPI_Ibarrier(world, requests(2) STATUS)
  call MPI_Waitsome(2, requests, completed, indices, MPI_STATUSES_IGNORE STATUS)
  call check('waitsome', completed == 1 .and. indices(1) == 2)
  call MPI_Ibarrier(world, requests(2) STATUS)
  call MPI_Irecv(one, 1, MPI_INTEGER, rank, MPI_ANY_TAG, world, requests(1) STATUS)
  call MPI_Send(mine, 1, MPI_INTEGER, rank, 7, world STATUS)
  call MPI_Waitall(2, requests, statuses STATUS)
  call check('waitall', TAG_OF_FIRST == 7 .and. requests(2) == MPI_REQUEST_NULL)
  do provided = 1, 4
    call MPI_Ibarrier(world, requests(2) STATUS)
    done = .false.
    do while (.not. done)
      i = 2
      if (provided == 1) call MPI_Test(requests(2), done, MPI_STATUS_IGNORE STATUS)
      if (provided == 2) call MPI_Testall(2, requests, done, MPI_STATUSES_IGNORE STATUS)
      if (provided == 3) call MPI_Testany(2, requests, i, done, MPI_STATUS_IGNORE STATUS)
      if (provided == 4) then
        call MPI_Testsome(2, requests, completed, indices, MPI_STATUSES_IGNORE STATUS)
        done = completed == 1
        i = indices(1)
      end if
    end do
    call check('test', i == 2 .and. requests(2) == MPI_REQUEST_NULL)
  end do
#ifdef HOST_mpich
  print *, 'persistent'
  call MPI_Barrier_init(world, MPI_INFO_NULL, requests(1) STATUS)
  call MPI_Start(requests(1) STATUS)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE STATUS)
  call MPI_Startall(1, requests STATUS)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE STATUS)
  call MPI_Request_free(requests(1) STATUS)
  call check('request_free', requests(1) == MPI_REQUEST_NULL)
#endif

  call MPI_Reduce(mine, one, 1, MPI_INTEGER, MPI_MAX, 1, world STATUS)
  call check('reduce', rank /= 1 .or. one(1) == p)
  call MPI_Scan(mine, one, 1, MPI_INTEGER, MPI_SUM, world STATUS)
  call check('scan', one(1) == sum(ranks(:rank + 1)))
  call MPI_Exscan(mine, one, 1, MPI_INTEGER, MPI_SUM, world STATUS)
  call check('exscan', rank == 0 .or. one(1) == sum(ranks(:rank)))
  call MPI_Reduce_scatter_block(ranks, one, 1, MPI_INTEGER, MPI_SUM, world STATUS)
  call check('reduce_scatter_block', one(1) == p * mine(1))
  call MPI_Reduce_scatter(places, one, ones, MPI_INTEGER, MPI_SUM, world STATUS)
  call check('reduce_scatter', one(1) == p * places(rank + 1))

  one = mine
  call MPI_Get_address(one, address(1), ierror)
  call MPI_Type_create_hindexed(1, ones, address, MPI_INTEGER, absolute, ierror)
  call MPI_Type_commit(absolute, ierror)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, world STATUS)
  call check('bcast from bottom', one(1) == 2)
  call MPI_Type_free(absolute, ierror)
  table = reshape([(i + 100 * rank, i = 1, 12)], [4, 3])
#ifdef HOST_mpich
  ! MPICH 4.0.2's own mpi_f08 garbles a section of two dimensions.
  call MPI_Bcast(table(1:3:2, 2), 2, MPI_INTEGER, 1, world STATUS)
#else
  call MPI_Bcast(table(1:3:2, 2:3), 4, MPI_INTEGER, 1, world STATUS)
  call check('bcast of a section', all(table(1:3:2, 3) == [109, 111]))
#endif
  call check('bcast of a section', all(table(1:3:2, 2) == [105, 107]))
  call check('the gaps of a section', all(table(2, :) == [2, 6, 10] + 100 * rank))

  call MPI_Gather(mine, 1, MPI_INTEGER, got, 1, MPI_INTEGER, 1, world STATUS)
  call check('gather', rank /= 1 .or. all(got == ranks))
  call MPI_Gatherv(mine, 1, MPI_INTEGER, got, ones, places, MPI_INTEGER, 1, world STATUS)
  call check('gatherv', rank /= 1 .or. all(got == places + 1))
  call MPI_Scatter(ranks, 1, MPI_INTEGER, one, 1, MPI_INTEGER, 1, world STATUS)
  call check('scatter', one(1) == mine(1))
  call MPI_Scatterv(ranks, ones, places, MPI_INTEGER, one, 1, MPI_INTEGER, 1, world STATUS)
  call check('scatterv', one(1) == p - rank)
  call MPI_Allgather(mine, 1, MPI_INTEGER, got, 1, MPI_INTEGER, world STATUS)
  call check('allgather', all(got == ranks))
  call MPI_Allgatherv(mine, 1, MPI_INTEGER, got, ones, places, MPI_INTEGER, world STATUS)
  call check('allgatherv', all(got == places + 1))

  call MPI_Alltoall(ranks, 1, MPI_INTEGER, got, 1, MPI_INTEGER, world STATUS)
  call check('alltoall', all(got == mine(1)))
  call MPI_Alltoallv(ranks + 10 * rank, ones, ranks - 1, MPI_INTEGER, &
                     got, ones, places, MPI_INTEGER, world STATUS)
  call check('alltoallv', all(got == mine(1) + 10 * places))
  call MPI_Alltoallw(ranks + 20 * rank, ones, 4 * (ranks - 1), types, &
                     got, ones, 4 * places, types, world STATUS)
  call check('alltoallw', all(got == mine(1) + 20 * places))
  got = 0
  offsets = 4 * places
  call MPI_Ialltoallw(ranks, ones, offsets, types, got, ones, offsets, types, world, request STATUS)
  call MPI_Wait(request, MPI_STATUS_IGNORE STATUS)
  call check('ialltoallw', all(got == p - rank))
  got = mine(1)
  call MPI_Alltoallw(MPI_IN_PLACE, ones, places, no_types, got, ones, 4 * places, types, world STATUS)
  call check('alltoallw in place', all(got == places + 1))

  call MPI_Comm_split(world, 0, -rank, copy, ierror)
  call check_member('comm_split', copy, p - 1 - rank)
  call MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, copy, ierror)
  call check_member('comm_split_type', copy, p - 1 - rank)
  call MPI_Comm_dup_with_info(world, MPI_INFO_NULL, copy, ierror)
  call check_member('comm_dup_with_info', copy, rank)
  call MPI_Comm_group(world, group, ierror)
  call MPI_Comm_create(world, group, copy, ierror)
  call MPI_Group_free(group, ierror)
  call check_member('comm_create', copy, rank)
  call MPI_Cart_create(world, 2, [1, p], [.false., .true.], .false., grid, ierror)
  call MPI_Cart_shift(grid, 1, 1, i, provided, ierror)
  call check('cart_create', provided == mod(rank + 1, p))
  call MPI_Cart_sub(grid, [.false., .true.], row, ierror)
  call check_member('cart_sub', row, rank)
  call MPI_Comm_free(grid, ierror)

  call MPI_Comm_dup(world, copy, ierror)
  call MPI_Comm_free(copy, ierror)
  call check('comm_free', copy == MPI_COMM_NULL)

  call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN, ierror)
  call MPI_Scatter(ranks, 1, MPI_INTEGER, one, 1, MPI_INTEGER, p, world, i)
  call MPI_Error_class(i, provided, ierror)
  call check('bad root', provided == MPI_ERR_ROOT)

#ifdef BINDING_mpi_f08
  call MPI_Finalize()
#else
  call MPI_Finalize(ierror)
#endif

contains

  subroutine check_member(what, comm, expected)
    character(*), intent(in) :: what
    HANDLE(MPI_Comm), intent(inout) :: comm
    integer, intent(in) :: expected
    integer :: position
    call MPI_Comm_rank(comm, position, ierror)
    call check(what, position == expected)
    call MPI_Comm_free(comm, ierror)
  end subroutine

  subroutine check(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (.not. holds .or. ierror /= MPI_SUCCESS) error stop what
  end subroutine

end program
