/* The programs of sweeps.c, which includes this once for each mode. A step is a case of a switch, so
 * that the reverse sweep can take them last first. */

#define SEND(Name, block, peer, tag, pairing) \
  CALL(Name, BUFFER(block), count, TYPE, peer, tag PAIRING(pairing), comm)
#define RECV(block, length, peer, tag, pairing) \
  CALL(Recv, BUFFER(block), length, TYPE, peer, tag PAIRING(pairing), comm, MPI_STATUS_IGNORE)
#define START(Name, block, length, peer, tag, pairing, request) \
  CALL(Name, BUFFER(block), length, TYPE, peer, tag PAIRING(pairing), comm, &requests[request])
#define WAIT(request) CALL(Wait, &requests[request], MPI_STATUS_IGNORE)
#define ACCESS(Name, block, peer, place) \
  CALL(Name, BUFFER(block), count, TYPE, peer, (MPI_Aint)(place) * count, count, TYPE, WINDOW)
#define FENCE CALL(Win_fence, 0, WINDOW)
#define STEP(program, step) break; case (program) * kSteps + (step):

static void NAME(int step) {
  static REQUEST requests[4];
  MPI_Status statuses[4];
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size, root = size / 2;
  const int is_root = rank == root, all = kBlocks - kMostRanks;
  const MPI_Aint extent = slots * sizeof(double);
  switch (step) {
    default:
    STEP(kSendAndIrecv, 0) START(Irecv, 1, count, previous, 3, AMPI_FROM_SEND, 0);
    STEP(kSendAndIrecv, 1) SINE(0);
    STEP(kSendAndIrecv, 2) SEND(Send, 0, next, 3, AMPI_TO_IRECV_WAIT);
    STEP(kSendAndIrecv, 3) SINE(0);
    STEP(kSendAndIrecv, 4) WAIT(0);
    STEP(kSendAndIrecv, 5) SINE(1);

    /* The receive has room for two blocks. */
    STEP(kIsendAndWildcardRecv, 0) START(Isend, 0, count, next, rank, AMPI_TO_RECV, 0);
    STEP(kIsendAndWildcardRecv, 1) RECV(1, 2 * count, MPI_ANY_SOURCE, MPI_ANY_TAG, AMPI_FROM_ISEND_WAIT);
    STEP(kIsendAndWildcardRecv, 2) WAIT(0);

    STEP(kBsend, 0) SEND(Bsend, 0, next, 0, AMPI_TO_RECV);
    STEP(kBsend, 1) RECV(0, count, previous, 0, AMPI_FROM_BSEND);

    STEP(kRsend, 0) START(Irecv, 1, count, previous, 0, AMPI_FROM_RSEND, 0);
    STEP(kRsend, 1) MPI_Barrier(comm);
    STEP(kRsend, 2) SEND(Rsend, 0, next, 0, AMPI_TO_IRECV_WAIT);
    STEP(kRsend, 3) WAIT_FOR(&requests[0], 1);

    STEP(kWaitall, 0) AWAITALL(4, requests, statuses);
    STEP(kWaitall, 1) START(Isend, 0, count, next, 0, AMPI_TO_IRECV_WAITALL, 0);
    STEP(kWaitall, 2) START(Isend, 0, count, previous, 1, AMPI_TO_IRECV_WAITALL, 1);
    STEP(kWaitall, 3) START(Irecv, 1, count, MPI_ANY_SOURCE, 0, AMPI_FROM_ISEND_WAITALL, 2);
    STEP(kWaitall, 4) START(Irecv, 2, count, next, 1, AMPI_FROM_ISEND_WAITALL, 3);
    STEP(kWaitall, 5) CALL(Waitall, 4, requests, statuses);

    STEP(kWaitsOutOfOrder, 0) START(Irecv, 2, count, previous, 0, AMPI_FROM_SEND, 0);
    STEP(kWaitsOutOfOrder, 1) START(Irecv, 3, count, previous, 0, AMPI_FROM_SEND, 1);
    STEP(kWaitsOutOfOrder, 2) SEND(Send, 0, next, 0, AMPI_TO_IRECV_WAIT);
    STEP(kWaitsOutOfOrder, 3) SEND(Send, 1, next, 0, AMPI_TO_IRECV_WAIT);
    STEP(kWaitsOutOfOrder, 4) WAIT(1);
    STEP(kWaitsOutOfOrder, 5) WAIT(0);

    STEP(kLine, 0) RECV(0, count, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, AMPI_FROM_SEND);
    STEP(kLine, 1) SINE(0);
    STEP(kLine, 2) SEND(Send, 0, next > 0 ? next : MPI_PROC_NULL, 0, AMPI_TO_RECV);

    STEP(kBcast, 0) CALL(Bcast, BUFFER(0), count, TYPE, root, comm);
    STEP(kBcast, 1) CALL(Barrier, comm);

    STEP(kGatherAndScatter, 0) CALL(Gather, BUFFER(0), count, TYPE, BUFFER(all), count, TYPE, root, comm);
    STEP(kGatherAndScatter, 1) SINE(all);
    STEP(kGatherAndScatter, 2) CALL(Scatter, BUFFER(all), count, TYPE, BUFFER(1), count, TYPE, root, comm);
    STEP(kAllgather, 0) CALL(Allgather, BUFFER(0), count, TYPE, BUFFER(all), count, TYPE, comm);

    STEP(kUneven, 0) CALL(Gatherv, BUFFER(0), counts[rank], TYPE, BUFFER(all), counts, PLACES, TYPE, root, comm);
    STEP(kUneven, 1) SINE(all);
    STEP(kUneven, 2) CALL(Scatterv, BUFFER(all), counts, PLACES, TYPE, BUFFER(1), counts[rank], TYPE, root, comm);
    STEP(kAllgatherv, 0) CALL(Allgatherv, BUFFER(0), counts[rank], TYPE, BUFFER(all), counts, PLACES, TYPE, comm);

    STEP(kInPlace, 0) CALL(Gather, IN_PLACE_IF(is_root, 0), count, TYPE, BUFFER(all), count, TYPE, root, comm);
    STEP(kInPlace, 1) CALL(Scatterv, BUFFER(all), counts, PLACES, TYPE, IN_PLACE_IF(is_root, 1), counts[rank], TYPE, root, comm);
    STEP(kInPlace, 2) CALL(Allgather, IN_PLACE_IF(1, 0), count, TYPE, BUFFER(all), count, TYPE, comm);

    STEP(kReductions, 0) REDUCTION(Reduce, OPERAND(0, 0), OPERAND(0, 1), count, TYPES, OPERATOR, root, comm);
    STEP(kReductions, 1) REDUCTION(Allreduce, OPERAND(0, 2), OPERAND(0, 3), count, TYPES, OPERATOR, comm);
    STEP(kReductions, 2) SINE(0);
    STEP(kReductionsInPlace, 0) REDUCTION(Reduce, OPERAND(is_root, 0), OPERAND(0, 1), count, TYPES, OPERATOR, root, comm);
    STEP(kReductionsInPlace, 1) REDUCTION(Allreduce, OPERAND(1, 0), OPERAND(0, 3), count, TYPES, OPERATOR, comm);

    /* The origins are computed and used within the epochs, and all ranks get from one place. */
    STEP(kWindow, 0) CALL(Win_create, BUFFER(2), 2 * count * extent, (int)extent, MPI_INFO_NULL, comm, &WINDOW);
    STEP(kWindow, 1) FENCE;
    STEP(kWindow, 2) SINE(0);
    STEP(kWindow, 3) ACCESS(Put, 0, next, 1);
    STEP(kWindow, 4) ACCESS(Get, 1, root, 0);
    STEP(kWindow, 5) FENCE;
    STEP(kWindow, 6) SINE(1);
    STEP(kWindow, 7) ACCESS(Put, 1, previous, 0);
    STEP(kWindow, 8) ACCESS(Get, all, next, 1);
    STEP(kWindow, 9) ACCESS(Get, 0, 0, 1);
    STEP(kWindow, 10) FENCE;
    STEP(kWindow, 11) SINE(2);
    STEP(kWindow, 12) CALL(Win_free, &WINDOW);
  }
}

#undef NAME
#undef CALL
#undef SINE
