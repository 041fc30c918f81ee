// The rules of the reverse mode, and what the original AdjoinableMPI gets wrong, with derivatives
// that are known exactly.
#include <array>

#include "tests/adjoint/fixture.h"

namespace icc::test {
namespace {

class Rule : public AdjointTest {
 protected:
  AMPI_Request irecv(Double* to, int count, int source, AMPI_PairedWith from, int tag = 0) {
    AMPI_Request request;
    ok(AMPI_Irecv(to, count, AMPI_ADOUBLE, source, tag, from, world, &request));
    return request;
  }

  AMPI_Request isend(Double* from, int count, int destination, AMPI_PairedWith to) {
    AMPI_Request request;
    ok(AMPI_Isend(from, count, AMPI_ADOUBLE, destination, 0, to, world, &request));
    return request;
  }

  static void wait(AMPI_Request& request) { ok(AMPI_Wait(&request, MPI_STATUS_IGNORE)); }

  // Sweeps back a shift of x into the next rank's y. Both count towards the result.
  void expect_shift() {
    EXPECT_EQ(y.values(), Values{previous + 1.0});
    x.seed({100});
    y.seed({rank + 1.0});
    tape.reverse();
    EXPECT_EQ(x.gradient(), Values{100 + next + 1.0});
    EXPECT_EQ(y.gradient(), Values{0});
  }

  // The derivative of a reduction by this rank's value, which Reduce and Allreduce agree on.
  double derivative_of(MPI_Op op, double value) {
    tape.resume();
    Variables in(tape, {value, value}), out(tape, {7, 7});
    ok(AMPI_Reduce(in.data(), out.data(), 1, AMPI_ADOUBLE, op, last, world));
    ok(AMPI_Allreduce(in.data() + 1, out.data() + 1, 1, AMPI_ADOUBLE, op, world));
    if (rank == last) out.seed({1, 1});
    tape.reverse();
    EXPECT_EQ(in.gradient()[0], in.gradient()[1]);
    return in.gradient()[0];
  }

  AMPI_Win open_window(Variables& base, int count) {
    AMPI_Win window;
    ok(AMPI_Win_create(base.data(), count * sizeof(Double), sizeof(Double), MPI_INFO_NULL, world,
                       &window));
    ok(AMPI_Win_fence(0, window));
    return window;
  }

  static void close_window(AMPI_Win& window) {
    ok(AMPI_Win_fence(0, window));
    ok(AMPI_Win_free(&window));
  }

  // The sum of rank + 1 over the ranks.
  const double triangle = size * (size + 1) / 2.0;
  Tape tape;
  Variables x{tape, {rank + 1.0}}, y{tape, {-1}};
};

TEST_F(Rule, SendAddsAndReceiveZeroes) {
  AMPI_Request request = isend(x.data(), 1, next, AMPI_TO_RECV);
  ok(AMPI_Recv(y.data(), 1, AMPI_ADOUBLE, previous, 0, AMPI_FROM_ISEND_WAIT, world,
               MPI_STATUS_IGNORE));
  wait(request);
  expect_shift();
}

TEST_F(Rule, BsendIsSweptAfterItsBufferIsDetached) {
  // What MPI asks for is enough.
  int needed = 0;
  MPI_Pack_size(1, AMPI_ADOUBLE, world, &needed);
  std::vector<char> space(needed + MPI_BSEND_OVERHEAD);
  ok(AMPI_Buffer_attach(space.data(), static_cast<int>(space.size())));
  ok(AMPI_Bsend(x.data(), 1, AMPI_ADOUBLE, next, 0, AMPI_TO_RECV, world));
  ok(AMPI_Recv(y.data(), 1, AMPI_ADOUBLE, previous, 0, AMPI_FROM_BSEND, world, MPI_STATUS_IGNORE));
  void* address = nullptr;
  int bytes = 0;
  ok(AMPI_Buffer_detach(&address, &bytes));
  EXPECT_EQ(address, space.data());
  EXPECT_EQ(bytes, needed + MPI_BSEND_OVERHEAD);
  expect_shift();
}

TEST_F(Rule, RsendHasAnAdjoint) {
  AMPI_Request request = irecv(y.data(), 1, previous, AMPI_FROM_RSEND);
  ok(AMPI_Barrier(world));
  ok(AMPI_Rsend(x.data(), 1, AMPI_ADOUBLE, next, 0, AMPI_TO_IRECV_WAIT, world));
  wait(request);
  expect_shift();
}

TEST_F(Rule, WaitallAndAwaitallHaveAdjoints) {
  std::array<AMPI_Request, 2> requests;
  std::array<MPI_Status, 2> statuses;
  ok(AMPI_Awaitall(2, requests.data(), statuses.data()));
  requests = {isend(x.data(), 1, next, AMPI_TO_IRECV_WAITALL),
              irecv(y.data(), 1, previous, AMPI_FROM_ISEND_WAITALL)};
  ok(AMPI_Waitall(2, requests.data(), statuses.data()));
  EXPECT_EQ(statuses[1].MPI_SOURCE, previous);
  expect_shift();
}

TEST_F(Rule, WildcardWaitMayIgnoreItsStatus) {
  AMPI_Request request = irecv(y.data(), 1, MPI_ANY_SOURCE, AMPI_FROM_SEND, MPI_ANY_TAG);
  ok(AMPI_Send(x.data(), 1, AMPI_ADOUBLE, next, 40 + rank, AMPI_TO_IRECV_WAIT, world));
  wait(request);
  expect_shift();
  MPI_Barrier(world);
}

TEST_F(Rule, StatusOfAShortReceiveHasTheSourceTagAndCount) {
  Variables out(tape, {1, 2}), in(tape, {7, 8, 9});
  AMPI_Request request = irecv(in.data(), 3, previous, AMPI_FROM_SEND, MPI_ANY_TAG);
  ok(AMPI_Send(out.data(), 2, AMPI_ADOUBLE, next, 40 + rank, AMPI_TO_IRECV_WAIT, world));
  MPI_Status status;
  ok(AMPI_Wait(&request, &status));
  int count = 0;
  MPI_Get_count(&status, AMPI_ADOUBLE, &count);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(status.MPI_SOURCE, previous);
  EXPECT_EQ(status.MPI_TAG, 40 + previous);
  in.seed({3, 4, 5});
  tape.reverse();
  EXPECT_EQ(out.gradient(), (Values{3, 4}));
  EXPECT_EQ(in.gradient(), (Values{0, 0, 5}));
}

TEST_F(Rule, ReorderedWaitsKeepSameTagDerivativesApart) {
  Variables out(tape, {1, 2, 3}), in(tape, {0, 0, 0});
  std::vector<AMPI_Request> requests;
  for (int i = 0; i < 3; ++i) {
    requests.push_back(irecv(in.data() + i, 1, previous, AMPI_FROM_ISEND_WAIT));
    requests.push_back(isend(out.data() + i, 1, next, AMPI_TO_IRECV_WAIT));
  }
  for (const int i : {4, 3, 0, 5, 2, 1}) wait(requests[i]);
  in.seed({10, 20, 30});
  tape.reverse();
  EXPECT_EQ(in.values(), (Values{1, 2, 3}));
  EXPECT_EQ(out.gradient(), (Values{10, 20, 30}));
}

TEST_F(Rule, NullProcessMovesNothing) {
  MPI_Status status;
  ok(AMPI_Send(x.data(), 1, AMPI_ADOUBLE, MPI_PROC_NULL, 0, AMPI_TO_RECV, world));
  ok(AMPI_Recv(y.data(), 1, AMPI_ADOUBLE, MPI_PROC_NULL, 0, AMPI_FROM_SEND, world, &status));
  int count = -1;
  MPI_Get_count(&status, AMPI_ADOUBLE, &count);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(status.MPI_SOURCE, MPI_PROC_NULL);
  std::array requests = {isend(x.data(), 1, MPI_PROC_NULL, AMPI_TO_IRECV_WAITALL),
                         irecv(y.data(), 1, MPI_PROC_NULL, AMPI_FROM_ISEND_WAITALL)};
  ok(AMPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE));
  AMPI_Win window = open_window(x, 1);
  ok(AMPI_Get(y.data(), 1, AMPI_ADOUBLE, MPI_PROC_NULL, 0, 1, AMPI_ADOUBLE, window));
  close_window(window);
  y.seed({5});
  tape.reverse();
  EXPECT_EQ(y.values(), Values{-1});
  EXPECT_EQ(x.gradient(), Values{0});
  EXPECT_EQ(y.gradient(), Values{5});
}

// Too long for the host to buffer.
constexpr int kLongMessage = 50000;

TEST_F(Rule, LongExchangeDoesNotDeadlockInTangentMode) {
  Values out(kLongMessage, rank), out_tangents(kLongMessage, -rank);
  Values in(kLongMessage), in_tangents(kLongMessage);
  AMPI_Request request;
  ok(TLS_AMPI_Irecv(in.data(), in_tangents.data(), kLongMessage, MPI_DOUBLE, MPI_DOUBLE, previous,
                    0, AMPI_FROM_SEND, world, &request));
  ok(TLS_AMPI_Send(out.data(), out_tangents.data(), kLongMessage, MPI_DOUBLE, MPI_DOUBLE, next, 0,
                   AMPI_TO_IRECV_WAIT, world));
  ok(TLS_AMPI_Wait(&request, MPI_STATUS_IGNORE));
  EXPECT_EQ(in, Values(kLongMessage, previous));
  EXPECT_EQ(in_tangents, Values(kLongMessage, -previous));
}

TEST_F(Rule, LongExchangeDoesNotDeadlockInReverse) {
  Variables out(tape, Values(kLongMessage, rank)), in(tape, Values(kLongMessage));
  AMPI_Request request = irecv(in.data(), kLongMessage, previous, AMPI_FROM_SEND);
  ok(AMPI_Send(out.data(), kLongMessage, AMPI_ADOUBLE, next, 0, AMPI_TO_IRECV_WAIT, world));
  wait(request);
  in.seed(Values(kLongMessage, rank));
  tape.reverse();
  EXPECT_EQ(out.gradient(), Values(kLongMessage, next));
}

TEST_F(Rule, BcastSumsOntoTheRootAndZeroesTheOthers) {
  ok(AMPI_Bcast(x.data(), 1, AMPI_ADOUBLE, last, world));
  x.seed({rank + 1.0});
  tape.reverse();
  EXPECT_EQ(x.gradient(), Values{rank == last ? triangle : 0});
}

TEST_F(Rule, ProductWithOneZeroFavoursItsOwner) {
  EXPECT_EQ(derivative_of(MPI_PROD, rank == 0 ? 0 : 2), rank == 0 ? 1 << last : 0);
}

TEST_F(Rule, ProductWithTwoZerosFavoursNobody) {
  EXPECT_EQ(derivative_of(MPI_PROD, rank == 0 || rank == last ? 0 : 2), size == 1 ? 1 : 0);
}

TEST_F(Rule, ProductThatUnderflowsKeepsItsDerivatives) {
  if (size == 1) return;
  const bool tiny = rank == 0 || rank == last;
  EXPECT_EQ(derivative_of(MPI_PROD, tiny ? 0x1p-600 : 1), tiny ? 0x1p-600 : 0);
}

TEST_F(Rule, TiesShareEqually) {
  const int winners = (size + 1) / 2;
  const double share = rank % 2 == 0 ? 1.0 / winners : 0;
  EXPECT_DOUBLE_EQ(derivative_of(MPI_MIN, rank % 2), share);
  EXPECT_DOUBLE_EQ(derivative_of(MPI_MAX, -(rank % 2)), share);
}

TEST_F(Rule, TiesShareEquallyInTangentMode) {
  double value = rank % 2, tangent = rank;
  ok(TLS_AMPI_Allreduce(MPI_IN_PLACE, MPI_IN_PLACE, &value, &tangent, 1, MPI_DOUBLE, MPI_DOUBLE,
                        MPI_MIN, nullptr, world));
  const int mean_of_even_ranks = last / 2;
  EXPECT_DOUBLE_EQ(tangent, mean_of_even_ranks);
}

// Joins strings of decimal digits, each held as its value and ten to its length.
void join_digits(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  const auto* left = static_cast<Double*>(in);
  auto* right = static_cast<Double*>(inout);
  for (int i = 0; i < 2 * *count; i += 2) {
    right[i] += left[i] * right[i + 1];
    right[i + 1] *= left[i + 1];
  }
}

TEST_F(Rule, NoncommutativeOperatorKeepsEveryPartialResultInRankOrder) {
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Op join = MPI_OP_NULL;
  ok(AMPI_Type_contiguous_NT(2, AMPI_ADOUBLE, &pair));
  ok(AMPI_Type_commit_NT(&pair));
  ok(AMPI_Op_create_NT(join_digits, 0, &join));
  Variables digit(tape, {rank + 1.0, 10}), on_root(tape, {0, 0}), everywhere(tape, {0, 0});
  ok(AMPI_Reduce(digit.data(), on_root.data(), 1, pair, join, size / 2, world));
  ok(AMPI_Allreduce(digit.data(), everywhere.data(), 1, pair, join, world));
  ok(AMPI_Op_free_NT(&join));
  ok(AMPI_Type_free_NT(&pair));

  double number = 0;
  for (int i = 1; i <= size; ++i) number = 10 * number + i;
  EXPECT_EQ(on_root.values()[0], rank == size / 2 ? number : 0);
  EXPECT_EQ(everywhere.values()[0], number);
  on_root.seed({1});
  everywhere.seed({1});
  tape.reverse();
  EXPECT_EQ(digit.gradient()[0], (1 + size) * std::pow(10, last - rank));
}

TEST_F(Rule, ReductionInPlaceReplacesTheAdjoint) {
  ok(AMPI_Allreduce(MPI_IN_PLACE, x.data(), 1, AMPI_ADOUBLE, MPI_SUM, world));
  ok(AMPI_Reduce(rank == 0 ? MPI_IN_PLACE : y.data(), rank == 0 ? y.data() : nullptr, 1,
                 AMPI_ADOUBLE, MPI_PROD, 0, world));
  x.seed({rank + 1.0});
  if (rank == 0) y.seed({3});
  tape.reverse();
  EXPECT_EQ(x.gradient(), Values{triangle});
  EXPECT_EQ(y.gradient(), Values{size % 2 == 0 ? -3.0 : 3.0});
}

TEST_F(Rule, GatherAndScatterInPlaceLeaveTheRootsSegmentAlone) {
  Variables all(tape, Values(size, 1));
  ok(AMPI_Gather(rank == 0 ? MPI_IN_PLACE : x.data(), 1, AMPI_ADOUBLE, all.data(), 1, AMPI_ADOUBLE,
                 0, world));
  ok(AMPI_Scatter(all.data(), 1, AMPI_ADOUBLE, rank == 0 ? MPI_IN_PLACE : y.data(), 1, AMPI_ADOUBLE,
                  0, world));
  if (rank == 0) all.seed(Values(size, 5));
  y.seed({2});
  tape.reverse();
  Values expected(size);
  expected[0] = rank == 0 ? 5 : 0;
  EXPECT_EQ(all.gradient(), expected);
  EXPECT_EQ(x.gradient(), Values{rank == 0 ? 0.0 : 7.0});
}

TEST_F(Rule, AllgathervOfFloatsInPlaceSumsTheOwnSegmentAndSkipsGaps) {
  std::vector<Float> all(2 * static_cast<size_t>(size), rank);
  for (Float& element : all) tape.input(element);
  const std::vector<Float> inputs = all;
  std::vector<int> counts(size, 1), starts;
  for (int owner = 0; owner < size; ++owner) starts.push_back(2 * (last - owner) + 1);
  ok(AMPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), counts.data(), starts.data(),
                     AMPI_AFLOAT, world));
  for (const Float& element : all) tape.adjoint(element) = rank + 1;
  tape.reverse();
  for (int owner = 0; owner < size; ++owner) {
    EXPECT_EQ(all[starts[owner]].value(), owner);
    EXPECT_EQ(tape.adjoint(inputs[starts[owner]]), owner == rank ? triangle : 0);
    EXPECT_EQ(tape.adjoint(inputs[starts[owner] - 1]), rank + 1);
  }
}

TEST_F(Rule, CollectivesTakeDifferentDerivedTypesAtTheTwoEnds) {
  MPI_Datatype ends = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, AMPI_ADOUBLE, &ends);
  MPI_Type_commit(&ends);
  Variables out(tape, {1, 2, 3}), all(tape, Values(2 * static_cast<size_t>(size)));
  ok(AMPI_Allgather(out.data(), 1, ends, all.data(), 2, AMPI_ADOUBLE, world));
  ok(AMPI_Allreduce(MPI_IN_PLACE, out.data(), 1, ends, MPI_SUM, world));
  MPI_Type_free(&ends);
  EXPECT_EQ(all.values().back(), 3);
  EXPECT_EQ(out.values(), (Values{1.0 * size, 2, 3.0 * size}));
  all.seed({1, 2});
  out.seed({10, 20, 30});
  tape.reverse();
  const double first = rank == 0 ? size : 0;
  EXPECT_EQ(out.gradient(), (Values{10 * size + first, 20, 30 * size + 2 * first}));
}

TEST_F(Rule, PutWritesAndZeroesTheTarget) {
  AMPI_Win window = open_window(y, 1);
  ok(AMPI_Put(x.data(), 1, AMPI_ADOUBLE, next, 0, 1, AMPI_ADOUBLE, window));
  close_window(window);
  expect_shift();
}

TEST_F(Rule, GetAccumulates) {
  Variables in(tape, {0, 0});
  AMPI_Win window = open_window(x, 1);
  for (const int i : {0, 1}) {
    ok(AMPI_Get(in.data() + i, 1, AMPI_ADOUBLE, last, 0, 1, AMPI_ADOUBLE, window));
  }
  close_window(window);
  x.seed({100});
  in.seed({rank + 1.0, 1});
  tape.reverse();
  EXPECT_EQ(in.values(), Values(2, size));
  EXPECT_EQ(x.gradient(), Values{100 + (rank == last ? triangle + size : 0)});
  EXPECT_EQ(in.gradient(), (Values{0, 0}));
}

TEST_F(Rule, PendingReceivesOfTheUserAreNotDisturbed) {
  AMPI_Request request = irecv(y.data(), 1, previous, AMPI_FROM_SEND, 11);
  ok(AMPI_Send(x.data(), 1, AMPI_ADOUBLE, next, 11, AMPI_TO_IRECV_WAIT, world));
  wait(request);
  std::array<int, 2> got = {};
  std::array<MPI_Request, 2> pending;
  MPI_Irecv(&got[0], 1, MPI_INT, MPI_ANY_SOURCE, 11, world, &pending[0]);
  MPI_Irecv(&got[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &pending[1]);

  MPI_Op op = MPI_OP_NULL;
  const auto keep_right = [](void*, void*, int*, MPI_Datatype*) {};
  ok(AMPI_Op_create_NT(keep_right, 0, &op));
  EXPECT_EQ(derivative_of(op, rank), rank == last ? 1 : 0);
  EXPECT_EQ(derivative_of(MPI_PROD, 1), 1);
  ok(AMPI_Op_free_NT(&op));

  for (const int value : {5, 6}) MPI_Send(&value, 1, MPI_INT, rank, 11, world);
  for (MPI_Request& receive : pending) host_wait(receive);
  EXPECT_EQ(got, (std::array{5, 6}));
  MPI_Barrier(world);
}

}  // namespace
}  // namespace icc::test
