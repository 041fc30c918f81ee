// The C++ interface's element types, operators, errors, handles and exact sums.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <utility>

#include "tests/cpp/fixture.h"

namespace icc::test {
namespace {

constexpr long kLong = 50'001;

// Joining these does not commute: the digits spell the order of the operands.
struct Digits {
  long value;
  long scale;

  bool operator==(const Digits&) const = default;
};

constexpr auto kConcat = [](Digits left, Digits right) {
  return Digits{left.value * right.scale + right.value, left.scale * right.scale};
};

Digits spelled(int ranks) {
  const std::string text = std::string("123456789").substr(0, ranks);
  return {std::stol(text), std::lround(std::pow(10, ranks))};
}

template <typename T>
bool all_are(const std::vector<T>& values, T expected) {
  return std::count(values.begin(), values.end(), expected) == std::ssize(values);
}

// Returns the message.
std::string expect_error(long code, const char* words, auto call) {
  try {
    call();
  } catch (const Error& error) {
    std::string message = error.what();
    EXPECT_EQ(error.code(), code) << message;
    EXPECT_NE(message.find(words), std::string::npos) << message;
    return message;
  }
  ADD_FAILURE() << "no error with: " << words;
  return "";
}

TEST_F(Cpp, StructsOfOddSizeNeedNoDefaultConstructor) {
  struct Colour {
    explicit Colour(int shade) : red('r'), green('g'), blue(static_cast<char>(shade)) {}
    char red, green, blue;
  };
  const std::vector<Colour> all = world.allgather(Colour(rank));
  ASSERT_EQ(std::ssize(all), ranks);
  for (int from = 0; from < ranks; ++from) {
    EXPECT_TRUE(all[from].red == 'r' && all[from].green == 'g' && all[from].blue == from);
  }
}

TEST_F(Cpp, Bools) {
  EXPECT_TRUE(world.allreduce(rank == last, logical_or));
  EXPECT_EQ(world.allreduce(rank == last, logical_and), ranks == 1);
  EXPECT_EQ(world.allreduce(true, logical_xor), ranks % 2 == 1);
  std::vector<bool> expected(ranks);
  expected.back() = true;
  EXPECT_EQ(world.allgather(rank == last), expected);
}

TEST_F(Cpp, IntegersKeepTheirSignAndWidth) {
  EXPECT_EQ(world.allreduce(rank == 0 ? ~0U : 1U, max), ~0U);
  EXPECT_EQ(world.allreduce(rank == 0 ? 1UL : ~0UL, min), 1UL);
  EXPECT_EQ(world.allreduce(static_cast<short>(-rank), min), -last);
  EXPECT_EQ(world.allreduce(std::uint8_t{200}, sum), 200 * ranks % 256);
  EXPECT_EQ(world.allreduce(2LL, prod), 1LL << ranks);
  EXPECT_EQ(world.allreduce(1 << rank | 1, bit_or), (1 << ranks) - 1);
  EXPECT_EQ(world.allreduce(~(1 << rank), bit_and), ~((1 << ranks) - 1));
  EXPECT_EQ(world.allreduce(3 << rank, bit_xor), 1 << ranks | 1);
}

TEST_F(Cpp, TypesWithoutKernelsUseTheirOwnArithmetic) {
  using Complex = std::complex<double>;
  EXPECT_EQ(world.allreduce(Complex(rank + 1, -1), sum), Complex(triangle, -ranks));
  Complex power = 1;
  for (int factor = 0; factor < ranks; ++factor) power *= Complex(1, 2);
  EXPECT_EQ(world.allreduce(Complex(1, 2), prod), power);
  EXPECT_EQ(world.allreduce(rank + 0.5L, max), last + 0.5L);
  EXPECT_EQ(world.allreduce(rank + 0.5L, min), 0.5L);
}

template <typename Half>
void expect_half_sums(const Communicator& world, long triangle, float first_even_only) {
  std::vector<Half> values(1001, Half(world.rank() + 1));
  world.allreduce(values, sum);
  EXPECT_TRUE(all_are(values, Half(triangle)));
  EXPECT_EQ(world.allreduce(Half(0.5), [](Half a, Half b) { return a + b; }), 0.5 * world.size());
  if (world.size() == 1) return;
  for (const float odd : {1.0F, 3.0F}) {
    const float own = world.rank() == 0 ? first_even_only : world.rank() == 1 ? odd : 0;
    EXPECT_EQ(world.allreduce(Half(own), sum), first_even_only + (odd == 1 ? 0 : 4));
  }
}

TEST_F(Cpp, HalfSumsRoundToNearestEven) {
  expect_half_sums<Float16>(world, triangle, 2048);
  expect_half_sums<BFloat16>(world, triangle, 256);
}

TEST_F(Cpp, LambdasKeepRankOrder) {
  for (const long length : {1L, kLong}) {
    const std::vector<Digits> in(length * ranks, {rank + 1, 10});
    std::vector<Digits> out(in.size());
    world.allreduce(in, out, kConcat);
    EXPECT_TRUE(all_are(out, spelled(ranks))) << length;
    world.iscan(in, out, kConcat).wait();
    EXPECT_TRUE(all_are(out, spelled(rank + 1))) << length;
    world.exscan(in, out, kConcat);
    EXPECT_TRUE(rank == 0 || all_are(out, spelled(rank))) << length;
    Plan plan = world.reduce_plan(in, out, kConcat, ranks / 2);
    plan.start();
    plan.wait();
    EXPECT_TRUE(rank != ranks / 2 || all_are(out, spelled(ranks))) << length;
    EXPECT_TRUE(all_are(world.reduce_scatter_block(in, kConcat), spelled(ranks))) << length;
  }
}

TEST_F(Cpp, OperandsAreAligned) {
  struct alignas(64) Line {
    long count;
  };
  const auto add_if_aligned = [](const Line& a, const Line& b) {
    const auto addresses =
        reinterpret_cast<std::uintptr_t>(&a) | reinterpret_cast<std::uintptr_t>(&b);
    return Line{addresses % alignof(Line) == 0 ? a.count + b.count : 0};
  };
  for (const long length : {1L, 37L, 5001L}) {
    std::vector<Line> lines(length, {1});
    world.allreduce(lines, commutative(add_if_aligned));
    world.iallreduce(lines, add_if_aligned).wait();
    EXPECT_EQ(std::ranges::count(lines, ranks * ranks, &Line::count), length);
  }
}

long add(long left, long right) { return left + right; }

TEST_F(Cpp, CommutativeOperatorsRunAsBuiltInOnesDo) {
  Longs values(kLong, 1);
  world.allreduce(values, sum);
  const std::string built_in(world.algorithm());
  world.allreduce(values, commutative([](long a, long b) { return a + b; }));
  EXPECT_EQ(world.algorithm(), built_in);
  world.allreduce(values, commutative(add));
  EXPECT_TRUE(all_are(values, long{ranks} * ranks * ranks));
}

TEST_F(Cpp, CapturesLiveAsLongAsTheirCall) {
  std::weak_ptr<long> watched;
  const auto sum_with_toll = [&](long toll) {
    const auto state = std::make_shared<long>(toll);
    watched = state;
    return [state](long a, long b) { return a + b + *state; };
  };
  Longs values(kLong, 0);
  Request request = world.iallreduce(values, sum_with_toll(1));
  request.wait();
  EXPECT_TRUE(all_are(values, long{last}));
  EXPECT_TRUE(watched.expired());

  Plan plan = world.allreduce_plan(values, sum_with_toll(100));
  plan.start();
  plan.wait();
  EXPECT_TRUE(all_are(values, last * (ranks + 100L)));
  EXPECT_FALSE(watched.expired());
  plan = {};
  EXPECT_TRUE(watched.expired());
}

TEST_F(Cpp, ErrorsAreThoseOfTheCInterface) {
  Longs values = {rank};
  const std::string message =
      expect_error(iCC_g_ERROR_ROOT, "root", [&] { world.bcast(values, ranks); });
  EXPECT_EQ(iCC_g_Bcast(values.data(), 1, iCC_g_LONG, ranks, world.handle()), iCC_g_ERROR_ROOT);
  EXPECT_EQ(message, iCC_g_Error_detail());
  expect_error(iCC_g_ERROR_ROOT, "iCC_g_Ibcast", [&] { world.ibcast(values, -1).wait(); });
  expect_error(iCC_g_ERROR_ROOT, "iCC_g_Bcast_init", [&] { world.bcast_plan(values, -1).start(); });
  expect_error(iCC_g_ERROR_COMM_NULL, "iCC_g_Barrier", [] { Communicator().barrier(); });
  expect_error(iCC_g_ERROR_NULL, "iCC_g_Start", [] { Plan().start(); });
  EXPECT_EQ(values, Longs{rank});
  EXPECT_EQ(world.allreduce(1, sum), ranks);
}

TEST_F(Cpp, WrongLengthsWriteNothing) {
  const Longs in(2, 1);
  Longs out(2 * ranks + 1, -1);
  const Longs twos(ranks, 2);
  constexpr long kUnequal = iCC_g_ERROR_UNEQUAL_COUNTS;
  expect_error(kUnequal, "the output has", [&] { world.allreduce(in, out, sum); });
  expect_error(kUnequal, "the output has", [&] { world.iscan(in, out, sum).wait(); });
  expect_error(kUnequal, "the output has", [&] { world.allgather_plan(in, out).start(); });
  expect_error(kUnequal, "the output has", [&] { world.allgatherv(in, out, twos); });
  expect_error(kUnequal, "has", [&] { world.alltoall(in, out); });
  expect_error(kUnequal, "the input has", [&] { world.reduce_scatter_block(in, out, sum); });
  expect_error(iCC_g_ERROR_COUNT, "one for each",
               [&] { world.allgatherv(in, out, Longs(ranks + 1, 2)); });
  expect_error(iCC_g_ERROR_COUNT, "-2", [&] { world.allgatherv(in, out, Longs(ranks, -2)); });
  expect_error(iCC_g_ERROR_COUNT, "outside", [&] {
    world.allgatherv(in, out, {twos, Longs(ranks, 2 * ranks)});
  });
  expect_error(iCC_g_ERROR_ARGUMENT, "overlap", [&] {
    world.allreduce(std::span(out).first(2), std::span(out).subspan(1, 2), sum);
  });
  if (ranks > 1) expect_error(kUnequal, "scatterv", [&] { out = world.scatter(out, 0); });
  EXPECT_TRUE(all_are(out, -1L));
  EXPECT_EQ(world.allreduce(1, sum), ranks);
}

TEST_F(Cpp, DroppedRequestsAndPlansComplete) {
  Longs values(kLong, 1);
  Longs others(kLong, 2);
  {
    Request request = world.iallreduce(values, sum);
    request = world.iallreduce(others, sum);
    EXPECT_TRUE(all_are(values, long{ranks}));
  }
  EXPECT_TRUE(all_are(others, 2L * ranks));
  world.allreduce_plan(values, sum).start();
  EXPECT_TRUE(all_are(values, long{ranks} * ranks));
}

TEST_F(Cpp, PlansFollowTheirContainers) {
  Longs values(5, 0);
  Plan made = world.allreduce_plan(values, sum);
  Plan plan = std::move(made);
  const auto run = [&] {
    plan.start();
    plan.wait();
  };
  values = Longs(5, 1);
  run();
  EXPECT_EQ(values, Longs(5, ranks));

  Longs other(5, rank + 1);
  values.swap(other);
  run();
  EXPECT_EQ(values, Longs(5, triangle));
  EXPECT_EQ(other, Longs(5, ranks));

  values.assign(6, 1);
  for (int attempt = 0; attempt < 2; ++attempt) {
    expect_error(iCC_g_ERROR_UNEQUAL_COUNTS, "make a new plan", run);
  }
  EXPECT_EQ(values, Longs(6, 1));
  values.pop_back();
  run();
  EXPECT_EQ(values, Longs(5, ranks));
}

TEST_F(Cpp, APlanKeepsItsBlocksAndFollowsBothContainers) {
  Longs in = {0};
  Longs out(ranks);
  Plan plan = world.allgatherv_plan(in, out, Longs(ranks, 1));
  in = Longs(1, 7);
  out = Longs(ranks);
  plan.start();
  plan.wait();
  EXPECT_EQ(out, Longs(ranks, 7));
}

TEST_F(Cpp, RequestsPlansAndRowsOutliveTheirCommunicator) {
  Longs values(kLong, 1);
  Request request = world.duplicate().iallreduce(values, sum);
  request.wait();
  EXPECT_TRUE(all_are(values, long{ranks}));

  Plan plan = world.duplicate().allreduce_plan(values, sum);
  plan.start();
  plan.wait();
  EXPECT_TRUE(all_are(values, long{ranks} * ranks));

  const Communicator row = world.duplicate().row();
  EXPECT_EQ(row.allreduce(1, sum), world.row().size());
}

TEST_F(Cpp, RowsAndColumnsTileTheMesh) {
  const Communicator row = world.row();
  const Communicator column = world.column();
  EXPECT_EQ(column.rank() * row.size() + row.rank(), rank);
  EXPECT_EQ(column.allreduce(row.allreduce(rank + 1, sum), sum), triangle);
}

TEST_F(Cpp, SplitOrdersByKeyAndLeavesOutTheUndefined) {
  const Communicator part = world.split(rank == 0 ? iCC_g_UNDEFINED : 5, -rank);
  ASSERT_EQ(static_cast<bool>(part), rank != 0);
  if (!part) return;
  EXPECT_EQ(part.rank(), last - rank);
  EXPECT_EQ(part.allreduce(rank + 1, sum), triangle - 1);
}

TEST_F(Cpp, ACommunicatorFromMpiOutlivesIt) {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &host);
  const Communicator backwards = host;
  MPI_Comm_free(&host);
  EXPECT_EQ(backwards.rank(), last - rank);
  EXPECT_EQ(backwards.bcast(rank, 0), last);
}

// Whole numbers of up to 110 bits, nearly all of which cancel, add up exactly in 128 bits.
template <typename Real>
void expect_exact_sums(const Communicator& world) {
  std::mt19937_64 random(7);
  std::vector<Real> values;
  __int128 total = 0;
  for (int index = 0; index < 3000; ++index) {
    const bool cancels = index % 10 != 0;
    const auto digits = static_cast<Real>(static_cast<std::int64_t>(random()) >> 11);
    values.push_back(std::ldexp(digits, static_cast<int>(random() % (cancels ? 58 : 20))));
    if (cancels) values.push_back(-values.back());
  }
  std::shuffle(values.begin(), values.end(), random);
  for (const Real value : values) total += static_cast<__int128>(value);

  for (int split = 0; split < 4; ++split) {
    std::vector<Real> own;
    for (const Real value : values) {
      const auto owner = static_cast<int>(split == 0 ? 0 : random() % world.size());
      if (owner == world.rank()) own.push_back(value);
    }
    EXPECT_EQ(world.exact_sum(own), static_cast<Real>(total)) << split;
  }
}

TEST_F(Cpp, ExactSumsMatchIntegersOnAnySplit) {
  expect_exact_sums<double>(world);
  expect_exact_sums<float>(world);
  EXPECT_EQ(world.exact_sum(rank + 1.0), triangle);
}

TEST_F(Cpp, ExactSumsTreatSpecialValuesAsAdditionDoes) {
  constexpr double kHuge = std::numeric_limits<double>::max();
  constexpr double kTiny = std::numeric_limits<double>::denorm_min();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto dealt_sum = [&](const std::vector<double>& values) {
    std::vector<double> own;
    for (std::size_t index = rank; index < values.size(); index += ranks)
      own.push_back(values[index]);
    return world.exact_sum(own);
  };
  EXPECT_EQ(dealt_sum({}), 0);
  EXPECT_EQ(dealt_sum({kHuge, kHuge, kTiny, -kHuge, -kHuge}), kTiny);
  EXPECT_EQ(dealt_sum({kHuge, kHuge, -kHuge}), kHuge);
  EXPECT_EQ(dealt_sum({-kHuge, -kHuge}), -kInfinity);
  EXPECT_EQ(dealt_sum({0x1p53, 1}), 0x1p53);
  EXPECT_EQ(dealt_sum({0x1p53, 1, kTiny}), 0x1p53 + 2);
  EXPECT_EQ(dealt_sum({-kHuge, -kHuge, kInfinity}), kInfinity);
  EXPECT_TRUE(std::isnan(dealt_sum({kInfinity, 1, -kInfinity})));
  EXPECT_TRUE(std::isnan(dealt_sum({1, std::nan(""), kInfinity})));
  EXPECT_TRUE(std::signbit(dealt_sum({-0.0, -0.0})));
  EXPECT_FALSE(std::signbit(dealt_sum({-0.0, 1, -1})));
}

}  // namespace
}  // namespace icc::test
