// Seeded mixtures of blocking, non-blocking and persistent calls, against serial results.
#include <algorithm>
#include <array>
#include <deque>
#include <random>
#include <set>

#include "icc/collectives/selection/catalogue.h"
#include "tests/capi/requests/fixture.h"

namespace icc::test {
namespace {

using core::Collective;

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

// Rank r's input holds value(r, 0), value(r, 1) and so on.
class Job {
 public:
  Job(std::mt19937& shared, iCC_g_Comm comm)
      : comm_(comm),
        kind_(static_cast<Collective>(shared() % core::kCollectiveNames.size())),
        count_(std::array{0, 1, 3, 40, 700, 9000}[shared() % 6]),
        root_(static_cast<int>(shared() % size_)),
        salt_(static_cast<int>(shared() % 1000)) {
    for (int peer = 0; peer < size_; ++peer) {
      counts_.push_back(length(peer));
      pair_counts_.push_back(length(peer + rank_));
    }
    input_.resize(2L * count_ * size_);
    output_.resize(input_.size());
    refill();
  }

  void refill() {
    ++salt_;
    for (long index = 0; index < std::ssize(input_); ++index) input_[index] = value(rank_, index);
    std::ranges::fill(output_, -1);
    if (kind_ == Collective::bcast && rank_ == root_)
      std::copy_n(input_.begin(), count_, output_.begin());
  }

  long issue(Form form) {
#define CALL(Name, name, ...)                                     \
  case Collective::name:                                          \
    if (form == Form::blocking) return iCC_g_##Name(__VA_ARGS__); \
    return (form == Form::persistent ? iCC_g_##Name##_init : iCC_g_I##name)(__VA_ARGS__, &request)
    int* const in = input_.data();
    int* const out = output_.data();
    long* const counts = counts_.data();
    long* const pairs = pair_counts_.data();
    const long own = counts_[rank_];
    iCC_g_Datatype type = iCC_g_INT;
    iCC_g_Op sum = iCC_g_ISUM;
    switch (kind_) {
      CALL(Barrier, barrier, comm_);
      CALL(Bcast, bcast, out, count_, type, root_, comm_);
      CALL(Reduce, reduce, in, out, count_, type, sum, root_, comm_);
      CALL(Allreduce, allreduce, in, out, count_, type, sum, comm_);
      CALL(Gather, gather, in, count_, type, out, count_, type, root_, comm_);
      CALL(Gatherv, gatherv, in, own, type, out, counts, nullptr, type, root_, comm_);
      CALL(Scatter, scatter, in, count_, type, out, count_, type, root_, comm_);
      CALL(Scatterv, scatterv, in, counts, nullptr, type, out, own, type, root_, comm_);
      CALL(Allgather, allgather, in, count_, type, out, count_, type, comm_);
      CALL(Allgatherv, allgatherv, in, own, type, out, counts, nullptr, type, comm_);
      CALL(Reduce_scatter_block, reduce_scatter_block, in, out, count_, type, sum, comm_);
      CALL(Reduce_scatter, reduce_scatter, in, out, counts, type, sum, comm_);
      CALL(Alltoall, alltoall, in, count_, type, out, count_, type, comm_);
      CALL(Alltoallv, alltoallv, in, pairs, nullptr, type, out, pairs, nullptr, type, comm_);
      CALL(Scan, scan, in, out, count_, type, sum, comm_);
      CALL(Exscan, exscan, in, out, count_, type, sum, comm_);
    }
    return -1;
#undef CALL
  }

  void check() const {
    Ints wanted = expected();
    wanted.resize(output_.size(), -1);
    EXPECT_TRUE(output_ == wanted) << core::name_of(kind_) << " of " << count_;
  }

  iCC_g_Request request = iCC_g_REQUEST_NULL;

 private:
  int value(int rank, long index) const {
    return static_cast<int>(salt_ + 1000 * rank + 7 * index);
  }

  long length(int index) const {
    return core::has_uneven_blocks(kind_) ? index % 3 * count_ : count_;
  }

  // Where this rank's block begins, if block i has length(first + i).
  long own_offset(int first) const {
    long offset = 0;
    for (int peer = 0; peer < rank_; ++peer) offset += length(first + peer);
    return offset;
  }

  Ints expected() const {
    Ints result;
    // Appends the sum over ranks [from, to) of a part of their inputs.
    const auto append = [&](int from, int to, long offset, long count) {
      for (long index = offset; index < offset + count && from < to; ++index) {
        result.push_back(0);
        for (int rank = from; rank < to; ++rank) result.back() += value(rank, index);
      }
    };
    using enum Collective;
    if ((kind_ == reduce || kind_ == gather || kind_ == gatherv) && rank_ != root_) return {};
    if (kind_ == bcast) append(root_, root_ + 1, 0, count_);
    if (kind_ == reduce || kind_ == allreduce) append(0, size_, 0, count_);
    if (kind_ == scan || kind_ == exscan) append(0, rank_ + (kind_ == scan ? 1 : 0), 0, count_);
    if (kind_ == scatter || kind_ == scatterv)
      append(root_, root_ + 1, own_offset(0), length(rank_));
    if (kind_ == reduce_scatter || kind_ == reduce_scatter_block)
      append(0, size_, own_offset(0), length(rank_));
    for (int peer = 0; peer < size_; ++peer) {
      if (kind_ == gather || kind_ == gatherv || kind_ == allgather || kind_ == allgatherv) {
        append(peer, peer + 1, 0, length(peer));
      }
      if (kind_ == alltoall || kind_ == alltoallv)
        append(peer, peer + 1, own_offset(peer), length(peer + rank_));
    }
    return result;
  }

  int rank_ = world_rank();
  int size_ = world_size();
  iCC_g_Comm comm_;
  Collective kind_;
  long count_;
  int root_;
  int salt_;
  Longs counts_;
  Longs pair_counts_;
  Ints input_;
  Ints output_;
};

class Mixtures : public Requests {
 protected:
  // Each rank completes its requests, and starts its persistent ones, in an order of its own.
  void mix(unsigned seed, int calls) {
    std::mt19937 shared(seed);
    std::mt19937 own(seed * 100 + rank);
    std::array<iCC_g_Comm, 2> comms = {world, duplicate()};
    std::deque<Job> jobs;
    std::vector<Job*> pending;
    std::vector<Job*> persistent;
    for (int call = 0; call < calls; ++call) {
      Job& job = jobs.emplace_back(shared, comms[call % 3 / 2]);
      const unsigned draw = shared() % 8;
      const Form form = draw == 0   ? Form::blocking
                        : draw == 1 ? Form::persistent
                                    : Form::nonblocking;
      ASSERT_OK(job.issue(form));
      if (form == Form::blocking) job.check();
      if (form == Form::persistent) persistent.push_back(&job);
      if (form == Form::nonblocking) pending.push_back(&job);
    }
    EXPECT_OK(iCC_g_Comm_free(&comms[1]));
    for (int repeat = 0; repeat < 2; ++repeat) {
      std::ranges::shuffle(persistent, own);
      for (Job* job : persistent) {
        job->refill();
        ASSERT_OK(iCC_g_Start(&job->request));
        pending.push_back(job);
      }
      std::ranges::shuffle(pending, own);
      for (Job* job : std::exchange(pending, {})) complete(*job, own() % 2 == 0);
    }
    for (Job* job : persistent) EXPECT_OK(iCC_g_Request_free(&job->request));
  }

  static void complete(Job& job, bool by_testing) {
    for (long is_over = 0; by_testing && is_over == 0;)
      ASSERT_OK(iCC_g_Test(&job.request, &is_over));
    if (!by_testing) {
      ASSERT_OK(iCC_g_Wait(&job.request));
    }
    job.check();
  }
};

TEST_F(Mixtures, SpanSeveralEpochs) { mix(1, 700); }

TEST_F(Mixtures, WithFewTags) {
  restart_with("ICC_TAG_LIMIT", "32767");
  mix(2, 150);
}

TEST_F(Mixtures, WithTheProgressThread) {
  restart_with("ICC_PROGRESS_THREAD", "on");
  mix(3, 400);
}

TEST_F(Mixtures, RaiseNoFalseAlarm) {
  restart_with("ICC_VERIFY", "on");
  mix(4, 250);
}

TEST_F(Mixtures, ThousandsOfPlansStartInOppositeOrders) {
  if (size != 2) GTEST_SKIP();
  Ints values = counting(3000);
  std::vector<iCC_g_Request> plans(values.size());
  for (std::size_t index = 0; index < plans.size(); ++index) {
    ASSERT_OK(iCC_g_Allreduce_init(in_place, &values[index], 1, iCC_g_INT, iCC_g_ISUM, world,
                                   &plans[index]));
  }
  if (rank == 1) std::ranges::reverse(plans);
  ASSERT_OK(iCC_g_Startall(std::ssize(plans), plans.data()));
  for (iCC_g_Request& plan : plans) ASSERT_OK(iCC_g_Request_free(&plan));
  for (int index = 0; index < std::ssize(values); ++index) ASSERT_EQ(values[index], 2 * index);
}

TEST_F(Mixtures, UnderEveryAlgorithm) {
  if (size != 4) GTEST_SKIP();
  std::set<std::string> names;
  for (const core::Algorithm& algorithm : core::catalogue()) names.emplace(algorithm.name);
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    restart_with("ICC_ALGORITHM", name);
    std::array<double, 2> values = {static_cast<double>(rank), 1};
    iCC_g_Request request = iCC_g_REQUEST_NULL;
    ASSERT_OK(
        iCC_g_Iallreduce(in_place, values.data(), 2, iCC_g_DOUBLE, iCC_g_DSUM, world, &request));
    ASSERT_OK(iCC_g_Wait(&request));
    EXPECT_EQ(values, (std::array<double, 2>{6, 4}));
    mix(5, 60);
  }
}

}  // namespace
}  // namespace icc::test
