// Records a program from AMPI_Init to AMPI_Finalize, and only then sweeps it.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "ampi/tape.h"

namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s\n", claim);
  std::_Exit(1);
}

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

// The exit handlers run in the child, and finalising is due by now.
bool forked_child_exits_cleanly() {
  const pid_t child = fork();
  if (child == 0) std::exit(EXIT_SUCCESS);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main(int argc, char** argv) {
  using icc::adjoint::Double;
  {
    icc::adjoint::Tape tape;
    require(AMPI_Init(&argc, &argv) == MPI_SUCCESS, "AMPI_Init succeeds");
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    Double x = rank + 2;
    tape.input(x);
    Double square = x * x;
    Double received;
    Double sum;
    AMPI_Request request;
    AMPI_Irecv(&received, 1, AMPI_ADOUBLE, MPI_ANY_SOURCE, 0, AMPI_FROM_SEND, MPI_COMM_WORLD,
               &request);
    AMPI_Send(&square, 1, AMPI_ADOUBLE, (rank + 1) % size, 0, AMPI_TO_IRECV_WAIT, MPI_COMM_WORLD);
    AMPI_Wait(&request, MPI_STATUS_IGNORE);
    AMPI_Allreduce(&received, &sum, 1, AMPI_ADOUBLE, MPI_SUM, MPI_COMM_WORLD);
    require(AMPI_Finalize(&argc, &argv) == MPI_SUCCESS, "AMPI_Finalize succeeds");
    require(!mpi_has_ended(), "MPI runs on for the sweep");
    require(forked_child_exits_cleanly(), "a forked child leaves MPI alone");

    tape.adjoint(sum) = 1;
    tape.reverse();
    require(tape.adjoint(x) == 2 * x.value() * size, "the gradient is right");
  }
  require(mpi_has_ended(), "MPI ends with the tape");
}
