// When requests advance, how long they live, and how they fail.
#include <array>
#include <chrono>
#include <thread>

#include "tests/capi/requests/fixture.h"
#include "tests/runtime/allocations.h"
#include "tests/runtime/verify/printed.h"

namespace icc::test {
namespace {

using namespace std::chrono_literals;

TEST_F(Requests, APersistentGatherReadsItsInputAtEachStart) {
  int own = 0;
  Ints all(size, -1);
  iCC_g_Request plan = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Gather_init(&own, 1, iCC_g_INT, all.data(), 1, iCC_g_INT, 0, world, &plan));
  for (const int round : {1, 2}) {
    own = 10 * round + rank;
    ASSERT_OK(iCC_g_Start(&plan));
    ASSERT_OK(iCC_g_Wait(&plan));
    EXPECT_EQ(all, rank == 0 ? counting(size, 10L * round) : Ints(size, -1));
  }
  EXPECT_OK(iCC_g_Request_free(&plan));
  EXPECT_EQ(plan, iCC_g_REQUEST_NULL);
}

TEST_F(Requests, BlocksMoveWithinOneBuffer) {
  Ints buffer = rank == last ? counting(size) : Ints(size, -1);
  int* const data = buffer.data();
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Iscatter(data, 1, iCC_g_INT, data, 1, iCC_g_INT, last, world, &request));
  ASSERT_OK(iCC_g_Wait(&request));
  EXPECT_EQ(buffer[0], rank);
  ASSERT_OK(iCC_g_Iallgather(data, 1, iCC_g_INT, data, 1, iCC_g_INT, world, &request));
  ASSERT_OK(iCC_g_Wait(&request));
  EXPECT_EQ(buffer, counting(size));
}

TEST_F(Requests, TheThreadAdvancesABarrierInsideAHostReceive) {
  ASSERT_OK(iCC_g_Progress_thread(TRUE));
  if (rank > 0) std::this_thread::sleep_for(100ms);
  iCC_g_Request barrier = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Ibarrier(world, &barrier));
  for (int other = 1; rank == 0 && other < size; ++other) EXPECT_EQ(host_receive(other), other);
  ASSERT_OK(iCC_g_Wait(&barrier));
  if (rank > 0) host_send(rank, 0);
  ASSERT_OK(iCC_g_Progress_thread(FALSE));
}

TEST_F(Requests, AdvanceInCallsThatSendNothing) {
  Ints values(1 << 18, rank + 1);
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Iallreduce(in_place, values.data(), std::ssize(values), iCC_g_INT, iCC_g_ISUM,
                             world, &request));
  if (rank > 0) {
    ASSERT_OK(iCC_g_Wait(&request));
  }
  MPI_Request others_are_done = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &others_are_done);
  for (int done = 0; done == 0; std::this_thread::yield()) {
    long ignored = 0;
    ASSERT_OK(iCC_g_Comm_rank(world, &ignored));
    MPI_Test(&others_are_done, &done, MPI_STATUS_IGNORE);
  }
  ASSERT_OK(iCC_g_Wait(&request));
  EXPECT_EQ(values, Ints(values.size(), triangle));
}

TEST_F(Requests, StartingNeverWaitsForAnotherRank) {
  for (const char* verify : {"off", "on"}) {
    restart_with("ICC_VERIFY", verify);
    Ints values(600, rank + 1);
    std::vector<iCC_g_Request> requests;
    if (rank > 0) host_receive(rank - 1);
    for (int& value : values) requests.push_back(start_sum(value));
    if (rank < last) host_send(0, rank + 1);
    ASSERT_OK(iCC_g_Waitall(std::ssize(requests), requests.data()));
    EXPECT_EQ(values, Ints(values.size(), triangle));
  }
}

TEST_F(Requests, ThreadsHaveCommunicatorsOfTheirOwn) {
  if (size != 2) GTEST_SKIP();
  std::array<iCC_g_Comm, 4> comms = {duplicate(), duplicate(), duplicate(), duplicate()};
  std::vector<std::jthread> threads;
  for (int started = 0; started < 4; ++started) {
    threads.emplace_back([&, index = rank == 0 ? started : 3 - started] {
      for (int call = 0; call < 1000; ++call) {
        int value = index + rank;
        iCC_g_Request request = start_sum(value, comms[index]);
        EXPECT_OK(iCC_g_Wait(&request));
        EXPECT_EQ(value, 2 * index + 1);
      }
    });
  }
  threads.clear();
  for (iCC_g_Comm& comm : comms) EXPECT_OK(iCC_g_Comm_free(&comm));
}

TEST_F(Requests, AnUnwaitedBroadcastOutlivesItsTags) {
  if (size != 2) GTEST_SKIP();
  restart_with("ICC_TAG_LIMIT", "32767");
  Ints vector = rank == 0 ? counting(1 << 18) : Ints(1 << 18);
  iCC_g_Request broadcast = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Ibcast(vector.data(), std::ssize(vector), iCC_g_INT, 0, world, &broadcast));
  for (int call = 0; call < 70000; ++call) {
    int value = call;
    iCC_g_Request request = start_sum(value);
    ASSERT_OK(iCC_g_Wait(&request));
    ASSERT_EQ(value, 2 * call);
  }
  ASSERT_OK(iCC_g_Wait(&broadcast));
  EXPECT_TRUE(vector == counting(1 << 18));
}

TEST_F(Requests, OneCommunicatorsDataDoesNotBlockAnothers) {
  if (size != 2) GTEST_SKIP();
  iCC_g_Comm other = duplicate();
  Ints vector(4 << 20, rank == 0 ? 7 : 0);
  iCC_g_Request broadcast = iCC_g_REQUEST_NULL;
  const auto start = [&] {
    return iCC_g_Ibcast(vector.data(), std::ssize(vector), iCC_g_INT, 0, world, &broadcast);
  };
  if (rank == 0) {
    ASSERT_OK(start());
  }
  EXPECT_EQ(liveness_check(other), counting<long>(size));
  if (rank == 1) {
    ASSERT_OK(start());
  }
  ASSERT_OK(iCC_g_Wait(&broadcast));
  EXPECT_TRUE(vector == Ints(4 << 20, 7));
  EXPECT_OK(iCC_g_Comm_free(&other));
}

TEST_F(Requests, WaitingDrivesTheHost) {
  if (size != 2) GTEST_SKIP();
  int received = 0;
  MPI_Request receive = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Irecv(&received, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &receive);
  if (rank == 1) host_send(5, 0);
  int value = 1;
  iCC_g_Request request = start_sum(value);
  // However few the tests are. A wait would poll the host only after spinning.
  for (long is_over = 0, tests = 0; is_over == 0; std::this_thread::sleep_for(10ms)) {
    ASSERT_OK(iCC_g_Test(&request, &is_over));
    ASSERT_LT(++tests, 1000);
  }
  host_wait(receive);
  EXPECT_EQ(received, rank == 0 ? 5 : 0);
}

TEST_F(Requests, AWarmCallAllocatesNothing) {
  if (size != 1) GTEST_SKIP() << "an early message may go to the unexpected queue";
  int value = 0;
  iCC_g_Request plan = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Allreduce_init(in_place, &value, 1, iCC_g_INT, iCC_g_ISUM, world, &plan));
  const auto count = [&] {
    const std::int64_t before = allocations();
    for (int call = 0; call < 600; ++call) {
      std::array requests = {start_sum(value), plan};
      iCC_g_Start(&plan);
      iCC_g_Waitall(2, requests.data());
    }
    return allocations() - before;
  };
  count();
  EXPECT_EQ(count(), 0);
  EXPECT_OK(iCC_g_Request_free(&plan));
}

TEST_F(Requests, OutliveTheirOperatorAndTheLibrary) {
  const auto add = [](void* in, void* inout, long* count, iCC_g_Datatype* type) {
    long ignored = 0;
    iCC_g_Comm_rank(iCC_g_COMM_WORLD, &ignored);  // Must not advance anything from here.
    iCC_isum(in, inout, count, type);
  };
  iCC_g_Op op = iCC_g_OP_NULL;
  ASSERT_OK(iCC_g_Op_create(add, iCC_g_INT, TRUE, &op));
  Ints values(3, rank + 1);
  std::array<iCC_g_Request, 2> requests{};
  ASSERT_OK(iCC_g_Allreduce_init(in_place, &values[0], 1, iCC_g_INT, op, world, &requests[0]));
  ASSERT_OK(iCC_g_Iallreduce(in_place, &values[1], 1, iCC_g_INT, op, world, &requests[1]));
  ASSERT_OK(iCC_g_Allreduce(in_place, &values[2], 1, iCC_g_INT, op, world));
  ASSERT_OK(iCC_g_Op_free(&op));
  ASSERT_OK(iCC_g_Start(&requests[0]));
  restart_with("", "");
  EXPECT_EQ(values, Ints(3, triangle));
  EXPECT_OK(iCC_g_Waitall(2, requests.data()));
  EXPECT_ERROR(NO_INITIALIZATION, iCC_g_Start(&requests[0]));
  EXPECT_OK(iCC_g_Request_free(&requests[0]));
}

TEST_F(Requests, CompleteOneByOneOrAllAtOnce) {
  Ints values(3, rank + 1);
  std::array requests = {start_sum(values[0]), iCC_g_REQUEST_NULL, start_sum(values[1]),
                         start_sum(values[2])};
  EXPECT_OK(iCC_g_Request_free(&requests[3]));
  EXPECT_EQ(values[2], triangle);
  long index = -1;
  ASSERT_OK(iCC_g_Waitany(4, requests.data(), &index));
  ASSERT_TRUE(index == 0 || index == 2);
  EXPECT_EQ(values[index / 2], triangle);
  EXPECT_EQ(requests[index], iCC_g_REQUEST_NULL);
  for (long all = 0; all == 0;) ASSERT_OK(iCC_g_Testall(4, requests.data(), &all));
  EXPECT_EQ(values, Ints(3, triangle));
  ASSERT_OK(iCC_g_Waitany(4, requests.data(), &index));
  EXPECT_EQ(index, iCC_g_UNDEFINED);
}

TEST_F(Requests, RefuseBadArguments) {
  int value = 1;
  iCC_g_Request request = start_sum(value);
  iCC_g_Request copy = request;
  EXPECT_ERROR(ARGUMENT, iCC_g_Start(&request));
  EXPECT_OK(iCC_g_Wait(&request));
  EXPECT_ERROR(ARGUMENT, iCC_g_Wait(&copy));
  EXPECT_ERROR(NULL, iCC_g_Start(&request));
  EXPECT_ERROR(NULL, iCC_g_Wait(nullptr));
  EXPECT_ERROR(COUNT, iCC_g_Waitall(-1, &request));
  EXPECT_ERROR(NULL, iCC_g_Ibarrier(world, nullptr));
  EXPECT_ERROR(COMM_NULL, iCC_g_Ibarrier(iCC_g_COMM_NULL, &request));
  EXPECT_ERROR(ROOT, iCC_g_Ibcast(&value, 1, iCC_g_INT, size, world, &copy));
  EXPECT_EQ(copy, iCC_g_REQUEST_NULL);
  // One rank's mistake fails the making of a persistent request on all.
  EXPECT_ERROR(COUNT,
               iCC_g_Bcast_init(&value, rank == last ? -1 : 1, iCC_g_INT, 0, world, &request));
  ASSERT_OK(iCC_g_Barrier_init(world, &request));
  ASSERT_OK(iCC_g_Startall(1, &request));
  EXPECT_ERROR(ARGUMENT, iCC_g_Start(&request));
  EXPECT_OK(iCC_g_Wait(&request));
  EXPECT_OK(iCC_g_Start(&request));
  EXPECT_OK(iCC_g_Request_free(&request));
}

TEST_F(Requests, OneRanksMistakeNeverGivesAWrongAnswer) {
  if (size == 1) GTEST_SKIP();
  iCC_g_Comm comm = duplicate();
  int value = 7;
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  long code = iCC_g_Ibcast(&value, rank == last ? -1 : 1, iCC_g_INT, 0, comm, &request);
  EXPECT_EQ(code, rank == last ? iCC_g_ERROR_COUNT : iCC_g_OK);
  EXPECT_OK(iCC_g_Wait(&request));
  code = iCC_g_OK;
  for (int call = 0; call < 600 && code == iCC_g_OK; ++call) {
    value = rank == 0 ? call : -1;
    code = iCC_g_Ibcast(&value, 1, iCC_g_INT, 0, comm, &request);
    if (code == iCC_g_OK) code = iCC_g_Wait(&request);
    if (code == iCC_g_OK) {
      ASSERT_EQ(value, call);
    }
  }
  EXPECT_EQ(code, iCC_g_ERROR_MISMATCH);
  EXPECT_OK(iCC_g_Comm_free(&comm));
}

TEST_F(Requests, AreVerified) {
  if (size == 1) GTEST_SKIP();
  restart_with("ICC_VERIFY", "on");
  const bool odd = rank == last;
  const std::string culprit = "rank " + std::to_string(last);
  Ints values = {1, 2};
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  const auto finish = [&](long code) { return code != iCC_g_OK ? code : iCC_g_Wait(&request); };
  const auto sum = [&](long count, iCC_g_Op op) {
    return finish(iCC_g_Iallreduce(in_place, values.data(), count, iCC_g_INT, op, world, &request));
  };
  expect_report(iCC_g_ERROR_UNEQUAL_COUNTS, culprit + " expects 8 bytes",
                [&] { return sum(odd ? 2 : 1, iCC_g_ISUM); });
  expect_report(iCC_g_ERROR_MISMATCH, culprit + " reduces with maximum",
                [&] { return sum(1, odd ? iCC_g_IMAX : iCC_g_ISUM); });
  expect_report(iCC_g_ERROR_COUNT, "on " + culprit, [&] { return sum(odd ? -1 : 1, iCC_g_ISUM); });
  expect_report(iCC_g_ERROR_ROOT, culprit + " passes the root 1", [&] {
    return iCC_g_Bcast_init(values.data(), 1, iCC_g_INT, odd ? 1 : 0, world, &request);
  });
  EXPECT_EQ(values, (Ints{1, 2}));
  for (int call = 0; call < 300; ++call) ASSERT_OK(sum(2, iCC_g_IMAX));
}

TEST_F(Requests, TimeOut) {
  if (size != 2) GTEST_SKIP();
  restart_with("ICC_TIMEOUT", "1");
  iCC_g_Comm comm = duplicate();
  if (rank == 0) {
    Ints values(2);
    std::array requests = {start_sum(values[0], comm), start_sum(values[1], comm)};
    expect_report(iCC_g_ERROR_TIMEOUT, "waiting for world rank 1",
                  [&] { return iCC_g_Wait(&requests[1]); });
    EXPECT_ERROR(TIMEOUT, iCC_g_Wait(&requests[0]));
    EXPECT_ERROR(MISMATCH, iCC_g_Barrier(comm));
  }
  EXPECT_EQ(host_sum(1), 2);
  EXPECT_OK(iCC_g_Comm_free(&comm));
}

TEST_F(Requests, SixteenBitTypesTakeTheFloatOperators) {
  std::array<std::uint16_t, 2> ones = {0x3c00, 0x3f80};
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  ASSERT_OK(iCC_g_Iallreduce(in_place, &ones[0], 1, iCC_g_FLOAT16, iCC_g_SSUM, world, &request));
  ASSERT_OK(iCC_g_Allreduce(in_place, &ones[1], 1, iCC_g_BFLOAT16, iCC_g_SSUM, world));
  ASSERT_OK(iCC_g_Wait(&request));
  EXPECT_EQ(ones[0], (std::array{0x3c00, 0x4000, 0x4200, 0x4400}.at(last)));
  EXPECT_EQ(ones[1], (std::array{0x3f80, 0x4000, 0x4040, 0x4080}.at(last)));
  EXPECT_ERROR(DATATYPE_MISMATCH,
               iCC_g_Allreduce(in_place, &ones[0], 1, iCC_g_FLOAT16, iCC_g_DSUM, world));
}

}  // namespace
}  // namespace icc::test
