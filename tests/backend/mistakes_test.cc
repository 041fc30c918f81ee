// The two promises about errors: a call that succeeds holds no other call's data, and a call that
// has returned leaves its buffers alone. These run with few tags, which so come round soon.
#include <sys/mman.h>

#include <algorithm>
#include <numeric>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

// Any access after seal() ends the process, and a copy by the kernel fails.
class GuardedBuffer {
 public:
  GuardedBuffer(std::size_t bytes, char fill)
      : bytes_(bytes),
        data_(static_cast<char*>(
            mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    refill(fill);
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { munmap(data_, bytes_); }

  char* data() const { return data_; }
  void refill(char fill) const { std::fill_n(data_, bytes_, fill); }
  bool holds_only(char fill) const {
    return static_cast<std::size_t>(std::count(data_, data_ + bytes_, fill)) == bytes_;
  }
  void seal() const { mprotect(data_, bytes_, PROT_NONE); }

 private:
  std::size_t bytes_;
  char* data_;
};

class Mistakes : public DropIn {
 protected:
  // Each rank sends every rank `tag`, and expects that from each.
  int exchange(int tag, const Ints& sent, const Ints& expected, int stride = 2) const {
    const Ints input(stride * size, tag);
    Ints output(stride * size, -1);
    Ints places(size);
    for (int other = 0; other < size; ++other) places[other] = stride * other;
    const int code = MPI_Alltoallv(input.data(), sent.data(), places.data(), MPI_INT, output.data(),
                                   expected.data(), places.data(), MPI_INT, comm);
    for (int other = 0; code == MPI_SUCCESS && other < size; ++other) {
      EXPECT_EQ(std::count(&output[places[other]], &output[places[other]] + expected[other], tag),
                expected[other]);
    }
    return code;
  }

  int leave_a_stray_message() const {
    Ints expected = ones;
    if (rank == last) expected[0] = 0;
    return exchange(-7, ones, expected);
  }

  const Ints ones = Ints(size, 1);
};

TEST_F(Mistakes, AStrayMessageFailsTheCommunicatorBeforeItsTagComesRound) {
  EXPECT_EQ(leave_a_stray_message(), MPI_SUCCESS);
  int code = MPI_SUCCESS;
  for (int call = 0; call < 20; ++call) code = exchange(call, ones, ones);
  EXPECT_NE(code, MPI_SUCCESS);
}

TEST_F(Mistakes, SoDoUnequalCountsWithEqualTotals) {
  Ints counts(size, 0);
  Ints places(size);
  std::iota(places.begin(), places.end(), 0);
  const auto gather = [&](int tag) {
    Ints all(size, -1);
    const int code = MPI_Allgatherv(&tag, counts[rank], MPI_INT, all.data(), counts.data(),
                                    places.data(), MPI_INT, comm);
    EXPECT_TRUE(code != MPI_SUCCESS || tag < 0 || all == Ints(size, tag));
    return code;
  };
  // Every rank thinks that it alone has a block.
  counts[rank] = 1;
  gather(-7);
  counts = ones;
  int code = MPI_SUCCESS;
  for (int call = 0; call < 20; ++call) code = gather(call);
  EXPECT_NE(code, MPI_SUCCESS);
}

TEST_F(Mistakes, AFreedCommunicatorsStrayMessagesReachNoLaterOne) {
  for (int mistake = 0; mistake < 3; ++mistake, renew()) {
    expect_sum(comm);
    int stale = -7;
    if (mistake == 0) leave_a_stray_message();
    if (mistake == 1) MPI_Bcast(&stale, 1, MPI_INT, rank, comm);
    if (mistake == 2 && rank == 0) MPI_Bcast(&stale, 1, MPI_INT, 0, comm);
  }
  for (int round = 0; round < 2500 && !HasFailure(); ++round, renew()) {
    expect_sum(comm);
    EXPECT_EQ(exchange(round, ones, ones), MPI_SUCCESS);
  }
}

TEST_F(Mistakes, ARefusedCallWasNeverMade) {
  for (int round = 0; round < 12; ++round) {
    // The first is also the communicator's first, and must not wait for the other ranks.
    if (rank == round % size) {
      EXPECT_EQ(class_of_error(MPI_Bcast(nullptr, -1, MPI_INT, 0, comm)), MPI_ERR_COUNT);
      EXPECT_EQ(class_of_error(MPI_Allreduce(&round, &round, 1, MPI_INT, MPI_OP_NULL, comm)),
                MPI_ERR_OP);
    }
    host_sum(0);
    expect_sum(comm, round);
  }
}

// The hosts make such a call, and report a truncation.
TEST_F(Mistakes, ARootWhoseOwnBlockIsTooLongStillServesTheOthers) {
  const int own = rank == 0 ? 2 : 1;
  const int expected = rank == 0 ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
  for (int round = 0; round < 5; ++round) {
    Ints all(size, round);
    Ints values(2, -1);
    EXPECT_EQ(
        class_of_error(MPI_Scatter(all.data(), 1, MPI_INT, values.data(), own, MPI_INT, 0, comm)),
        expected);
    EXPECT_EQ(values[0], rank == 0 ? -1 : round);
    EXPECT_EQ(
        class_of_error(MPI_Gather(values.data(), own, MPI_INT, all.data(), 1, MPI_INT, 0, comm)),
        expected);
    EXPECT_EQ(
        class_of_error(MPI_Allgather(values.data(), 2, MPI_INT, all.data(), 1, MPI_INT, comm)),
        MPI_ERR_TRUNCATE);
    expect_sum(comm, round);
  }
}

// Another rank's long block is on its way when the root finds that a short one is too short.
TEST_F(Mistakes, AFailedGatherIsWrittenNoMore) {
  if (size < 3) GTEST_SKIP();
  constexpr int kLong = 16 << 20;
  for (int round = 0; round < 8; ++round, renew()) {
    expect_sum(comm);
    Ints counts(size, 0);
    Ints places(size, 0);
    counts[1] = places[2] = 8;
    counts[2] = kLong;
    const GuardedBuffer all(rank == 0 ? kLong + 8 : 1, 0);
    const GuardedBuffer own(rank == 2 ? kLong : 8, 1);
    host_sum(0);
    if (rank == 1) std::this_thread::sleep_for(std::chrono::microseconds(500 * round));
    const int code = MPI_Gatherv(own.data(), rank == 1 ? 4 : counts[rank], MPI_CHAR, all.data(),
                                 counts.data(), places.data(), MPI_CHAR, 0, comm);
    all.refill(9);
    own.seal();
    EXPECT_TRUE(rank != 0 || class_of_error(code) == MPI_ERR_TRUNCATE);
    host_sum(0);
    sleep_ms(5);
    EXPECT_TRUE(all.holds_only(9));
  }
}

// Rank 0 fails at once, with a long send to a rank that is late.
TEST_F(Mistakes, AFailedCallIsReadNoMore) {
  if (size < 3) GTEST_SKIP();
  constexpr int kLong = 300'000;
  expect_sum(comm);
  Ints sent(size, 0);
  Ints expected(size, 0);
  const Ints places(size, 0);
  if (rank == 0) sent[2] = kLong, expected[1] = 8;
  if (rank == 1) sent[0] = 4;
  if (rank == 2) expected[0] = kLong;
  const GuardedBuffer input(kLong, 1);
  const GuardedBuffer output(kLong, 0);
  if (rank == 2) sleep_ms(200);
  const int code = MPI_Alltoallv(input.data(), sent.data(), places.data(), MPI_CHAR, output.data(),
                                 expected.data(), places.data(), MPI_CHAR, comm);
  input.refill(9);
  EXPECT_TRUE(rank != 0 || code != MPI_SUCCESS);
  EXPECT_TRUE(rank != 2 || code != MPI_SUCCESS || output.holds_only(1));
  host_sum(0);
}

TEST_F(Mistakes, RanksThatWaitForOneThatHasFailedFailToo) {
  int values[2] = {};
  const int code = MPI_Bcast(values, rank == last ? 2 : 1, MPI_INT, 0, comm);
  EXPECT_TRUE(rank != last || code != MPI_SUCCESS);
  EXPECT_NE(MPI_Barrier(comm), MPI_SUCCESS);
}

TEST_F(Mistakes, ALongMessageThatIsWholeSegmentsShortIsAnError) {
  constexpr int kSegment = 512 << 10;
  const Ints places(size, 0);
  std::vector<char> all(2 * kSegment);
  const std::vector<char> own(kSegment);
  Ints expected(size, 0);
  expected[1] = 2 * kSegment;
  const int code = MPI_Gatherv(own.data(), rank == 1 ? kSegment : 0, MPI_CHAR, all.data(),
                               expected.data(), places.data(), MPI_CHAR, 0, comm);
  EXPECT_TRUE(rank != 0 || class_of_error(code) == MPI_ERR_TRUNCATE);
}

using TimeLimit = DropIn;

TEST_F(TimeLimit, FirstCallsInOppositeOrdersTimeOut) {
  MPI_Comm other = duplicate_world();
  EXPECT_NE(MPI_Barrier(rank == 0 ? comm : other), MPI_SUCCESS);
  host_sum(0);
  MPI_Comm_free(&other);
}

TEST_F(TimeLimit, ALateRankNeverGetsWhatTheRootWroteAfterItsCall) {
  for (const int bytes : {6000, 65'536, 3 << 20}) {
    expect_sum(comm);
    const GuardedBuffer buffer(bytes, rank == 0 ? 1 : 0);
    if (rank > 0) sleep_ms(600);
    const int code = MPI_Bcast(buffer.data(), bytes, MPI_CHAR, 0, comm);
    EXPECT_TRUE(code != MPI_SUCCESS || buffer.holds_only(1)) << bytes;
    buffer.refill(9);
    buffer.seal();
    host_sum(0);
    renew();
  }
}

TEST_F(TimeLimit, ALateSenderWritesNothingAfterTheCall) {
  expect_sum(comm);
  const GuardedBuffer buffer(1 << 20, rank == 0 ? 1 : 0);
  if (rank == 0) sleep_ms(700);
  const int code = MPI_Bcast(buffer.data(), 1 << 20, MPI_CHAR, 0, comm);
  EXPECT_TRUE(rank == 0 || code != MPI_SUCCESS);
  buffer.refill(9);
  host_sum(0);
  EXPECT_TRUE(buffer.holds_only(9));
}

TEST_F(TimeLimit, AFirstCallThatTimedOutIsNotMetByTheSecond) {
  if (rank == last) sleep_ms(700);
  for (int call = 0; call < 2; ++call) {
    int value = call;
    EXPECT_NE(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
  }
  host_sum(0);
  renew();
  expect_sum(comm);
}

}  // namespace
}  // namespace icc::test
