! The body of one mode of sweeps.F90. The reverse sweep takes the steps last first.
integer, intent(in) :: step
select case (step)
case (10); CALL(Irecv)(BUFFER(1), n, TYPE, previous, 3 PAIRING(AMPI_FROM_SEND), comm, requests(1), ierror)
case (11); CALL(Send)(BUFFER(0), n, TYPE, next, 3 PAIRING(AMPI_TO_IRECV_WAIT), comm, ierror)
case (12); CALL(Wait)(requests(1), MPI_STATUS_IGNORE, ierror)

case (20); CALL(Isend)(BUFFER(0), n, TYPE, next, rank PAIRING(AMPI_TO_RECV), comm, requests(1), ierror)
case (21); CALL(Recv)(BUFFER(1), 2 * n, TYPE, MPI_ANY_SOURCE, MPI_ANY_TAG PAIRING(AMPI_FROM_ISEND_WAIT), comm, status, ierror)
case (22); CALL(Wait)(requests(1), statuses, ierror)
  call require(status(MPI_SOURCE) == previous .and. status(MPI_TAG) == previous, 'a status is right')

case (30); CALL(Bsend)(BUFFER(0), n, TYPE, next, 0 PAIRING(AMPI_TO_RECV), comm, ierror)
case (31); CALL(Recv)(BUFFER(0), n, TYPE, previous, 0 PAIRING(AMPI_FROM_BSEND), comm, MPI_STATUS_IGNORE, ierror)

case (40); CALL(Irecv)(BUFFER(1), n, TYPE, previous, 0 PAIRING(AMPI_FROM_RSEND), comm, requests(1), ierror)
case (41); CALL(Barrier)(comm, ierror)
case (42); CALL(Rsend)(BUFFER(0), n, TYPE, next, 0 PAIRING(AMPI_TO_IRECV_WAIT), comm, ierror)
case (43); WAIT_FOR(requests(1), 1)

case (50); AWAITALL(3, requests, MPI_STATUSES_IGNORE, ierror)
case (51); CALL(Isend)(BUFFER(0), n, TYPE, next, 0 PAIRING(AMPI_TO_IRECV_WAITALL), comm, requests(1), ierror)
case (52); CALL(Irecv)(BUFFER(1), n, TYPE, previous, 0 PAIRING(AMPI_FROM_ISEND_WAITALL), comm, requests(2), ierror)
case (53); CALL(Irecv)(BUFFER(2), n, TYPE, MPI_PROC_NULL, 0 PAIRING(AMPI_FROM_SEND), comm, requests(3), ierror)
case (54); CALL(Waitall)(3, requests, MPI_STATUSES_IGNORE, ierror)

case (60); CALL(Bcast)(BUFFER(0), n, TYPE, root, comm, ierror)
case (70); CALL(Gather)(BUFFER(0), n, TYPE, BUFFER(4), n, TYPE, root, comm, ierror)
case (80); CALL(Scatter)(BUFFER(4), n, TYPE, BUFFER(0), n, TYPE, root, comm, ierror)
case (90); CALL(Allgather)(BUFFER(0), n, TYPE, BUFFER(4), n, TYPE, comm, ierror)
case (100); CALL(Gatherv)(BUFFER(0), counts(rank), TYPE, BUFFER(4), counts, PLACES, TYPE, root, comm, ierror)
case (110); CALL(Scatterv)(BUFFER(4), counts, PLACES, TYPE, BUFFER(0), counts(rank), TYPE, root, comm, ierror)
case (120); CALL(Allgatherv)(BUFFER(0), counts(rank), TYPE, BUFFER(4), counts, PLACES, TYPE, comm, ierror)
case (130); CALL(Allgather)(IN_PLACE, n, TYPE, BUFFER(4), n, TYPE, comm, ierror)

case (140); REDUCTION(Reduce)(OPERAND(0), OPERAND(1), n, TYPES, OPERATOR, root, comm, ierror)
case (141); REDUCTION(Allreduce)(OPERAND(2), OPERAND(3), n, TYPES, OPERATOR, comm, ierror)
case (142); REDUCTION(Allreduce)(OPERAND_IN_PLACE, OPERAND(4), n, TYPES, OPERATOR, comm, ierror)
end select
call require(ierror == MPI_SUCCESS, 'a call succeeds')
#undef CALL
#undef REDUCTION
#undef WAIT_FOR
#undef BUFFER
#undef IN_PLACE
#undef TYPE
