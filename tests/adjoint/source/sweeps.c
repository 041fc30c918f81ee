/* Checks each FW_ and BW_ call from C. The forward sweep must give the host's values, and the
 * adjoints must agree with the host's finite differences and with tangent mode.
 * With an argument, the program starts MPI itself and never calls AMPI_Init. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ampi/ampi.h"

/* NOLINTBEGIN(readability-identifier-naming) */
enum { kSteps = 16, kMostRanks = 5, kBlocks = 4 + kMostRanks, kLongCount = 9000, kMostSlots = 4 };
enum { kMostNumbers = kBlocks * kLongCount * kMostSlots };

/* Those up to kBcast make no collective call of the library's. */
enum Program {
  kSendAndIrecv,
  kIsendAndWildcardRecv,
  kBsend,
  kRsend,
  kWaitall,
  kWaitsOutOfOrder,
  kLine,
  kBcast,
  kGatherAndScatter,
  kAllgather,
  kUneven,
  kAllgatherv,
  kInPlace,
  kReductions,
  kReductionsInPlace,
  kWindow,
  kPrograms
};
/* NOLINTEND(readability-identifier-naming) */

static int rank, size, count, counts[kMostRanks], places[kMostRanks];
static MPI_Comm comm;
static MPI_Op op;
static MPI_Win host_window;
static AMPI_Win window;

/* An element is one double, or four slots: a double, an integer, a gap and a double. */
static int slots;
static MPI_Datatype plain_type, type;

static double values[kMostNumbers], derivatives[kMostNumbers], saved[kMostNumbers];
static int saved_count;

static int numbers(void) { return kBlocks * count * slots; }
static int start_of(int block) { return block * count * slots; }

/* It composes the maps x -> first * x + last, and so does not commute. */
static void compose(void* in, void* inout, int* length, MPI_Datatype* datatype) {
  double *left = in, *right = inout;
  (void)datatype;
  for (int i = 0; i < *length; ++i, left += slots, right += slots) {
    if (slots > 1) right[3] = left[0] * right[3] + left[3];
    right[0] *= left[0];
  }
}

static void compose_tangent(void* in, void* in_d, void* inout, void* inout_d, int* length,
                            MPI_Datatype* datatype, MPI_Datatype* shadow_type) {
  double *left = in, *left_d = in_d, *right = inout, *right_d = inout_d;
  (void)shadow_type;
  for (int i = 0; i < *length * slots; i += slots) {
    if (slots > 1)
      right_d[i + 3] = left_d[i] * right[i + 3] + left[i] * right_d[i + 3] + left_d[i + 3];
    right_d[i] = left_d[i] * right[i] + left[i] * right_d[i];
  }
  compose(in, inout, length, datatype);
}

static void compose_adjoint(void* in, void* in_b, void* inout, void* inout_b, int* length,
                            MPI_Datatype* datatype, MPI_Datatype* shadow_type) {
  double *left = in, *left_b = in_b, *right = inout, *right_b = inout_b;
  (void)datatype, (void)shadow_type;
  for (int i = 0; i < *length * slots; i += slots) {
    left_b[i] += right[i] * right_b[i];
    right_b[i] *= left[i];
    if (slots == 1) continue;
    left_b[i] += right[i + 3] * right_b[i + 3];
    left_b[i + 3] += right_b[i + 3];
    right_b[i + 3] *= left[i];
  }
}

static void sine(int block) {
  for (int i = start_of(block); i < start_of(block + 1); ++i) values[i] = sin(values[i]);
}

static void sine_tangent(int block) {
  for (int i = start_of(block); i < start_of(block + 1); ++i) derivatives[i] *= cos(values[i]);
  sine(block);
}

static void sine_forward(int block) {
  for (int i = start_of(block); i < start_of(block + 1); ++i) saved[saved_count++] = values[i];
  sine(block);
}

static void sine_reverse(int block) {
  for (int i = start_of(block + 1); i-- > start_of(block);)
    derivatives[i] *= cos(saved[--saved_count]);
}

#define VALUES(in_place, block) ((in_place) ? MPI_IN_PLACE : (void*)&values[start_of(block)])
#define DERIVATIVES(in_place, block) \
  ((in_place) ? MPI_IN_PLACE : (void*)&derivatives[start_of(block)])
#define BUFFER(block) IN_PLACE_IF(0, block)

/* MPICH 4.0.2 crashes in a long reduce in place, unless the root is rank 0. */
static void reduce_from_copy(void* in, void* out, int length, MPI_Datatype datatype, MPI_Op how,
                             int root, MPI_Comm among) {
  if (in == MPI_IN_PLACE) in = memcpy(saved, out, start_of(1) * sizeof(double));
  MPI_Reduce(in, out, length, datatype, how, root, among);
}
#define MPI_Reduce reduce_from_copy

#define NAME on_host
#define CALL(Name, ...) MPI_##Name(__VA_ARGS__)
#define SINE sine
#define REDUCTION CALL
#define REQUEST MPI_Request
#define WINDOW host_window
#define PAIRING(pairing)
#define AWAITALL(...)
#define WAIT_FOR(request, block) MPI_Wait(request, MPI_STATUS_IGNORE)
#define IN_PLACE_IF VALUES
#define OPERAND VALUES
#define TYPE plain_type
#define TYPES TYPE
#define PLACES places
#define OPERATOR op
#include "tests/adjoint/source/programs.inc"

#undef REQUEST
#undef WINDOW
#undef PAIRING
#undef AWAITALL
#undef WAIT_FOR
#undef TYPE
#define NAME forward
#define CALL(Name, ...) FW_AMPI_##Name(__VA_ARGS__)
#define SINE sine_forward
#define REQUEST AMPI_Request
#define WINDOW window
#define PAIRING(pairing) , pairing
#define AWAITALL(...) CALL(Awaitall, __VA_ARGS__)
#define WAIT_FOR(request, block) CALL(Wait_ST, request, BUFFER(block), MPI_STATUS_IGNORE)
#define TYPE type
#include "tests/adjoint/source/programs.inc"

#undef REDUCTION
#undef IN_PLACE_IF
#undef OPERAND
#undef TYPES
#undef OPERATOR
#define NAME reverse
#define CALL(Name, ...) BW_AMPI_##Name(__VA_ARGS__)
#define SINE sine_reverse
#define REDUCTION(Name, ...) BWS_AMPI_##Name(__VA_ARGS__)
#define IN_PLACE_IF DERIVATIVES
#define OPERAND(in_place, block) VALUES(in_place, block), DERIVATIVES(in_place, block)
#define TYPES type, type
#define OPERATOR op, compose_adjoint
#include "tests/adjoint/source/programs.inc"

#undef REDUCTION
#undef WAIT_FOR
#undef IN_PLACE_IF
#undef TYPE
#undef PLACES
#undef OPERATOR
#define NAME tangent
#define CALL(Name, ...) TLS_AMPI_##Name(__VA_ARGS__)
#define SINE sine_tangent
#define REDUCTION CALL
#define WAIT_FOR(request, block) AMPI_Wait_ST(request, VALUES(0, block), MPI_STATUS_IGNORE)
#define IN_PLACE_IF OPERAND
#define TYPE TYPES
#define PLACES places, places
#define OPERATOR op, compose_tangent
#include "tests/adjoint/source/programs.inc"

/* In (-1, 1), and different for each rank and stream. */
static double scattered(int index, int stream) {
  unsigned bits = index * 2654435761U + rank * 40503U + stream * 977U;
  bits = (bits ^ (bits >> 13)) * 2246822519U;
  return (bits >> 8) / 8388608.0 - 1;
}

static double direction(int index) { return index % slots == 1 ? 0 : scattered(index, 0); }
static double weight(int index) { return scattered(index, 1); }

/* No two ranks have the same value in one place, so a maximum has a derivative. */
static void run(void (*mode)(int), int program, double along) {
  for (int i = 0; i < numbers(); ++i) {
    values[i] = 0.5 + (i * 7 + rank * 13) % 61 / 64.0 + along * direction(i);
    derivatives[i] = direction(i);
  }
  MPI_Barrier(comm); /* A wildcard must not take a message of another run. */
  for (int step = 0; step < kSteps; ++step) mode(program * kSteps + step);
}

static double dot(const double* vector, double (*other)(int)) {
  double sum = 0;
  for (int i = 0; i < numbers(); ++i) sum += vector[i] * other(i);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
  return sum;
}

static void expect_close(const char* what, int program, double actual, double expected,
                         double tolerance) {
  if (fabs(actual - expected) <= tolerance * sqrt(numbers() * size)) return;
  fprintf(stderr, "%s of program %d, with %d elements of %d slots: %.15g should be %.15g\n", what,
          program, count, slots, actual, expected);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(int program) {
  const double step = 1e-5;
  run(on_host, program, step);
  const double above = dot(values, weight);
  run(on_host, program, -step);
  const double slope = (above - dot(values, weight)) / (2 * step);
  run(on_host, program, 0);
  const double result = dot(values, weight);
  run(tangent, program, 0);
  const double along_tangent = dot(derivatives, weight);

  run(forward, program, 0);
  expect_close("The result", program, dot(values, weight), result, 1e-12);
  for (int i = 0; i < numbers(); ++i) derivatives[i] = weight(i);
  for (int block = 0; block < kBlocks && program != kRsend; ++block)
    ADTOOL_AMPI_Turn(VALUES(0, block), DERIVATIVES(0, block));
  for (int back = kSteps; back-- > 0;) reverse(program * kSteps + back);
  expect_close("The dot product", program, dot(derivatives, direction), along_tangent, 1e-11);
  expect_close("The slope", program, dot(derivatives, direction), slope, 1e-6);
}

static void check_with_each_operator(int program) {
  const MPI_Op predefined[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  for (int which = 0; which < 4 && slots == 1; ++which) {
    op = predefined[which];
    check(program);
  }
  AMPI_Op_create_NT(compose, 0, &op);
  check(program);
  AMPI_Op_free_NT(&op);
}

static void check_with_each_shape(int program, MPI_Datatype structure) {
  for (int shape = 0; shape < 4; ++shape) {
    count = shape % 2 == 0 ? 3 : kLongCount;
    slots = shape < 2 ? 1 : kMostSlots;
    plain_type = slots == 1 ? MPI_DOUBLE : structure;
    type = shape == 0 ? AMPI_ADOUBLE : plain_type;
    for (int peer = 0; peer < size; ++peer) {
      counts[peer] = peer == 1 ? 0 : count - peer % 3;
      places[peer] = (size - 1 - peer) * count;
    }
    const int reduces = program == kReductions || program == kReductionsInPlace;
    (reduces ? check_with_each_operator : check)(program);
  }
}

/* Before the library has started on all ranks, such a call is the host's. */
static void check_passive_calls_on_some_ranks(void) {
  MPI_Comm half;
  int half_size = 0, ones = 1, first = rank;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  AMPI_Comm_size(half, &half_size);
  if (half_size < size && rank % 2 == 0) {
    AMPI_Allreduce(MPI_IN_PLACE, &ones, 1, MPI_INT, MPI_SUM, half);
    AMPI_Bcast(&first, 1, MPI_INT, 0, half);
    AMPI_Barrier(half);
    expect_close("The sum", -1, ones, (size + 1) >> 1, 0);
    expect_close("The first rank", -1, first, 0, 0);
  }
  AMPI_Comm_free_NT(&half);
}

int main(int argc, char** argv) {
  static double send_buffer[2 * kLongCount * kMostSlots + MPI_BSEND_OVERHEAD];
  const int starts_mpi = argc > 1;
  starts_mpi ? MPI_Init(&argc, &argv) : AMPI_Init_NT(&argc, &argv);
  AMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  AMPI_Comm_size(MPI_COMM_WORLD, &size);
  check_passive_calls_on_some_ranks();
  AMPI_Buffer_attach_NT(send_buffer, sizeof send_buffer);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
  AMPI_Comm_rank(comm, &rank);

  int lengths[] = {1, 1, 1};
  MPI_Aint offsets[] = {0, 8, 24};
  MPI_Datatype fields[] = {MPI_DOUBLE, MPI_INT64_T, MPI_DOUBLE}, structure;
  AMPI_Type_create_struct_NT(3, lengths, offsets, fields, &structure);
  AMPI_Type_commit_NT(&structure);

  for (int program = 0; program < kPrograms; ++program) {
#ifdef OPEN_MPI
    if (program == kWindow && size == 1) continue; /* Debian's cannot make one on one rank. */
#endif
    check_with_each_shape(program, structure);
  }

  void* detached;
  int detached_bytes;
  AMPI_Buffer_detach_NT(&detached, &detached_bytes);
  AMPI_Type_free_NT(&structure);
  AMPI_Comm_free_NT(&comm);
  return starts_mpi ? MPI_Finalize() : AMPI_Finalize_NT();
}
