// Inputs of the kinds that have broken other collective libraries.
// The suite AnyRanks suits any number of ranks, TwoRanks is for two, and Large needs 2 GiB a rank.
#include <gtest/gtest.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <numeric>
#include <thread>
#include <vector>

#include "tests/backend/layouts.h"
#include "tests/support/host.h"

namespace icc::test {
namespace {

using Ints = std::vector<int>;
using namespace std::chrono_literals;

class Ranks : public testing::Test {
 protected:
  MPI_Comm world = MPI_COMM_WORLD;
  const int rank = world_rank();
  const int size = world_size();
  const int last = size - 1;
  const int triangle = size * (size + 1) / 2;  // The sum of rank + 1.
};
using AnyRanks = Ranks;
using TwoRanks = Ranks;
using Large = Ranks;

Ints count_up(int length) {
  Ints values(length);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
std::vector<T> allreduce(std::vector<T> values, MPI_Datatype type, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, op,
                MPI_COMM_WORLD);
  return values;
}

int sum(int value, MPI_Comm comm = MPI_COMM_WORLD) {
  int result = -1;
  MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, comm);
  return result;
}

MPI_Comm duplicate_world() {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  host_wait(request);
  return copy;
}

TEST_F(AnyRanks, ReduceInPlaceWithNullBuffersElsewhere) {
  for (const int count : {1, 20000}) {
    Ints values(count, rank + 1);
    MPI_Reduce(rank == last ? MPI_IN_PLACE : values.data(), rank == last ? values.data() : nullptr,
               count, MPI_INT, MPI_SUM, last, world);
    EXPECT_EQ(values, Ints(count, rank == last ? triangle : rank + 1));
  }
}

TEST_F(AnyRanks, AllreduceInPlaceOfFewerElementsThanRanks) {
  EXPECT_EQ(allreduce<double>({1.0 * rank, 1.0}, MPI_DOUBLE, MPI_SUM),
            (std::vector{1.0 * (triangle - size), 1.0 * size}));
}

TEST_F(AnyRanks, ScatterIgnoresTheSendArgumentsOfOthers) {
  const Ints all = count_up(2 * size);
  Ints mine(2);
  MPI_Scatter(rank == 0 ? all.data() : nullptr, rank == 0 ? 2 : 0,
              rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, mine.data(), 2, MPI_INT, 0, world);
  EXPECT_EQ(mine, (Ints{2 * rank, 2 * rank + 1}));
}

void concatenate(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  const auto* left = static_cast<std::array<int, 2>*>(in);
  auto* right = static_cast<std::array<int, 2>*>(inout);
  for (int i = 0; i < *count; ++i) {
    right[i] = {left[i][0] * right[i][1] + right[i][0], left[i][1] * right[i][1]};
  }
}

TEST_F(AnyRanks, ReduceScatterKeepsRankOrder) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(concatenate, 0, &op);
  std::array expected = {0, 1};
  for (int digit = 1; digit <= size; ++digit)
    expected = {expected[0] * 10 + digit, expected[1] * 10};
  std::vector digits(size, std::array{rank + 1, 10});
  std::array result = {0, 0};
  MPI_Reduce_scatter_block(digits.data(), result.data(), 1, MPI_2INT, op, world);
  EXPECT_EQ(result, expected);
  MPI_Reduce_scatter_block(MPI_IN_PLACE, digits.data(), 1, MPI_2INT, op, world);
  EXPECT_EQ(digits[0], expected);
  MPI_Op_free(&op);
}

TEST_F(AnyRanks, AlltoallvMatchesAnEmptyTypeWithAnEmptyCount) {
  MPI_Datatype empty = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(0, MPI_INT, &empty);
  MPI_Type_commit(&empty);
  const Ints none(size, 0);
  const Ints one(size, 1);
  const Ints five(size, 5);
  const Ints sevens(size, 7);
  const Ints places = count_up(size);
  for (const bool sends_empty : {true, false}) {
    Ints received(size, -1);
    MPI_Alltoallv(places.data(), (sends_empty ? five : none).data(), none.data(),
                  sends_empty ? empty : MPI_INT, received.data(),
                  (sends_empty ? none : five).data(), none.data(), sends_empty ? MPI_INT : empty,
                  world);
    MPI_Alltoallv(sevens.data(), one.data(), places.data(), MPI_INT, received.data(), one.data(),
                  places.data(), MPI_INT, world);
    EXPECT_EQ(received, sevens);
  }
  MPI_Type_free(&empty);
}

TEST_F(AnyRanks, EmptyCallsTakeNullBuffers) {
  EXPECT_EQ(MPI_Reduce(nullptr, nullptr, 0, MPI_INT, MPI_SUM, 0, world), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allreduce(nullptr, nullptr, 0, MPI_INT, MPI_SUM, world), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allgather(nullptr, 0, MPI_INT, nullptr, 0, MPI_INT, world), MPI_SUCCESS);
}

TEST_F(AnyRanks, BcastFromOneLongStridedElement) {
  Layout layout = strided(1000, 300, 400);
  Words values(400000);
  if (rank == 0) std::iota(values.begin(), values.end(), 0);
  MPI_Bcast(values.data(), rank == 0 ? 1 : 300000, rank == 0 ? layout.type : MPI_UNSIGNED, 0,
            world);
  for (Word k = 0; rank != 0 && k < 300000; ++k) ASSERT_EQ(values[k], 400 * (k / 300) + k % 300);
  MPI_Type_free(&layout.type);
}

TEST_F(AnyRanks, GatherWhereOneRankSendsAStridedType) {
  Layout layout = strided(2, 1, 2);
  const Ints mine = rank == 1 ? Ints{2, -1, 3} : Ints{2 * rank, 2 * rank + 1};
  Ints all(2L * size, -1);
  MPI_Gather(mine.data(), rank == 1 ? 1 : 2, rank == 1 ? layout.type : MPI_UNSIGNED, all.data(), 2,
             MPI_UNSIGNED, 0, world);
  EXPECT_EQ(all, rank == 0 ? count_up(2 * size) : Ints(2L * size, -1));
  MPI_Type_free(&layout.type);
}

template <class T>
void expect_unsigned_order(MPI_Datatype type) {
  constexpr T kMost = std::numeric_limits<T>::max();
  const std::vector<T> mine = {world_rank() == 0 ? T{5} : kMost};
  EXPECT_EQ(allreduce(mine, type, MPI_MIN)[0], T{5});
  EXPECT_EQ(allreduce(mine, type, MPI_MAX)[0], world_size() > 1 ? kMost : T{5});
}

TEST_F(AnyRanks, UnsignedTypesCompareAsUnsigned) {
  expect_unsigned_order<unsigned char>(MPI_UNSIGNED_CHAR);
  expect_unsigned_order<unsigned short>(MPI_UNSIGNED_SHORT);
  expect_unsigned_order<unsigned>(MPI_UNSIGNED);
  expect_unsigned_order<unsigned long>(MPI_UNSIGNED_LONG);
  expect_unsigned_order<unsigned long long>(MPI_UNSIGNED_LONG_LONG);
  expect_unsigned_order<std::uint8_t>(MPI_UINT8_T);
  expect_unsigned_order<std::uint16_t>(MPI_UINT16_T);
  expect_unsigned_order<std::uint32_t>(MPI_UINT32_T);
  expect_unsigned_order<std::uint64_t>(MPI_UINT64_T);
}

TEST_F(AnyRanks, NegativeZeroIsTheLesserZero) {
  if (size == 1) return;
  for (const int negative : {0, 1}) {
    const std::vector zeros(33, rank % 2 == negative ? -0.0 : 0.0);
    for (const double least : allreduce(zeros, MPI_DOUBLE, MPI_MIN))
      EXPECT_TRUE(std::signbit(least));
    for (const double most : allreduce(zeros, MPI_DOUBLE, MPI_MAX))
      EXPECT_FALSE(std::signbit(most));
  }
}

TEST_F(AnyRanks, NanSurvivesFromAnyRank) {
  for (int source = 0; source < size; ++source) {
    const std::vector values(33, rank == source ? NAN : static_cast<float>(rank + 1));
    for (const float most : allreduce(values, MPI_FLOAT, MPI_MAX)) EXPECT_TRUE(std::isnan(most));
  }
}

TEST_F(TwoRanks, NarrowSumsWrap) {
  using Bytes = std::vector<std::uint8_t>;
  using Shorts = std::vector<std::int16_t>;
  EXPECT_EQ(allreduce(Bytes(67, rank == 0 ? 200 : 100), MPI_UINT8_T, MPI_SUM), Bytes(67, 44));
  EXPECT_EQ(allreduce(Shorts(67, 20000), MPI_INT16_T, MPI_SUM), Shorts(67, -25536));
}

TEST_F(AnyRanks, RoundingIsTheSameOnEveryRankWhoeverIsLate) {
  const std::vector mine = {std::array{1e16, 1.0, -1e16, 1.0}[rank % 4]};
  const double first = allreduce(mine, MPI_DOUBLE, MPI_SUM)[0];
  for (int late = 0; late < size; ++late) {
    if (rank == late) std::this_thread::sleep_for(2ms);
    double theirs = allreduce(mine, MPI_DOUBLE, MPI_SUM)[0];
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&theirs, 1, MPI_DOUBLE, late, world, &request);
    host_wait(request);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(theirs), std::bit_cast<std::uint64_t>(first));
  }
}

TEST_F(AnyRanks, ManyShortCallsOnFewCores) {
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(sum(rank + 1), triangle);
}

TEST_F(AnyRanks, AllgatherInPlaceIgnoresItsSendArguments) {
  Ints all(size, -1);
  all[rank] = rank;
  MPI_Allgather(MPI_IN_PLACE, -12345, MPI_DATATYPE_NULL, all.data(), 1, MPI_INT, world);
  EXPECT_EQ(all, count_up(size));
}

TEST_F(AnyRanks, BcastFromBottom) {
  int whole = rank == 0 ? 42 : 0;
  std::vector fractions(2, rank == 0 ? 0.5 : 0.0);
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(&whole, addresses.data());
  MPI_Get_address(fractions.data(), &addresses[1]);
  const std::array<MPI_Datatype, 2> types = {MPI_INT, MPI_DOUBLE};
  MPI_Datatype fields = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, std::array{1, 2}.data(), addresses.data(), types.data(), &fields);
  MPI_Type_commit(&fields);
  MPI_Bcast(MPI_BOTTOM, 1, fields, 0, world);
  EXPECT_EQ(whole, 42);
  EXPECT_EQ(fractions, std::vector(2, 0.5));
  MPI_Type_free(&fields);
}

TEST_F(AnyRanks, GathervOfCountsThatOnlyTheRootKnows) {
  Ints counts;
  Ints offsets;
  Ints expected;
  for (int peer = 0; peer < size; ++peer) {
    counts.push_back(std::array{1, 0, 1000000}[peer % 3]);
    offsets.push_back(static_cast<int>(expected.size()));
    expected.insert(expected.end(), counts.back(), peer);
  }
  const Ints mine(counts[rank], rank);
  Ints all(expected.size(), -1);
  MPI_Gatherv(mine.data(), counts[rank], MPI_INT, all.data(), rank == 0 ? counts.data() : nullptr,
              rank == 0 ? offsets.data() : nullptr, MPI_INT, 0, world);
  EXPECT_TRUE(rank != 0 || all == expected);
}

void add_ends(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < 3 * *count; ++i) {
    if (i % 3 != 1) static_cast<int*>(inout)[i] += static_cast<int*>(in)[i];
  }
}

TEST_F(TwoRanks, UserSumLeavesTheGapsAlone) {
  Layout layout = strided(2, 1, 2);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add_ends, 1, &op);
  const Ints mine = {1, -7, 2, 3, -7, 4};
  Ints result(6, -1);
  MPI_Allreduce(mine.data(), result.data(), 2, layout.type, op, world);
  EXPECT_EQ(result, (Ints{2, -1, 4, 6, -1, 8}));
  MPI_Op_free(&op);
  MPI_Type_free(&layout.type);
}

TEST_F(AnyRanks, TheHostsBarrierAdvancesInsideACollective) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank != 0) std::this_thread::sleep_for(10ms);
  MPI_Ibarrier(world, &request);
  if (rank != 0) host_wait(request);
  EXPECT_EQ(sum(rank + 1), triangle);
  host_wait(request);
}

TEST_F(TwoRanks, ASynchronousSendCompletesInsideACollective) {
  int value = rank == 0 ? 0 : 7;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
  } else {
    MPI_Ssend(&value, 1, MPI_INT, 0, 0, world);
  }
  EXPECT_EQ(sum(rank + 1), 3);
  host_wait(request);
  EXPECT_EQ(value, 7);
}

#if MPI_VERSION >= 4
// Not a gather: MPICH 4.0.2's sends what the buffer held at MPI_Gather_init.
TEST_F(AnyRanks, TheHostsPersistentBcastRunsBeside) {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Bcast_init(&value, 1, MPI_INT, 0, world, MPI_INFO_NULL, &request);
  for (const int tens : {10, 20}) {
    value = tens + rank;
    MPI_Start(&request);
    EXPECT_EQ(sum(rank + 1), triangle);
    host_wait(request);
    EXPECT_EQ(value, tens);
  }
  MPI_Request_free(&request);
}
#endif

TEST_F(TwoRanks, ALongIbcastDoesNotBlockAnotherCommunicator) {
  MPI_Comm other = duplicate_world();
  Ints values(4 << 20, rank == 0 ? 9 : 0);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) {
    EXPECT_EQ(sum(2, other), 3);
  }
  MPI_Ibcast(values.data(), 4 << 20, MPI_INT, 0, world, &request);
  if (rank == 0) {
    EXPECT_EQ(sum(1, other), 3);
  }
  host_wait(request);
  EXPECT_EQ(std::ranges::count(values, 9), 4 << 20);
  MPI_Comm_free(&other);
}

// BUILD sets ICC_TAG_LIMIT to less than the number of calls.
TEST_F(TwoRanks, TagsWrapBesideAnUnfinishedIbcast) {
  Ints values = rank == 0 ? count_up(1 << 18) : Ints(1 << 18);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(values.data(), 1 << 18, MPI_INT, 0, world, &request);
  for (int i = 0; i < 70000; ++i) ASSERT_EQ(sum(i), 2 * i);
  host_wait(request);
  EXPECT_TRUE(values == count_up(1 << 18));
}

long resident_kibibytes() {
  long all_pages = 0;
  long resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE) / 1024;
}

TEST_F(TwoRanks, NoRankRunsFarAheadOfALateOne) {
  const long before = resident_kibibytes();
  if (rank == 0) std::this_thread::sleep_for(300ms);
  for (int i = 0; i < 200000; ++i) {
    const int mine = i + rank;
    int total = 0;
    MPI_Reduce(&mine, &total, 1, MPI_INT, MPI_SUM, 0, world);
    ASSERT_TRUE(rank != 0 || total == 2 * i + 1);
  }
  if (rank == 1) std::this_thread::sleep_for(300ms);
  for (int i = 0; i < 200000; ++i) {
    int value = rank == 0 ? i : -1;
    MPI_Bcast(&value, 1, MPI_INT, 0, world);
    ASSERT_EQ(value, i);
  }
  EXPECT_LT(resident_kibibytes() - before, 8 << 10);
}

TEST_F(TwoRanks, ThreadsStartInOppositeOrders) {
  std::array<MPI_Comm, 4> comms{};
  std::ranges::generate(comms, duplicate_world);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&comms, this, t = rank == 0 ? i : 3 - i] {
      for (int call = 0; call < 1000; ++call) ASSERT_EQ(sum(t + rank, comms[t]), 2 * t + 1);
    });
    std::this_thread::sleep_for(2ms);
  }
  for (std::thread& thread : threads) thread.join();
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

TEST_F(TwoRanks, AsManyCommunicatorsFitAsWithoutTheLibrary) {
  std::vector<MPI_Comm> held(2000);
  std::ranges::generate(held, duplicate_world);
  for (MPI_Comm comm : held) ASSERT_EQ(sum(rank + 1, comm), 3);
  for (MPI_Comm& comm : held) MPI_Comm_free(&comm);
  for (int cycle = 0; cycle < 10000; ++cycle) {
    MPI_Comm comm = duplicate_world();
    ASSERT_EQ(sum(rank + 1, comm), 3);
    MPI_Comm_free(&comm);
  }
}

TEST_F(Large, BcastOfMoreBytesThanAnIntCounts) {
  constexpr int kCount = (1 << 29) + 1;
  Ints values = rank == 0 ? count_up(kCount) : Ints(kCount);
  MPI_Bcast(values.data(), kCount, MPI_INT, 0, world);
  int right = 0;
  while (right < kCount && values[right] == right) ++right;
  EXPECT_EQ(right, kCount);
}

TEST_F(Large, AllreduceOf128Mebibytes) {
  const auto sums = allreduce(std::vector(1 << 24, rank + 1.0), MPI_DOUBLE, MPI_SUM);
  EXPECT_EQ(std::ranges::count(sums, triangle), 1 << 24);
}

}  // namespace
}  // namespace icc::test
