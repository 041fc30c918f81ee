// What source/sweeps.c leaves out: nested sweeps, other numbers than doubles, memory and mistakes.
#include <malloc.h>

#include <array>
#include <complex>

#include "tests/adjoint/expect_error.h"
#include "tests/adjoint/fixture.h"

namespace icc::test {
namespace {

class Transformed : public AdjointTest {
 protected:
  Transformed() { MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN); }
  ~Transformed() override {
    expect_error([&] { return BW_AMPI_Barrier(world); }, {"no FW_AMPI_Barrier left"});
    MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
  }

  void shift(void* out, void* in, int count = 1, MPI_Datatype type = MPI_DOUBLE) {
    ok(FW_AMPI_Irecv(in, count, type, previous, 0, AMPI_FROM_SEND, world, &request));
    ok(FW_AMPI_Send(out, count, type, next, 0, AMPI_TO_IRECV_WAIT, world));
    ok(FW_AMPI_Wait(&request, MPI_STATUS_IGNORE));
  }

  void shift_b(void* out, void* in, int count = 1, MPI_Datatype type = MPI_DOUBLE) {
    ok(BW_AMPI_Wait(&request, MPI_STATUS_IGNORE));
    ok(BW_AMPI_Send(out, count, type, next, 0, AMPI_TO_IRECV_WAIT, world));
    ok(BW_AMPI_Irecv(in, count, type, previous, 0, AMPI_FROM_SEND, world, &request));
  }

  AMPI_Request request{};
  double x = rank, y = -1, xb = 0, yb = rank + 1;
};

TEST_F(Transformed, WindowMayStartAtAnyAddress) {
  alignas(16) std::array<float, 8> memory{};
  const int first = 1 + rank % 4;
  float own = static_cast<float>(rank + 1), own_b = 0;
  std::array<float, 2> adjoints = {5, 7};
  AMPI_Win window;
  ok(FW_AMPI_Win_create(&memory[first], 8, 4, MPI_INFO_NULL, world, &window));
  ok(FW_AMPI_Win_fence(0, window));
  ok(FW_AMPI_Put(&own, 1, MPI_FLOAT, next, 1, 1, MPI_FLOAT, window));
  ok(FW_AMPI_Win_fence(0, window));
  std::array<float, 8> expected{};
  expected[first + 1] = static_cast<float>(previous + 1);
  EXPECT_EQ(memory, expected);

  ADTOOL_AMPI_Turn(&memory[first], adjoints.data());
  ok(BW_AMPI_Win_fence(0, window));
  ok(BW_AMPI_Put(&own_b, 1, MPI_FLOAT, next, 1, 1, MPI_FLOAT, window));
  ok(BW_AMPI_Win_fence(0, window));
  ok(BW_AMPI_Win_create(adjoints.data(), 8, 4, MPI_INFO_NULL, world, &window));
  EXPECT_EQ(own_b, 7);
}

TEST_F(Transformed, NestedSweepLeavesTheOuterAdjointsAlone) {
  shift(&x, &y);
  ok(FW_AMPI_Barrier(world));
  ADTOOL_AMPI_Turn(&y, &yb);
  ok(BW_AMPI_Barrier(world));

  double inner_xb = 0, inner_yb = 10 * (rank + 1);
  shift(&x, &y);
  ADTOOL_AMPI_Turn(&y, &inner_yb);
  shift_b(&inner_xb, &inner_yb);

  shift_b(&xb, &yb);
  EXPECT_EQ((Values{xb, yb, inner_xb, inner_yb}), (Values{next + 1.0, 0, 10 * (next + 1.0), 0}));
}

TEST_F(Transformed, SweepNestedInAForwardOne) {
  shift(&x, &y);
  double sum = 0, sumb = 1;
  ok(FW_AMPI_Allreduce(&x, &sum, 1, MPI_DOUBLE, MPI_SUM, world));
  ok(BWS_AMPI_Allreduce(&x, &xb, &sum, &sumb, 1, MPI_DOUBLE, MPI_DOUBLE, MPI_SUM, nullptr, world));
  ok(FW_AMPI_Barrier(world));
  ADTOOL_AMPI_Turn(&y, &yb);
  ok(BW_AMPI_Barrier(world));
  shift_b(&xb, &yb);
  EXPECT_EQ(xb, size + next + 1);
}

TEST_F(Transformed, WindowIsUsedAgainAfterTheReverseOfItsFree) {
  AMPI_Win window;
  ok(FW_AMPI_Win_create(&y, sizeof y, sizeof y, MPI_INFO_NULL, world, &window));
  ok(FW_AMPI_Win_free(&window));
  ADTOOL_AMPI_Turn(&y, &yb);
  ok(BW_AMPI_Win_free(&window));
  ok(FW_AMPI_Win_fence(0, window));
  ok(FW_AMPI_Put(&x, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, window));
  ok(FW_AMPI_Win_fence(0, window));
  ok(BW_AMPI_Win_fence(0, window));
  ok(BW_AMPI_Put(&xb, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, window));
  ok(BW_AMPI_Win_fence(0, window));
  ok(BW_AMPI_Win_create(&yb, sizeof y, sizeof y, MPI_INFO_NULL, world, &window));
  EXPECT_EQ((Values{y, xb, yb}), (Values{1.0 * previous, next + 1.0, 0}));
}

TEST_F(Transformed, FloatsAndComplexNumbersAreActiveAndIntegersAreNot) {
  for (const int count : {3, 20'001}) {
    std::vector<float> out(count, rank), in(count + 1, -1), outb(count, 1), inb(count + 1, rank);
    shift(out.data(), in.data(), count, AMPI_AFLOAT);
    ADTOOL_AMPI_Turn(in.data(), inb.data());
    shift_b(outb.data(), inb.data(), count, MPI_FLOAT);
    EXPECT_EQ(outb, std::vector<float>(count, 1 + next));
    EXPECT_EQ((Values{in[count - 1], in[count], inb[count - 1], inb[count]}),
              (Values{1.0 * previous, -1, 0, 1.0 * rank}));
  }
  std::complex<double> z(1, 2), sum, zb, sumb(3, 4);
  MPI_Datatype type = MPI_C_DOUBLE_COMPLEX;
  ok(FW_AMPI_Allreduce(&z, &sum, 1, type, MPI_SUM, world));
  ok(BWS_AMPI_Allreduce(&z, &zb, &sum, &sumb, 1, type, type, MPI_SUM, nullptr, world));
  EXPECT_EQ(zb, std::complex<double>(3 * size, 4 * size));

  int number = rank, received = -1;
  shift(&number, &received, 1, MPI_INT);
  shift_b(nullptr, nullptr, 1, MPI_INT);
  EXPECT_EQ(received, previous);
}

TEST_F(Transformed, AdjointsMayHaveATypeOfTheirOwn) {
  struct {
    double number;
    int index;
  } pair = {x, rank};
  MPI_Datatype bare = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(1, MPI_DOUBLE, &bare);
  MPI_Type_commit(&bare);
  ok(FW_AMPI_Bcast(&pair, 1, MPI_DOUBLE_INT, last, world));
  ok(BW_AMPI_Bcast(&yb, 1, bare, last, world));
  EXPECT_EQ(pair.index, last);
  EXPECT_EQ(yb, rank == last ? size * (size + 1) / 2 : 0);
  MPI_Type_free(&bare);
}

TEST_F(Transformed, CommunicatorMayBeFreedBeforeTheReverseSweep) {
  MPI_Comm copy = MPI_COMM_NULL;
  ok(AMPI_Comm_dup_NT(world, &copy));
  ok(FW_AMPI_Bcast(&y, 1, MPI_DOUBLE, 0, copy));
  ok(AMPI_Comm_free_NT(&copy));
  ok(BW_AMPI_Bcast(&yb, 1, MPI_DOUBLE, 0, copy));
  EXPECT_EQ(yb, rank == 0 ? size * (size + 1) / 2 : 0);
}

TEST_F(Transformed, StackShrinksAsTheSweepGoes) {
  const auto heap = [] { return 1.0 * mallinfo2().uordblks + 1.0 * mallinfo2().hblkhd; };
  constexpr int kCalls = 40, kCount = 10'000;
  Values in(kCount, 1), out(kCount), inb(kCount), outb(kCount);
  std::array<double, kCalls + 1> before_reversing{};
  for (int call = 0; call < kCalls; ++call)
    ok(FW_AMPI_Allreduce(in.data(), out.data(), kCount, MPI_DOUBLE, MPI_MAX, world));
  for (int call = 0; call < kCalls; ++call) {
    before_reversing[call] = heap();
    ok(BWS_AMPI_Allreduce(in.data(), inb.data(), out.data(), outb.data(), kCount, MPI_DOUBLE,
                          MPI_DOUBLE, MPI_MAX, nullptr, world));
  }
  if (before_reversing[1] == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  EXPECT_GT(before_reversing[1] - before_reversing[21], 19.0 * kCount * sizeof(int));
}

TEST_F(Transformed, MismatchNamesBothCallsAndLeavesTheStackAsItWas) {
  ok(FW_AMPI_Bcast(&y, 1, MPI_DOUBLE, 0, world));
  shift(&x, &y);
  const auto send = [&](int count, MPI_Datatype type, int tag, MPI_Comm comm) {
    return [=, this] { return BW_AMPI_Send(&xb, count, type, next, tag, AMPI_TO_RECV, comm); };
  };
  expect_error(send(1, MPI_DOUBLE, 0, world), {"BW_AMPI_Send (count 1", "FW_AMPI_Wait"});
  expect_error([&] { return BW_AMPI_Wait(&request, MPI_STATUS_IGNORE); }, {"ADTOOL_AMPI_Turn"});
  ADTOOL_AMPI_Turn(&y, &yb);
  ok(BW_AMPI_Wait(&request, MPI_STATUS_IGNORE));
  expect_error(send(2, MPI_DOUBLE, 0, world), {"BW_AMPI_Send (count 2", "FW_AMPI_Send (count 1"});
  expect_error(send(1, MPI_FLOAT, 0, world), {"differ in the real bytes"});
  expect_error(send(1, MPI_DOUBLE, 9, world), {"tag 9", "tag 0"});
  if (size > 1) expect_error(send(1, MPI_DOUBLE, 0, MPI_COMM_SELF), {"different ranks"});
  ok(send(1, MPI_DOUBLE, 0, world)());
  const auto irecv = [&](double* adjoint) {
    return [=, this] {
      return BW_AMPI_Irecv(adjoint, 1, MPI_DOUBLE, previous, 0, AMPI_FROM_SEND, world, &request);
    };
  };
  expect_error(irecv(&xb), {"FW_AMPI_Irecv", "not the adjoint that was named"});
  ok(irecv(&yb)());
  expect_error([&] { return BW_AMPI_Bcast(&yb, 2, MPI_DOUBLE, 0, world); }, {"FW_AMPI_Bcast"});
  ok(BW_AMPI_Bcast(&yb, 1, MPI_DOUBLE, 0, world));
  EXPECT_EQ(xb, next + 1);
}

TEST_F(Transformed, SweepNestedRightAfterTheTurnHasAdjointsOfItsOwn) {
  shift(&x, &y);
  ADTOOL_AMPI_Turn(&y, &yb);
  double inner_xb = 0, inner_yb = 10;
  shift(&x, &y);
  ADTOOL_AMPI_Turn(&y, &inner_yb);
  shift_b(&inner_xb, &inner_yb);
  shift_b(&xb, &yb);
  EXPECT_EQ(inner_xb, 10);
  EXPECT_EQ(xb, next + 1);
}

TEST_F(Transformed, RequestMustBeWaitedForInItsSweep) {
  const int self = rank;
  const auto irecv_b = [&] {
    return BW_AMPI_Irecv(&yb, 1, MPI_DOUBLE, self, 0, AMPI_FROM_SEND, world, &request);
  };
  ok(FW_AMPI_Irecv(&y, 1, MPI_DOUBLE, self, 0, AMPI_FROM_SEND, world, &request));
  expect_error(irecv_b, {"BW_AMPI_Irecv", "FW_AMPI_Wait has not completed"});
  ok(FW_AMPI_Send(&x, 1, MPI_DOUBLE, self, 0, AMPI_TO_IRECV_WAIT, world));
  ok(FW_AMPI_Wait(&request, MPI_STATUS_IGNORE));
  ADTOOL_AMPI_Turn(&y, &yb);
  ok(BW_AMPI_Wait(&request, MPI_STATUS_IGNORE));
  ok(BW_AMPI_Send(&xb, 1, MPI_DOUBLE, self, 0, AMPI_TO_IRECV_WAIT, world));
  ok(irecv_b());

  ok(FW_AMPI_Isend(&x, 1, MPI_DOUBLE, self, 0, AMPI_TO_RECV, world, &request));
  ok(FW_AMPI_Recv(&y, 1, MPI_DOUBLE, self, 0, AMPI_FROM_ISEND_WAIT, world, MPI_STATUS_IGNORE));
  expect_error([&] { return AMPI_Wait(&request, MPI_STATUS_IGNORE); },
               {"FW_AMPI_Isend", "FW_AMPI_Wait"});
  ok(BW_AMPI_Recv(&yb, 1, MPI_DOUBLE, self, 0, AMPI_FROM_ISEND_WAIT, world, MPI_STATUS_IGNORE));
  ok(BW_AMPI_Isend(&xb, 1, MPI_DOUBLE, self, 0, AMPI_TO_RECV, world, &request));
  EXPECT_EQ(xb, rank + 1);
}

TEST_F(Transformed, WhatHasNoAdjointIsRefused) {
  long double wide = 1;
  expect_error([&] { return FW_AMPI_Bcast(&wide, 1, MPI_LONG_DOUBLE, 0, world); }, {"4 or 8"});
  std::complex<double> z;
  expect_error(
      [&] { return FW_AMPI_Allreduce(MPI_IN_PLACE, &z, 1, MPI_C_DOUBLE_COMPLEX, MPI_PROD, world); },
      {"complex"});
  ok(FW_AMPI_Allreduce(&x, &y, 1, MPI_DOUBLE, MPI_SUM, world));
  const auto reverse = [&](MPI_Op op) {
    return [=, this] {
      return BWS_AMPI_Allreduce(&x, &xb, &y, &yb, 1, MPI_DOUBLE, MPI_DOUBLE, op, nullptr, world);
    };
  };
  expect_error(reverse(MPI_MAX), {"BWS_AMPI_Allreduce", "FW_AMPI_Allreduce", "operator"});
  ok(reverse(MPI_SUM)());
}

TEST_F(Transformed, PlainMessageAtAForwardReceiveIsRefused) {
  ok(AMPI_Isend(&x, 1, MPI_DOUBLE, next, 0, AMPI_TO_RECV, world, &request));
  expect_error(
      [&] {
        return FW_AMPI_Recv(&y, 1, MPI_DOUBLE, previous, 0, AMPI_FROM_ISEND_WAIT, world,
                            MPI_STATUS_IGNORE);
      },
      {"passive data", "FW_ call"});
  ok(AMPI_Wait(&request, MPI_STATUS_IGNORE));
  EXPECT_EQ(y, -1);
}

}  // namespace
}  // namespace icc::test
