// The built-in tape: its arithmetic, its memory, and whole programs against dual numbers.
#include <malloc.h>

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>

#include "tests/adjoint/fixture.h"

// NOLINTNEXTLINE: the sanitizers, which replace malloc, fixed this name.
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace icc::test {
namespace {

using BuiltInTape = AdjointTest;

TEST_F(BuiltInTape, ArithmeticMatchesFiniteDifferences) {
  const auto formulas = [](auto x, auto y) {
    using std::abs, std::atan, std::cos, std::exp, std::fabs, std::log, std::pow, std::sin,
        std::sqrt, std::tan, std::tanh;
    auto z = x;
    z += y;
    z *= z;
    z -= x;
    z /= y;
    return std::vector{+x,     -x,      x + y,     x - y,     x * y,      x / y,
                       x * x,  2 - x,   3 / y,     z,         abs(x - y), fabs(y),
                       sin(x), cos(x),  tan(x),    atan(y),   tanh(y),    exp(x),
                       log(y), sqrt(y), pow(x, y), pow(2, y), pow(-x, 3), x < y ? x : y};
  };
  constexpr double kX = 0.7, kY = 1.9, kStep = 1e-6;
  Tape tape;
  Variables at(tape, {kX, kY});
  const std::vector<Double> results = formulas(at.data()[0], at.data()[1]);
  for (size_t i = 0; i < results.size(); ++i) {
    const auto slope = [&](double dx, double dy) {
      return (formulas(kX + dx, kY + dy)[i] - formulas(kX - dx, kY - dy)[i]) / (2 * kStep);
    };
    tape.zero_adjoints();
    tape.adjoint(results[i]) = 1;
    tape.reverse();
    EXPECT_DOUBLE_EQ(results[i].value(), formulas(kX, kY)[i]) << "formula " << i;
    EXPECT_NEAR(at.gradient()[0], slope(kStep, 0), 1e-8) << "formula " << i;
    EXPECT_NEAR(at.gradient()[1], slope(0, kStep), 1e-8) << "formula " << i;
  }
}

TEST_F(BuiltInTape, RepeatedSweepsAddToTheInputs) {
  Tape tape;
  Float x = 3;
  tape.input(x);
  Double square = x * x;
  ok(AMPI_Allreduce(MPI_IN_PLACE, &square, 1, AMPI_ADOUBLE, MPI_SUM, world));
  for (int sweeps = 1; sweeps <= 3; ++sweeps) {
    tape.adjoint(square) += 1;
    tape.reverse();
    EXPECT_EQ(tape.adjoint(x), 6 * size * sweeps);
  }
}

TEST_F(BuiltInTape, WhatIsNotRecordedIsConstant) {
  Double stale = 5;
  Tape().input(stale);
  Tape tape;
  Variables x(tape, {2});
  tape.stop();
  Double sum = x.data()[0];
  ok(AMPI_Allreduce(MPI_IN_PLACE, &sum, 1, AMPI_ADOUBLE, MPI_SUM, world));
  tape.resume();
  const Double result = x.data()[0] * sum * stale;
  tape.adjoint(result) = 1;
  tape.reverse();
  EXPECT_EQ(x.gradient(), Values{10.0 * size});
  EXPECT_EQ(tape.adjoint(stale), 0);
}

TEST_F(BuiltInTape, RefusesMisuse) {
  EXPECT_THROW(Tape(0), std::logic_error);
  Tape tape(2);
  EXPECT_THROW(Tape(), std::logic_error);
  Double x = 1;
  tape.input(x);
  EXPECT_THROW(tape.adjoint(x, 2), std::logic_error);
  EXPECT_THROW(tape.adjoint(x, -1), std::logic_error);
}

double allocated_bytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) {
    return static_cast<double>(__sanitizer_get_current_allocated_bytes());
  }
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

TEST_F(BuiltInTape, MemoryIsLinearAndGoesWithTheTape) {
  constexpr int kCount = 1000;
  // With one rank, the host's own pools do not grow with the timing of messages.
  MPI_Comm self = MPI_COMM_SELF;
  const auto held_by_tape = [&](int rounds) {
    const double before = allocated_bytes();
    Tape tape;
    Variables x(tape, Values(kCount, 1)), y(tape, Values(kCount, 1));
    for (int round = 0; round < rounds; ++round) {
      AMPI_Request request;
      ok(AMPI_Irecv(y.data(), kCount, AMPI_ADOUBLE, 0, 0, AMPI_FROM_SEND, self, &request));
      ok(AMPI_Send(x.data(), kCount, AMPI_ADOUBLE, 0, 0, AMPI_TO_IRECV_WAIT, self));
      ok(AMPI_Wait(&request, MPI_STATUS_IGNORE));
      ok(AMPI_Allreduce(y.data(), x.data(), kCount, AMPI_ADOUBLE, MPI_PROD, self));
      for (int i = 0; i < kCount; ++i) x.data()[i] *= y.data()[i];
    }
    tape.reverse();
    return allocated_bytes() - before;
  };
  held_by_tape(2);
  const double before = allocated_bytes();
  const double small = held_by_tape(16), large = held_by_tape(128);
  EXPECT_GT(small, 16.0 * kCount * sizeof(double));
  EXPECT_LT(large, 128.0 * kCount * 400);
  // Arrays that double may be half empty.
  EXPECT_GT(large, 4 * small);
  EXPECT_LT(large, 16 * small);
  EXPECT_LT(allocated_bytes() - before, large / 100);
}

// ---- Random programs

struct Dual {
  double value = 0, slope = 0;

  friend Dual operator+(Dual x, Dual y) { return {x.value + y.value, x.slope + y.slope}; }
  friend Dual operator*(Dual x, Dual y) {
    return {x.value * y.value, x.slope * y.value + x.value * y.slope};
  }
  friend Dual sin(Dual x) { return {std::sin(x.value), std::cos(x.value) * x.slope}; }
};

constexpr int kStateSize = 5;

template <typename Real>
using RankState = std::array<Real, kStateSize>;

struct Letter {
  int from, to, tag, start, count;
  bool blocking;
};

struct Receiver {
  bool any_source, any_tag, blocking;
};

enum class Interlude { kNothing, kBcast, kSum, kProduct, kAllgather };

struct Round {
  std::vector<Letter> letters;
  std::vector<Receiver> receivers;
  Interlude interlude;
  int root;
};

std::vector<Round> random_rounds(unsigned seed, int ranks) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<Round> rounds(6);
  for (Round& round : rounds) {
    for (int rank = 0; rank < ranks; ++rank) {
      round.receivers.push_back({below(3) == 0, below(2) == 0, below(4) == 0});
    }
    for (int left = below(4 * ranks + 2); left > 0; --left) {
      const int to = below(ranks), start = below(kStateSize);
      round.letters.push_back({below(ranks), to, below(2), start, below(kStateSize - start + 1),
                               !round.receivers[to].blocking && below(3) == 0});
    }
    round.interlude = static_cast<Interlude>(below(5));
    round.root = below(ranks);
  }
  return rounds;
}

template <typename Real>
void absorb(RankState<Real>& state, const Real* news, int turn) {
  for (int i = 0; i < kStateSize; ++i) {
    const Real push = sin(news[(i + turn) % kStateSize] * state[i] + Real{0.5});
    state[i] = state[i] * Real{0.75} + push * Real{0.25};
  }
}

double initial_value(int rank, int i) { return 0.3 + 0.17 * rank - 0.11 * i; }
double cost_weight(int rank, int i) { return 1 + 0.5 * rank - 0.3 * i; }

// The cost, with its derivative by one input, from all the ranks' states in one process.
Dual cost_in_one_process(const std::vector<Round>& rounds, int ranks, int by_rank, int by_index) {
  std::vector<RankState<Dual>> states(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    for (int i = 0; i < kStateSize; ++i) states[rank][i] = {initial_value(rank, i)};
  }
  states[by_rank][by_index].slope = 1;

  for (const Round& round : rounds) {
    std::vector<RankState<Dual>> before = states;
    int turn = 0;
    for (const Letter& letter : round.letters) {
      RankState<Dual> news = before[letter.to];
      std::copy_n(before[letter.from].begin() + letter.start, letter.count, news.begin());
      absorb(states[letter.to], news.data(), turn++);
    }
    if (round.interlude == Interlude::kNothing) continue;

    RankState<Dual> news = states[round.root];
    for (int i = 0; i < kStateSize; ++i) {
      for (int rank = 0; rank < ranks; ++rank) {
        if (rank == round.root) continue;
        if (round.interlude == Interlude::kSum) news[i] = news[i] + states[rank][i];
        if (round.interlude == Interlude::kProduct) news[i] = news[i] * states[rank][i];
      }
      if (round.interlude == Interlude::kProduct) news[i] = sin(news[i]);
      if (round.interlude == Interlude::kAllgather) news[i] = states[i % ranks][i];
    }
    for (int rank = 0; rank < ranks; ++rank) {
      if (round.interlude != Interlude::kSum || rank == round.root) {
        absorb(states[rank], news.data(), rank);
      }
    }
  }

  Dual cost;
  for (int rank = 0; rank < ranks; ++rank) {
    for (int i = 0; i < kStateSize; ++i) cost = cost + states[rank][i] * Dual{cost_weight(rank, i)};
  }
  return cost;
}

class RandomPrograms : public AdjointTest {
 protected:
  // A message opens with its letter's number, so the result does not depend on which receive a
  // wildcard gives it to.
  void exchange(const Round& round, RankState<Double>& state, std::mt19937& random) {
    const Receiver me = round.receivers[rank];
    std::vector<std::vector<Double>> inbox, outbox;
    std::vector<AMPI_Request> requests;
    const auto receive_all = [&] {
      for (const Letter& letter : round.letters) {
        if (letter.to != rank) continue;
        std::vector<Double>& room = inbox.emplace_back(1);
        room.insert(room.end(), state.begin(), state.end());
        const int source = me.any_source ? MPI_ANY_SOURCE : letter.from;
        const int tag = me.any_tag ? MPI_ANY_TAG : letter.tag;
        ok(me.blocking ? AMPI_Recv(room.data(), kStateSize + 1, AMPI_ADOUBLE, source, tag,
                                   AMPI_FROM_ISEND_WAIT, world, MPI_STATUS_IGNORE)
                       : AMPI_Irecv(room.data(), kStateSize + 1, AMPI_ADOUBLE, source, tag,
                                    pairing_of(round, letter), world, &requests.emplace_back()));
      }
    };

    if (!me.blocking) receive_all();
    for (size_t number = 0; number < round.letters.size(); ++number) {
      const Letter& letter = round.letters[number];
      if (letter.from != rank) continue;
      std::vector<Double>& text = outbox.emplace_back(1, Double(number));
      std::copy_n(state.begin() + letter.start, letter.count, std::back_inserter(text));
      const auto to = round.receivers[letter.to].blocking ? AMPI_TO_RECV : AMPI_TO_IRECV_WAIT;
      ok(pairing_of(round, letter) == AMPI_FROM_SEND
             ? AMPI_Send(text.data(), letter.count + 1, AMPI_ADOUBLE, letter.to, letter.tag, to,
                         world)
             : AMPI_Isend(text.data(), letter.count + 1, AMPI_ADOUBLE, letter.to, letter.tag, to,
                          world, &requests.emplace_back()));
    }
    if (me.blocking) receive_all();

    std::shuffle(requests.begin(), requests.end(), random);
    for (AMPI_Request& request : requests) {
      MPI_Status status;
      ok(AMPI_Wait(&request, random() % 2 == 0 ? &status : MPI_STATUS_IGNORE));
    }
    std::sort(inbox.begin(), inbox.end(), [](auto& a, auto& b) { return a[0] < b[0]; });
    for (const auto& room : inbox) absorb(state, &room[1], static_cast<int>(room[0].value()));

    // Keeps the next round's messages from this round's wildcards.
    if (std::any_of(round.receivers.begin(), round.receivers.end(),
                    [](Receiver receiver) { return receiver.any_source; })) {
      ok(AMPI_Barrier(world));
    }
  }

  void interlude(const Round& round, RankState<Double>& state) {
    RankState<Double> news = state;
    std::vector<Double> all(static_cast<size_t>(size) * kStateSize);
    switch (round.interlude) {
      case Interlude::kNothing:
        return;
      case Interlude::kBcast:
        ok(AMPI_Bcast(news.data(), kStateSize, AMPI_ADOUBLE, round.root, world));
        break;
      case Interlude::kSum:
        ok(AMPI_Reduce(state.data(), news.data(), kStateSize, AMPI_ADOUBLE, MPI_SUM, round.root,
                       world));
        if (rank != round.root) return;
        break;
      case Interlude::kProduct:
        ok(AMPI_Allreduce(MPI_IN_PLACE, news.data(), kStateSize, AMPI_ADOUBLE, MPI_PROD, world));
        for (Double& product : news) product = sin(product);
        break;
      case Interlude::kAllgather:
        ok(AMPI_Allgather(state.data(), kStateSize, AMPI_ADOUBLE, all.data(), kStateSize,
                          AMPI_ADOUBLE, world));
        for (int i = 0; i < kStateSize; ++i) news[i] = all[i % size * kStateSize + i];
    }
    absorb(state, news.data(), rank);
  }

 private:
  // A receive from any source cannot name its peer's call unless all the peers make the same.
  static AMPI_PairedWith pairing_of(const Round& round, const Letter& letter) {
    return letter.blocking && !round.receivers[letter.to].any_source ? AMPI_FROM_SEND
                                                                     : AMPI_FROM_ISEND_WAIT;
  }
};

TEST_F(RandomPrograms, MatchDualNumbersInOneProcess) {
  for (unsigned seed = 1; seed <= 25; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const std::vector<Round> rounds = random_rounds(seed, size);
    std::mt19937 own_random(seed * 100 + rank);
    Tape tape;
    RankState<Double> inputs;
    for (int i = 0; i < kStateSize; ++i) tape.input(inputs[i] = initial_value(rank, i));
    RankState<Double> state = inputs;
    for (const Round& round : rounds) {
      exchange(round, state, own_random);
      interlude(round, state);
    }
    Double cost;
    for (int i = 0; i < kStateSize; ++i) cost += state[i] * cost_weight(rank, i);
    ok(AMPI_Allreduce(MPI_IN_PLACE, &cost, 1, AMPI_ADOUBLE, MPI_SUM, world));
    if (rank == 0) tape.adjoint(cost) = 1;
    tape.reverse();

    for (int i = 0; i < kStateSize; ++i) {
      const Dual expected = cost_in_one_process(rounds, size, rank, i);
      EXPECT_NEAR(cost.value(), expected.value, 1e-12 * (1 + std::abs(expected.value)));
      EXPECT_NEAR(tape.adjoint(inputs[i]), expected.slope, 1e-12 * (1 + std::abs(expected.slope)));
    }
  }
}

}  // namespace
}  // namespace icc::test
