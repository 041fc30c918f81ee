// Overlapping buffers are refused where the host refuses them, and otherwise give the right result.
#include <array>
#include <numeric>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

class Aliasing : public DropIn {
 protected:
  static constexpr int kBlock = 50'000;

  static int value(int owner, int index) { return owner * 1'000'000 + index; }

  Aliasing() {
    for (int other = 0; other < size; ++other) places[other] = other * kBlock;
    refill();
  }

  void refill() { std::iota(buffer.begin(), buffer.end(), value(rank, 0)); }

  void expect_refused(int code, int line = __builtin_LINE()) {
    const testing::ScopedTrace trace(__FILE__, line, "the call");
    EXPECT_EQ(class_of_error(code), MPI_ERR_BUFFER);
    for (int index = 0; index < std::ssize(buffer); ++index)
      ASSERT_EQ(buffer[index], value(rank, index));
  }

  // The block from each rank began at first(that rank) of its buffer.
  template <typename First>
  void expect_blocks(int code, First first, int line = __builtin_LINE()) {
    const testing::ScopedTrace trace(__FILE__, line, "the call");
    EXPECT_EQ(code, MPI_SUCCESS);
    for (int index = 0; index < size * kBlock; ++index)
      ASSERT_EQ(buffer[index], value(index / kBlock, first(index / kBlock) + index % kBlock));
    refill();
  }

  Ints buffer = Ints(2 * size * kBlock);
  int* const b = buffer.data();
  const Ints counts = Ints(size, kBlock);
  Ints places = Ints(size);
};

TEST_F(Aliasing, AReduceScatterOfOnePaddedPairEachSeesTheGapsBetweenThem) {
  struct Pair {
    double value;
    int index;
  };
  for (const bool says_in_place : {true, false}) {
    if (!says_in_place && kIsMpich) continue;  // It refuses.
    std::vector<Pair> pairs(size);
    for (int block = 0; block < size; ++block)
      pairs[block] = {block == rank ? 10.0 + block : 0, rank};
    EXPECT_EQ(MPI_Reduce_scatter_block(says_in_place ? MPI_IN_PLACE : pairs.data(), pairs.data(), 1,
                                       MPI_DOUBLE_INT, MPI_MAXLOC, comm),
              MPI_SUCCESS);
    EXPECT_EQ(pairs[0].value, 10.0 + rank);
    EXPECT_EQ(pairs[0].index, rank);
  }
}

TEST_F(Aliasing, EveryAllToAllOfOneBufferIsRefused) {
  expect_refused(MPI_Alltoall(b, kBlock, MPI_INT, b, kBlock, MPI_INT, comm));
  expect_refused(MPI_Alltoallv(b, counts.data(), places.data(), MPI_INT, b, counts.data(),
                               places.data(), MPI_INT, comm));
  MPI_Datatype gappy = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_CHAR, 0, 2, &gappy);
  MPI_Type_commit(&gappy);
  for (MPI_Datatype type : {MPI_CHAR, gappy}) {
    const std::vector<MPI_Datatype> types(size, type);
    expect_refused(MPI_Alltoallw(b, counts.data(), places.data(), types.data(), b, counts.data(),
                                 places.data(), types.data(), comm));
    expect_refused(MPI_Alltoall(b, 5, type, b, 5, type, comm));
  }
  MPI_Type_free(&gappy);
  expect_sum(comm);
}

// A short-lived type is mostly decoded without an attribute, and the verdict must not show when.
TEST_F(Aliasing, ShortLivedTypesAreToldApartByTheirHandles) {
  for (int round = 0; round < 130; ++round) {
    std::array<MPI_Datatype, 2> twins{};
    for (MPI_Datatype& type : twins) {
      MPI_Type_vector(2, 1, 3, MPI_INT, &type);
      MPI_Type_commit(&type);
    }
    const bool is_one_type = round % 2 == 0;
    const int code = MPI_Alltoall(b, 1, twins[0], b, 1, twins[is_one_type ? 0 : 1], comm);
    EXPECT_EQ(class_of_error(code), is_one_type ? MPI_ERR_BUFFER : MPI_SUCCESS);
    for (MPI_Datatype& type : twins) MPI_Type_free(&type);
  }
}

TEST_F(Aliasing, AGatherIntoTheSendBufferFollowsTheHost) {
  int* const own = b + rank * kBlock;
  if (kIsMpich) {
    for (int* const send : {b, own}) {
      expect_refused(MPI_Allgather(send, kBlock, MPI_INT, b, kBlock, MPI_INT, comm));
      expect_refused(
          MPI_Allgatherv(send, kBlock, MPI_INT, b, counts.data(), places.data(), MPI_INT, comm));
      expect_refused(MPI_Gather(send, kBlock, MPI_INT, b, kBlock, MPI_INT, rank, comm));
      expect_refused(MPI_Scatter(b, kBlock, MPI_INT, send, kBlock, MPI_INT, rank, comm));
      expect_refused(MPI_Scatterv(b, counts.data(), places.data(), MPI_INT, send, kBlock, MPI_INT,
                                  rank, comm));
    }
    return;
  }
  expect_blocks(MPI_Allgather(b, kBlock, MPI_INT, b, kBlock, MPI_INT, comm), [](int) { return 0; });
  expect_blocks(MPI_Allgather(own, kBlock, MPI_INT, b, kBlock, MPI_INT, comm),
                [](int owner) { return owner * kBlock; });
  EXPECT_EQ(MPI_Scatter(b, kBlock, MPI_INT, b, kBlock, MPI_INT, last, comm), MPI_SUCCESS);
  for (int index = 0; index < kBlock; ++index)
    ASSERT_EQ(buffer[index], value(last, rank * kBlock + index));
}

TEST_F(Aliasing, ReductionsFollowTheHost) {
  expect_refused(MPI_Reduce(b, b, 1, MPI_INT, MPI_SUM, rank, comm));
  expect_refused(MPI_Allreduce(b, b, 2, MPI_INT, MPI_SUM, comm));
  if (kIsMpich) {
    expect_refused(MPI_Allreduce(b, b, 1, MPI_INT, MPI_SUM, comm));
    expect_refused(MPI_Exscan(b, b, 1, MPI_INT, MPI_SUM, comm));
    expect_refused(MPI_Reduce_scatter_block(b, b, 1, MPI_INT, MPI_SUM, comm));
    return;
  }
  EXPECT_EQ(MPI_Allreduce(b, b, 1, MPI_INT, MPI_MAX, comm), MPI_SUCCESS);
  EXPECT_EQ(b[0], value(last, 0));
}

TEST_F(Aliasing, BuffersThatOverlapInPartGiveTheRightResult) {
  expect_blocks(MPI_Allgather(b + 7, kBlock, MPI_INT, b, kBlock, MPI_INT, comm),
                [](int) { return 7; });
  expect_blocks(MPI_Alltoall(b + 7, kBlock, MPI_INT, b, kBlock, MPI_INT, comm),
                [&](int) { return 7 + rank * kBlock; });
  Ints reversed(places.rbegin(), places.rend());
  expect_blocks(MPI_Alltoallv(b, counts.data(), reversed.data(), MPI_INT, b, counts.data(),
                              places.data(), MPI_INT, comm),
                [&](int) { return reversed[rank]; });
  EXPECT_EQ(MPI_Allreduce(b, b + 7, kBlock, MPI_INT, MPI_MAX, comm), MPI_SUCCESS);
  for (int index = 0; index < kBlock; ++index) ASSERT_EQ(b[7 + index], value(last, index));
}

// Each side is every other element, and the displacements count such elements.
TEST_F(Aliasing, TypesThatInterleaveAtOneAddressAreLegal) {
  const auto every_other = [](MPI_Aint first) {
    MPI_Datatype one = MPI_DATATYPE_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed_block(1, 1, &first, MPI_INT, &one);
    MPI_Type_create_resized(one, 0, 2 * sizeof(int), &type);
    MPI_Type_free(&one);
    MPI_Type_commit(&type);
    return type;
  };
  MPI_Datatype even = every_other(0);
  MPI_Datatype odd = every_other(sizeof(int));
  EXPECT_EQ(MPI_Allgather(b, 1, even, b, 1, odd, comm), MPI_SUCCESS);
  for (int other = 0; other < size; ++other) EXPECT_EQ(b[2 * other + 1], value(other, 0));
  const Ints ones(size, 1);
  EXPECT_EQ(
      MPI_Alltoallv(b, ones.data(), places.data(), even, b, ones.data(), places.data(), odd, comm),
      MPI_SUCCESS);
  for (int other = 0; other < size; ++other)
    EXPECT_EQ(b[2 * places[other] + 1], value(other, 2 * places[rank]));
  Ints later(size);
  std::iota(later.begin(), later.end(), 1);
  EXPECT_EQ(MPI_Allgatherv(b, 1, even, b, ones.data(), later.data(), even, comm), MPI_SUCCESS);
  for (int other = 0; other < size; ++other) EXPECT_EQ(b[2 * later[other]], value(other, 0));
  MPI_Type_free(&even);
  MPI_Type_free(&odd);
}

TEST_F(Aliasing, DisjointBlocksOfOneBufferAreLegal) {
  Ints sent(size);
  Ints received(size);
  const Ints ones(size, 1);
  for (int other = 0; other < size; ++other) received[other] = 1 + (sent[other] = 2 * other);
  EXPECT_EQ(MPI_Alltoallv(b, ones.data(), sent.data(), MPI_INT, b, ones.data(), received.data(),
                          MPI_INT, comm),
            MPI_SUCCESS);
  for (int other = 0; other < size; ++other) EXPECT_EQ(b[received[other]], value(other, 2 * rank));
}

}  // namespace
}  // namespace icc::test
