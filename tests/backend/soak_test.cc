// Seeded programs over the drop-in that free things at awkward times, communicate from callbacks,
// and now and then make one mistake. SEED and ROUNDS in the environment replay or lengthen a run.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <utility>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

int setting(const char* name, int fallback) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : fallback;
}

enum class Kind { bcast, allreduce, gatherv, alltoallv };
enum class Mistake { none, refusal, short_count, stray_message, own_root, skip, lateness };

// Every element names its call, so that one from another call cannot pass.
int value(int call, int rank, int index) { return call * 1009 + rank * 31 + index % 29; }

// One communicator, from its creation until its delete callbacks are over.
class Life {
 public:
  Life(std::mt19937& shared, std::mt19937& own, int& calls)
      : shared_(shared()), own_(own), calls_(calls) {
    const int parts = 1 + below(2);
    const int direction = below(2) == 0 ? 1 : -1;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % parts, direction * world_rank(), &comm_);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_while_dying, &key_, nullptr);
    has_callback_ = below(3) == 0;
    if (own_() % 2 == 0) set_attribute();
  }
  Life(const Life&) = delete;

  void make_calls() {
    for (int count = below(6); count > 0; --count) call(Mistake::none);
  }

  // Only a time limit ends the waits that a skipped call or a late rank causes.
  void make_mistake(bool has_time_limit) {
    call(Mistake::none);
    const auto mistake = static_cast<Mistake>(1 + below(has_time_limit ? 6 : 4));
    is_spoilt_ = mistake != Mistake::refusal;
    call(mistake);
    // The epoch check makes all ranks fail alike, well before this many.
    if (mistake != Mistake::skip && below(2) == 0) {
      for (int count = 0; count < 8; ++count) call(Mistake::none);
    }
    has_callback_ &= !is_spoilt_;
  }

  void end() {
    set_attribute();
    MPI_Comm_free(&comm_);
    MPI_Comm_free_keyval(&key_);
  }

 private:
  int below(int bound) { return static_cast<int>(shared_() % bound); }

  void set_attribute() {
    if (!std::exchange(has_attribute_, true)) MPI_Comm_set_attr(comm_, key_, this);
  }

  static int call_while_dying(MPI_Comm comm, int /*key*/, void* life, void* /*state*/) {
    auto& self = *static_cast<Life*>(life);
    if (self.has_callback_) self.call(Mistake::none, comm);
    return MPI_SUCCESS;
  }

  // It is built on a type that is gone by the time of the call.
  static MPI_Datatype fresh_int() {
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    MPI_Datatype outer = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(1, MPI_INT, &inner);
    MPI_Type_contiguous(1, inner, &outer);
    MPI_Type_free(&inner);
    MPI_Type_commit(&outer);
    return outer;
  }

  void call(Mistake mistake) { call(mistake, comm_); }

  void call(Mistake mistake, MPI_Comm comm) {
    const int call = ++calls_;
    auto kind = static_cast<Kind>(below(4));
    int count = std::array{2, 2, 300, 5000, 90'000}[below(5)];
    int root = below(size_);
    const bool is_culprit = rank_ == (root + 1) % size_ && size_ > 1;
    // Without a time limit, a long message that nobody expects would keep its sender for ever.
    if (mistake == Mistake::stray_message) kind = Kind::alltoallv, count = 2;
    if (mistake == Mistake::own_root) kind = Kind::bcast, count = 2, root = rank_;
    if (mistake == Mistake::short_count) kind = below(2) == 0 ? Kind::gatherv : Kind::alltoallv;
    if (mistake == Mistake::refusal && is_culprit) {
      EXPECT_NE(MPI_Bcast(&count, 1, MPI_INT, size_, comm), MPI_SUCCESS);
    }
    if (mistake == Mistake::skip && is_culprit) return;
    if (mistake == Mistake::lateness && is_culprit) sleep_ms(600);

    Ints input(count * size_);
    for (int index = 0; index < std::ssize(input); ++index)
      input[index] = value(call, rank_, index);
    Ints output(input.size(), -1);
    Ints expected = output;
    Ints sent(size_, count);
    Ints wanted(size_, count);
    Ints places(size_);
    for (int other = 0; other < size_; ++other) places[other] = other * count;
    if (mistake == Mistake::short_count && is_culprit) --sent[root];
    if (mistake == Mistake::stray_message && is_culprit) wanted[root] = 0;

    MPI_Datatype type = own_() % 2 == 0 ? MPI_INT : fresh_int();
    int code = MPI_SUCCESS;
    if (kind == Kind::bcast) {
      if (rank_ == root) std::copy_n(input.begin(), count, output.begin());
      for (int index = 0; index < count; ++index) expected[index] = value(call, root, index);
      code = MPI_Bcast(output.data(), count, type, root, comm);
    } else if (kind == Kind::allreduce) {
      for (int index = 0; index < count; ++index) expected[index] = value(call, size_ - 1, index);
      code = MPI_Allreduce(input.data(), output.data(), count, MPI_INT, MPI_MAX, comm);
    } else {
      const int first = kind == Kind::gatherv ? 0 : places[rank_];
      for (int other = 0; other < size_ && (kind != Kind::gatherv || rank_ == root); ++other) {
        for (int index = 0; index < wanted[other]; ++index)
          expected[places[other] + index] = value(call, other, first + index);
      }
      code = kind == Kind::gatherv
                 ? MPI_Gatherv(input.data(), sent[root], type, output.data(), wanted.data(),
                               places.data(), type, root, comm)
                 : MPI_Alltoallv(input.data(), sent.data(), places.data(), type, output.data(),
                                 wanted.data(), places.data(), type, comm);
    }
    if (type != MPI_INT) MPI_Type_free(&type);
    std::ranges::fill(input, -2);
    EXPECT_TRUE(code == MPI_SUCCESS ? output == expected : is_spoilt_)
        << "call " << call << " of kind " << static_cast<int>(kind) << " returned " << code;
  }

  std::mt19937 shared_;
  std::mt19937& own_;
  int& calls_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int key_ = MPI_KEYVAL_INVALID;
  bool has_callback_ = false;
  bool has_attribute_ = false;
  bool is_spoilt_ = false;
};

using Soak = DropIn;

TEST_F(Soak, AwkwardLivesAndSingleMistakesSpoilNoLaterCall) {
  const bool has_time_limit = std::getenv("ICC_TIMEOUT") != nullptr;
  const int seed = setting("SEED", 1);
  const int rounds = setting("ROUNDS", has_time_limit ? 100 : 600);
  if (rank == 0) std::fprintf(stderr, "replay with SEED=%d ROUNDS=%d\n", seed, rounds);
  std::mt19937 shared(seed);
  std::mt19937 own(seed + 1 + rank);
  std::array<std::unique_ptr<Life>, 3> lives;
  int calls = 0;
  for (int round = 0; round < rounds && host_sum(HasFailure() ? 1 : 0) == 0; ++round) {
    std::unique_ptr<Life>& life = lives[shared() % lives.size()];
    if (life != nullptr) life->end();
    life = std::make_unique<Life>(shared, own, calls);
    life->make_calls();
    if (shared() % 5 == 0) life->make_mistake(has_time_limit);
  }
  for (const auto& life : lives) {
    host_sum(0);
    if (life != nullptr) life->end();
  }
}

}  // namespace
}  // namespace icc::test
