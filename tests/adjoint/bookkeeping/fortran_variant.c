/* The Fortran-compatible variant of the header, from C99.
 * Usage: fortran_variant [CALL FILE]   With these, rank 1 gives CALL an unknown key. */
#define AMPI_FORTRANCOMPATIBLE
#include <ampi/ampi.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == MPI_SUCCESS)

enum { kMessages = 4 };

static int rank, left, right;

static void expect(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "FAILED on rank %d, line %d: %s\n", rank, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void pending_request_can_be_read(void) {
  int sent = 10 + rank;
  int received[2] = {0, 0};
  int count = 0;
  MPI_Request receive;
  MPI_Request send;
  MPI_Status status;
  struct AMPI_Request_S stored;

  OK(AMPI_Irecv(received, 2, MPI_INT, left, 7, AMPI_FROM_ISEND_WAIT, MPI_COMM_WORLD, &receive));
  BK_AMPI_read_AMPI_Request(&receive, &stored, 0);
  EXPECT(stored.plainRequest == receive && stored.origin == AMPI_RECV_ORIGIN);
  EXPECT(stored.buf == received && stored.count == 2 && stored.datatype == MPI_INT);
  EXPECT(stored.endPoint == left && stored.tag == 7 && stored.comm == MPI_COMM_WORLD);
  EXPECT(stored.pairedWith == AMPI_FROM_ISEND_WAIT);

  OK(AMPI_Isend(&sent, 1, MPI_INT, right, 7, AMPI_TO_IRECV_WAIT, MPI_COMM_WORLD, &send));
  BK_AMPI_read_AMPI_Request(&send, &stored, 0);
  EXPECT(stored.buf == &sent && stored.origin == AMPI_SEND_ORIGIN);

  OK(AMPI_Wait(&send, MPI_STATUS_IGNORE));
  OK(AMPI_Wait(&receive, &status));
  MPI_Get_count(&status, MPI_INT, &count);
  EXPECT(received[0] == 10 + left && count == 1 && status.MPI_SOURCE == left);
  EXPECT(send == MPI_REQUEST_NULL && receive == MPI_REQUEST_NULL);
  OK(AMPI_Wait(&receive, MPI_STATUS_IGNORE));
}

/* MPICH gives all these short sends one handle. */
static void passive_group(void) {
  int sent[kMessages];
  int received[kMessages];
  MPI_Request requests[2 * kMessages];
  MPI_Status statuses[2 * kMessages];

  for (int i = 0; i < 2 * kMessages; ++i) requests[i] = MPI_REQUEST_NULL;
  OK(AMPI_Awaitall(2 * kMessages, requests, statuses));
  for (int i = 0; i < kMessages; ++i) {
    sent[i] = 100 * rank + i;
    OK(AMPI_Irecv(&received[i], 1, MPI_INT, MPI_ANY_SOURCE, i, AMPI_FROM_ISEND_WAITALL,
                  MPI_COMM_WORLD, &requests[i]));
    OK(AMPI_Isend(&sent[i], 1, MPI_INT, right, i, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD,
                  &requests[kMessages + i]));
  }
  OK(AMPI_Waitall(2 * kMessages, requests, statuses));
  for (int i = 0; i < kMessages; ++i) {
    EXPECT(received[i] == 100 * left + i);
    EXPECT(statuses[i].MPI_SOURCE == left && statuses[i].MPI_TAG == i);
    EXPECT(requests[i] == MPI_REQUEST_NULL && requests[kMessages + i] == MPI_REQUEST_NULL);
  }
}

static void tangent_group(void) {
  double sent[kMessages][2];
  double received[kMessages][2];
  MPI_Request requests[2 * kMessages];
  MPI_Status statuses[2 * kMessages];

  for (int i = 0; i < 2 * kMessages; ++i) requests[i] = MPI_REQUEST_NULL;
  OK(TLS_AMPI_Awaitall(2 * kMessages, requests, statuses));
  for (int i = 0; i < kMessages; ++i) {
    sent[i][0] = 100 * rank + i;
    sent[i][1] = sent[i][0] + 0.5;
    OK(TLS_AMPI_Irecv(&received[i][0], &received[i][1], 1, AMPI_ADOUBLE_PRECISION,
                      AMPI_ADOUBLE_PRECISION, left, 0, AMPI_FROM_ISEND_WAITALL, MPI_COMM_WORLD,
                      &requests[i]));
    OK(TLS_AMPI_Isend(&sent[i][0], &sent[i][1], 1, AMPI_ADOUBLE_PRECISION, AMPI_ADOUBLE_PRECISION,
                      right, 0, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, &requests[kMessages + i]));
  }
  OK(TLS_AMPI_Wait(&requests[kMessages - 1], MPI_STATUS_IGNORE));
  OK(TLS_AMPI_Waitall(2 * kMessages, requests, statuses));
  for (int i = 0; i < kMessages; ++i) {
    EXPECT(received[i][0] == 100 * left + i && received[i][1] == received[i][0] + 0.5);
  }
}

/* MPI knows this request, but the library does not. */
static MPI_Request foreign_request(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  return request;
}

static void unknown_request_can_be_survived(void) {
  MPI_Request request = foreign_request();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(AMPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_ERR_REQUEST);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Request_free(&request);
}

/* A launcher may drop the last output of a job that aborts, so the message goes to a file. */
static void give_unknown_key(const char* call, const char* file) {
  MPI_Request request = foreign_request();
  MPI_Win window = MPI_WIN_NULL;
  struct AMPI_Request_S stored_request;
  AMPI_Win stored_window;

  EXPECT(freopen(file, "w", stderr) != NULL);
  setbuf(stderr, NULL);
  if (strcmp(call, "AMPI_Wait") == 0) {
    AMPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (strcmp(call, "BK_AMPI_get_AMPI_Request") == 0) {
    BK_AMPI_get_AMPI_Request(&request, &stored_request, 0);
  } else {
    BK_AMPI_read_AMPI_Win(&window, &stored_window);
  }
}

int main(int argc, char** argv) {
  int ranks = 0;
  OK(AMPI_Init_NT(&argc, &argv));
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  left = (rank + ranks - 1) % ranks;
  right = (rank + 1) % ranks;

  if (argc == 3) {
    if (rank == 1) give_unknown_key(argv[1], argv[2]);
  } else {
    pending_request_can_be_read();
    unknown_request_can_be_survived();
    passive_group();
    tangent_group();
  }
  return AMPI_Finalize_NT();
}
