// Sends, receives and probes, through the C++ interface and so through the C one.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <random>
#include <string>
#include <thread>

#include "tests/capi/messages/fixture.h"
#include "tests/runtime/allocations.h"

namespace icc::test {
namespace {

TEST_F(Messages, EveryLengthGoesRoundARing) {
  Longs lengths = {0, 1, 7, 8191, 8193, 16'384, 100'000, 600'000, 3'000'001};
  lengths.resize(lengths.size() + 40, 8192);  // The longest eager one, round the end of a ring.
  for (const long length : lengths) {
    const auto sent = counting<unsigned char>(length, rank);
    std::vector<unsigned char> got(length + 3, 99);
    const Status status = all.sendrecv(sent, next, got, previous, iCC_g_TAG_UB);
    EXPECT_EQ((Longs{status.source, status.tag, status.count, status.bytes}),
              (Longs{previous, iCC_g_TAG_UB, length, length}));
    auto expected = counting<unsigned char>(length, previous);
    expected.resize(length + 3, 99);
    EXPECT_TRUE(got == expected) << length;
  }
}

// All ranks draw the same traffic. Each message says which it is, so a receive can be checked
// against MPI's rule: it takes its source's oldest message that matches.
TEST_F(Messages, RandomTrafficNeverOvertakes) {
  struct Drawn {
    int from, to, tag;
    long length;
  };
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](long limit) { return static_cast<int>(random() % limit); };
    std::vector<Drawn> drawn(40 * size);
    Ints awaited;
    std::vector<Ints> buffers;
    std::vector<Request> sends;
    for (int id = 0; id < std::ssize(drawn); ++id) {
      drawn[id] = {below(size), below(size), below(3), 1 + below(below(4) == 0 ? kLong : 20)};
      if (drawn[id].to == rank) awaited.push_back(id);
      if (drawn[id].from != rank) continue;
      buffers.push_back(counting(drawn[id].length, id));
      sends.push_back(all.isend(buffers.back(), drawn[id].to, drawn[id].tag));
    }
    while (!awaited.empty()) {
      const Drawn& some = drawn[awaited[below(std::ssize(awaited))]];
      const int from = below(2) == 0 ? any_source : some.from;
      const int tag = below(2) == 0 ? any_tag : some.tag;
      Status status{};
      Ints got(kLong);
      if (below(2) == 0) {
        got = all.recv<Ints>(from, tag, &status);
      } else {
        all.irecv(got, from, tag, &status).wait();
        got.resize(status.count);
      }
      ASSERT_TRUE(from == any_source || from == status.source);
      const auto oldest = std::ranges::find_if(awaited, [&](int id) {
        return drawn[id].from == status.source && (tag == any_tag || tag == drawn[id].tag);
      });
      ASSERT_TRUE(oldest != awaited.end());
      ASSERT_EQ(status.tag, drawn[*oldest].tag);
      ASSERT_TRUE(got == counting(drawn[*oldest].length, *oldest)) << seed;
      awaited.erase(oldest);
    }
    wait_all(sends);
    all.barrier();
  }
}

TEST_F(Messages, ReceivesMatchInTheOrderOfTheirStarts) {
  std::vector<Ints> got(3, Ints(kLong));
  std::array requests = {all.irecv(got[0], previous, 2), all.irecv(got[1]),
                         all.irecv(got[2], previous, 1)};
  all.barrier();
  all.send(counting(kLong, 10), next, 1);
  all.send(20, next, 1);
  all.send(counting(kLong, 30), next, 2);
  wait_all(requests);
  EXPECT_EQ((Ints{got[0][0], got[1][0], got[2][0]}), (Ints{30, 10, 20}));
}

// More than a ring holds and than there are FIFOs, and the last is wanted first.
TEST_F(Messages, UnmatchedSendsHoldNothingUp) {
  const Ints data = counting(kLong);
  const auto length_of = [](int tag) { return tag % 20 == 0 ? kLong : tag; };
  std::vector<Request> sends;
  sends.reserve(600);
  for (int tag = 0; tag < 600; ++tag)
    sends.push_back(all.isend(std::span(data).first(length_of(tag)), next, tag));
  for (int tag = 599; tag >= 0; --tag)
    ASSERT_TRUE(all.recv<Ints>(previous, tag) == counting(length_of(tag)));
  wait_all(sends);
}

// This takes minutes if each new packet starts the search afresh.
TEST_F(Messages, AProbeLooksPastAFlood) {
  constexpr int kFlood = 60'000;
  if (rank == 0) {
    for (int index = 0; index < kFlood; ++index) all.send(index, last, 1);
    all.send(counting(3), last, 2);
  }
  if (rank != last) return;
  EXPECT_EQ(all.recv<Ints>(0, 2), counting(3));
  for (int index = 0; index < kFlood; ++index) ASSERT_EQ(all.recv<int>(0), index);
}

TEST_F(Messages, ManyLongOnesMoveAtOnce) {
  std::vector<Communicator> comms(12);
  for (Communicator& comm : comms) comm = all.duplicate();
  const Ints data = counting(kLong, rank);
  std::vector<Ints> got(comms.size(), Ints(kLong));
  std::vector<Request> requests;
  for (std::size_t index = 0; index < comms.size(); ++index)
    requests.push_back(comms[index].isendrecv(data, next, got[index], previous));
  wait_all(requests);
  for (const Ints& each : got) EXPECT_TRUE(each == counting(kLong, previous));
}

TEST_F(Messages, ValuesStringsAndOverlappingBuffers) {
  all.send(std::string("from ") + std::to_string(rank), next, 5);
  all.send(std::array{1.5, 2.5}, next, 6);
  EXPECT_EQ(all.probe<double>(previous, 6).count, 2);
  while (!all.iprobe(any_source, 5)) {
  }
  EXPECT_FALSE(all.iprobe(previous, 7));
  EXPECT_EQ((all.recv<std::array<double, 2>>(previous, 6)), (std::array{1.5, 2.5}));
  EXPECT_EQ(all.recv<std::string>(previous), "from " + std::to_string(previous));
  EXPECT_EQ(all.sendrecv(rank, next, previous), previous);
  Ints both = counting(kLong, rank);
  all.sendrecv(both, next, both, previous);
  EXPECT_TRUE(both == counting(kLong, previous));
}

TEST_F(Messages, OneselfAndNoRank) {
  all.send(counting(1 << 20), rank);
  EXPECT_TRUE(all.recv<Ints>(rank) == counting(1 << 20));
  Ints untouched = {7};
  all.send(1, no_rank);
  const Status status = all.recv(untouched, no_rank);
  EXPECT_EQ((Longs{status.source, status.tag, status.count, untouched[0]}),
            (Longs{no_rank, any_tag, 0, 7}));
  EXPECT_EQ(all.sendrecv(1, no_rank, no_rank), std::nullopt);
  EXPECT_EQ(all.probe(no_rank).source, no_rank);
  EXPECT_TRUE(all.recv<Ints>(no_rank).empty());
}

TEST_F(Messages, OneThatDoesNotFitFailsItsReceiveAlone) {
  for (const long length : {3L, kLong}) {
    const Ints data = counting(length);
    Request send = all.isend(data, next);
    Ints room(length - 1, 7);
    iCC_g_Status status{};
    EXPECT_ERROR(UNEQUAL_COUNTS,
                 iCC_g_Recv(room.data(), length - 1, iCC_g_INT, previous, 0, world, &status));
    EXPECT_EQ(status.count, length);
    EXPECT_TRUE(room == Ints(length - 1, 7));
    send.wait();
  }
  all.send(std::string("abcde"), next);
  EXPECT_FAILS(UNEQUAL_COUNTS, all.recv<Ints>(previous));
  all.send(Ints(3), next, 4);
  Status status{};
  EXPECT_FAILS(UNEQUAL_COUNTS, all.recv<int>(previous, any_tag, &status));
  EXPECT_EQ((Longs{status.source, status.tag, status.count}), (Longs{previous, 4, 3}));
  all.send(Ints{}, next);
  EXPECT_FAILS(UNEQUAL_COUNTS, all.recv<int>(previous));
  EXPECT_EQ(all.sendrecv(rank, next, previous), previous);
}

TEST_F(Messages, BadArgumentsOnOneRankLeaveNoTrace) {
  int value = 0;
  if (rank == 0) {
    EXPECT_FAILS(MYPOS, all.send(1, -1));
    EXPECT_FAILS(MYPOS, all.send(1, size));
    EXPECT_FAILS(MYPOS, all.send(1, any_source));
    EXPECT_FAILS(ARGUMENT, all.send(1, 0, any_tag));
    EXPECT_FAILS(ARGUMENT, all.recv<int>(0, -2));
    EXPECT_FAILS(ARGUMENT, all.probe(0, 1L << 31));
    EXPECT_FAILS(MYPOS, all.sendrecv(1, next, size));
    EXPECT_FAILS(COMM_NULL, Communicator().send(1, 0));
    EXPECT_ERROR(COUNT, iCC_g_Send(&value, -1, iCC_g_INT, 0, 0, world));
    EXPECT_ERROR(NULL, iCC_g_Send(nullptr, 1, iCC_g_INT, 0, 0, world));
    EXPECT_ERROR(DATATYPE_NULL, iCC_g_Send(&value, 1, iCC_g_DATATYPE_NULL, 0, 0, world));
    EXPECT_ERROR(NULL, iCC_g_Isend(&value, 1, iCC_g_INT, 0, 0, world, nullptr));
  }
  all.barrier();
  EXPECT_FALSE(all.iprobe());
}

// Rank 0 makes more of them than the others, over several epochs.
TEST_F(Messages, TheyPassCollectivesBy) {
  Ints late(kLong);
  Request standing = all.irecv(late, any_source, 9);
  for (int call = 0; call < 600; ++call) {
    if (rank == 0) all.send(call, last);
    ASSERT_EQ(all.allreduce(rank + 1, sum), triangle);
  }
  for (int call = 0; rank == last && call < 600; ++call) ASSERT_EQ(all.recv<int>(0, 0), call);
  EXPECT_FALSE(standing.test());
  all.barrier();
  all.send(counting(kLong), next, 9);  // It ends only if the receiver's barrier advances it.
  all.barrier();
  standing.wait();
  EXPECT_TRUE(late == counting(kLong));
}

TEST_F(Messages, TheirRequestsMixWithThoseOfCollectives) {
  int total = rank + 1;
  int got = -1;
  iCC_g_Status status{};
  std::array<iCC_g_Request, 3> requests{};
  ASSERT_OK(iCC_g_Irecv(&got, 1, iCC_g_INT, iCC_g_ANY_SOURCE, 4, world, &status, &requests[0]));
  requests[1] = start_sum(total);
  long index = -1;
  ASSERT_OK(iCC_g_Waitany(3, requests.data(), &index));
  EXPECT_EQ(index, 1);
  host_sum(0);
  requests[1] = start_sum(total);
  ASSERT_OK(iCC_g_Isend(&rank, 1, iCC_g_INT, next, 4, world, &requests[2]));
  for (long done = FALSE; done == FALSE;) ASSERT_OK(iCC_g_Testall(3, requests.data(), &done));
  EXPECT_EQ((Longs{got, status.source, total}), (Longs{previous, previous, triangle * size}));
}

TEST_F(Messages, WaitAnyFindsTheOneAmongManyThatHasEnded) {
  constexpr int kMany = 100;
  Ints got(kMany, -1);
  std::vector<Request> requests;
  requests.reserve(kMany);
  for (int tag = 0; tag < kMany; ++tag)
    requests.push_back(all.irecv(std::span(got).subspan(tag, 1), previous, tag));
  for (int round = 0; round < kMany; ++round) {
    const int tag = round * 37 % kMany;
    all.send(tag, next, tag);
    ASSERT_EQ(wait_any(requests), tag);
    all.barrier();
  }
  EXPECT_EQ(wait_any(requests), std::nullopt);
  EXPECT_EQ(got, counting(kMany));
}

TEST_F(Messages, AnUnmatchedReceiveCanBeCancelled) {
  Ints got = {7};
  Status status{};
  Request receive = all.irecv(got, any_source, any_tag, &status);
  EXPECT_TRUE(receive.cancel());
  receive.wait();
  EXPECT_EQ(status.source, no_rank);
  receive = all.irecv(got, rank);
  const Ints eight = {8};
  Request send = all.isend(eight, rank);
  EXPECT_FAILS(ARGUMENT, send.cancel());
  EXPECT_FALSE(receive.cancel());
  receive.wait();
  EXPECT_EQ(got, eight);

  receive = all.irecv(got, previous);
  restart_with("", "");  // Stopping cancels it.
  receive.wait();
}

// Rank 1 is late, so nothing has matched rank 0's receive when it begins to stop.
TEST_F(Messages, StoppingCancelsAReceiveOnlyAfterAllElse) {
  if (size == 1) GTEST_SKIP();
  const Ints data = counting(kLong, rank);
  for (const bool is_sendrecv : {true, false}) {
    Ints got(kLong);
    std::vector<Request> requests;
    if (rank == 1) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (is_sendrecv && rank < 2) requests.push_back(all.isendrecv(data, 1 - rank, got, 1 - rank));
    if (!is_sendrecv && rank == 0) requests.push_back(all.irecv(got, 1));
    if (!is_sendrecv && rank == 1) all.send(data, 0);
    if (!is_sendrecv) requests.push_back(all.ibarrier());
    restart_with("", "");
    wait_all(requests);
    EXPECT_TRUE(rank != 0 || got == counting(kLong, 1));
  }
}

TEST_F(Messages, TheProgressThreadAnswersWhileTheProgramIsInMpi) {
  ASSERT_OK(iCC_g_Progress_thread(TRUE));
  Ints got(kLong);
  Request receive = all.irecv(got, previous);
  if (rank == 0) all.send(counting(kLong), next);
  host_sum(0);
  if (rank != 0) all.send(counting(kLong), next);
  receive.wait();
  EXPECT_TRUE(got == counting(kLong));
  ASSERT_OK(iCC_g_Progress_thread(FALSE));
}

TEST_F(Messages, ThreadsShareACommunicator) {
  constexpr int kEach = 40;
  std::atomic<long> total = 0;
  const auto length_of = [](int index) { return index % 8 == 0 ? kLong : index; };
  const auto work = [&] {
    for (int index = 0; index < kEach; ++index) {
      const Ints data = counting(length_of(index));
      Request send = all.isend(data, next);
      const auto got = all.recv<Ints>();
      EXPECT_TRUE(got == counting(std::ssize(got)));
      total += std::ssize(got);
    }
  };
  {
    const std::jthread first(work);
    const std::jthread second(work);
    for (int call = 0; call < 20; ++call) EXPECT_EQ(all.allreduce(rank + 1, sum), triangle);
  }
  for (int index = 0; index < kEach; ++index) total -= 2 * length_of(index);
  EXPECT_EQ(total, 0);
}

TEST_F(Messages, AnInterCommunicatorNamesTheRemoteGroup) {
  if (size % 2 != 0) GTEST_SKIP();
  const Communicator half = all.split(rank % 2);
  iCC_g_Comm handle = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Intercomm_create(half.handle(), 0, world, 1 - rank % 2, 0, &handle));
  Ints got(1);
  EXPECT_EQ(Communicator(handle).sendrecv(Ints{rank}, rank / 2, got, any_source).source, rank / 2);
  EXPECT_EQ(got[0], rank ^ 1);
  EXPECT_OK(iCC_g_Comm_free(&handle));
}

TEST_F(Messages, EachCommunicatorHasItsOwn) {
  const std::array comms = {all, all.duplicate(), all.row(), all.column()};
  for (int index = 0; index < 4; ++index)
    comms[index].send(index, (comms[index].rank() + 1) % comms[index].size());
  for (int index = 3; index >= 0; --index) EXPECT_EQ(comms[index].recv<int>(), index);
}

// There are 2,048 context ids, so clean ones must come back and the others must not.
TEST_F(Messages, NoneOutlivesItsCommunicator) {
  restart_with("ICC_TAG_LIMIT", "32767");
  for (int round = 0; round < 2500; ++round) {
    Communicator comm = all.duplicate();
    ASSERT_EQ(comm.sendrecv(round, next, previous), round);
    if (round % 500 != 0) continue;
    if (rank != 0) comm = {};
    host_sum(0);
    if (rank == 0) comm.send(-1, next);
  }
}

TEST_F(Messages, ATimeOutFailsAllThatIsPending) {
  restart_with("ICC_TIMEOUT", "1");
  const Communicator comm = all.duplicate();
  Ints got(kLong);
  EXPECT_EQ(comm.sendrecv(counting(kLong), next, got, previous).count, kLong);
  Request unanswered = comm.isend(got, next, 1);
  host_sum(0);
  EXPECT_FAILS(TIMEOUT, rank % 2 == 0 ? comm.recv<int>(previous, 2) : comm.probe(previous, 2).tag);
  EXPECT_NE(std::string(iCC_g_Error_detail()).find("with tag 2"), std::string::npos);
  if (size > 1) {
    EXPECT_FAILS(TIMEOUT, unanswered.wait());
  }
  EXPECT_FAILS(MISMATCH, comm.send(1, next));
  EXPECT_FAILS(MISMATCH, comm.barrier());
  host_sum(0);
}

// Rank 1 fails in a collective, while all wait for messages that never come.
TEST_F(Messages, ARevokedCommunicatorEndsTheirWaits) {
  if (size == 1) GTEST_SKIP();
  const Communicator comm = all.duplicate();
  Ints room(kLong);
  const Ints data(kLong);
  Request receive = comm.irecv(room, any_source, 1);
  Request send = comm.isend(data, next, 2);
  Ints values(rank == 1 ? 2 : 1);
  const long code = code_of([&] { comm.bcast(values, 0); });
  EXPECT_TRUE(rank != 1 || code == iCC_g_ERROR_UNEQUAL_COUNTS);
  EXPECT_NE(code_of([&] { receive.wait(); }), iCC_g_OK);
  EXPECT_NE(code_of([&] { send.wait(); }), iCC_g_OK);
  host_sum(0);
}

TEST_F(Messages, AWarmOneAllocatesNothing) {
  const Communicator grid = all.grid({0, 0, 0}, {true, true, true});
  const Halo halo{.extents = {4, 5, 6}, .widths = {1, 2, 1}, .corners = true};
  Ints field(halo.size());
  const Ints data(kLong);
  Ints got(kLong);
  // Queues grow whenever more is early than ever before, so some rounds may allocate.
  int quiet_rounds = 0;
  for (int round = 0; round < 40; ++round) {
    const std::int64_t before = allocations();
    all.sendrecv(data, next, got, previous);
    all.isendrecv(std::span(data).first(2), next, got, previous).wait();
    grid.halo_exchange(field, halo);
    quiet_rounds += allocations() == before ? 1 : 0;
  }
  EXPECT_GT(quiet_rounds, 0);
}

}  // namespace
}  // namespace icc::test
