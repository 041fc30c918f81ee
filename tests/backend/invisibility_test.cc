// A legal program cannot tell that the drop-in is there.
#include <array>
#include <cfenv>
#include <numeric>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

using Invisibility = DropIn;

TEST_F(Invisibility, AFirstCollectiveDoesNotMeetAnIdup) {
  for (int round = 0; round < 20; ++round, renew()) {
    MPI_Comm child = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(comm, &child, &request);
    for (int test = 0, done = 0; rank == round % size && test < 20; ++test) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    expect_sum(comm);
    host_wait(request);
    expect_sum(child);
    MPI_Comm_free(&child);
  }
}

TEST_F(Invisibility, AWildcardReceiveGetsNothingOfOurs) {
  int value = 0;
  int done = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  for (int call = 0; call < 10; ++call) expect_sum(comm);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  ASSERT_EQ(done, 0);
  MPI_Send(&size, 1, MPI_INT, rank, 0, comm);
  host_wait(request);
}

TEST_F(Invisibility, ThreadsMakeFirstCallsOnOneGroupInAnyOrder) {
  for (int round = 0; round < 10; ++round, renew()) {
    MPI_Comm other = duplicate_world();
    if (rank == 0) {
      const std::jthread thread(expect_sum, comm, 1);
      sleep_ms(2);
      expect_sum(other, 100);
    } else {
      expect_sum(other, 100);
      expect_sum(comm);
    }
    MPI_Comm_free(&other);
  }
}

TEST_F(Invisibility, AllRanksChooseAlikeInAnyRoundingMode) {
  constexpr std::array kModes = {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST, FE_TOWARDZERO};
  Ints values(100'000 * size);
  std::iota(values.begin(), values.end(), 0);
  Ints sums(values.size());
  for (const int others : kModes) {
    std::fesetround(rank == 0 ? FE_UPWARD : others);
    for (int count = 1; count < 100'000; count += count / 3 + 1) {
      ASSERT_EQ(MPI_Allreduce(values.data(), sums.data(), count, MPI_INT, MPI_SUM, comm), 0);
      ASSERT_EQ(sums[count - 1], (count - 1) * size);
      ASSERT_EQ(MPI_Bcast(sums.data(), count, MPI_INT, 0, comm), 0);
      ASSERT_EQ(MPI_Reduce(values.data(), sums.data(), count, MPI_INT, MPI_SUM, 0, comm), 0);
      ASSERT_EQ(MPI_Allgather(values.data(), count, MPI_INT, sums.data(), count, MPI_INT, comm), 0);
    }
    EXPECT_EQ(std::fegetround(), rank == 0 ? FE_UPWARD : others);
    std::fesetround(FE_TONEAREST);
    renew();
  }
}

TEST_F(Invisibility, ChoosingRaisesNoFloatingPointFlag) {
  expect_sum(MPI_COMM_SELF);
  Ints values(54'321);
  std::feclearexcept(FE_ALL_EXCEPT);
  MPI_Allreduce(MPI_IN_PLACE, values.data(), 54'321, MPI_INT, MPI_SUM, MPI_COMM_SELF);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
}

TEST_F(Invisibility, AReduceScatterInPlaceWritesOnlyItsResult) {
  for (const int unit : {1, 700, 300'000}) {
    Ints counts(size);
    for (int other = 0; other < size; ++other) counts[other] = (other + 1) * unit;
    Ints buffer(std::reduce(counts.begin(), counts.end()));
    std::iota(buffer.begin(), buffer.end(), rank);
    Ints expected = buffer;
    const int first = std::reduce(counts.begin(), counts.begin() + rank);
    for (int index = 0; index < counts[rank]; ++index)
      expected[index] = (first + index) * size + size * last / 2;
    MPI_Reduce_scatter(MPI_IN_PLACE, buffer.data(), counts.data(), MPI_INT, MPI_SUM, comm);
    EXPECT_TRUE(buffer == expected) << unit;
  }
}

void add_every_other(void* in, void* inout, int* count, MPI_Datatype* type) {
  int bytes = 0;
  EXPECT_EQ(MPI_Type_size(*type, &bytes), MPI_SUCCESS);
  EXPECT_EQ(bytes, 8);
  for (int index = 0; index < 3 * *count; ++index) {
    if (index % 3 != 1) static_cast<int*>(inout)[index] += static_cast<int*>(in)[index];
  }
}

// Rank 0's call waits for the others, who come only once its handles are freed and made over.
TEST_F(Invisibility, AnotherThreadMayFreeWhatAWaitingCallUses) {
  for (const bool is_first_call : {true, false}) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_every_other, 1, &op);
    Ints values(3000, 1);
    const auto reduce = [&values, this, type, op] {
      EXPECT_EQ(MPI_Allreduce(MPI_IN_PLACE, values.data(), 1000, type, op, comm), MPI_SUCCESS);
    };
    const auto free_handles = [&] {
      MPI_Type_free(&type);
      MPI_Op_free(&op);
      EXPECT_EQ(op, MPI_OP_NULL);
    };
    if (rank == 0) {
      std::thread thread(reduce);
      sleep_ms(300);
      free_handles();
      MPI_Type_vector(5, 1, 7, MPI_CHAR, &type);
      MPI_Op_create([](void*, void*, int*, MPI_Datatype*) { ADD_FAILURE(); }, 1, &op);
      host_sum(0);
      thread.join();
    } else {
      host_sum(0);
      reduce();
    }
    free_handles();
    for (int index = 0; index < 3000; ++index)
      ASSERT_EQ(values[index], index % 3 == 1 ? 1 : size) << is_first_call;
  }
}

}  // namespace
}  // namespace icc::test
