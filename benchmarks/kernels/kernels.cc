// Times the built-in kernels against the host's MPI_Reduce_local, on the same buffers, in turn.
#include <benchmark/benchmark.h>
#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "icc/ops/builtin.h"
#include "tests/ops/reference.h"
#include "tools/harness/sizes.h"
#include "tools/harness/timing.h"

namespace icc::core {
namespace {

constexpr std::array<std::int64_t, 2> kSizes = {16 << 10, 256 << 10};
constexpr std::int64_t kBytesPerTurn = 1 << 20;  // Long enough to dwarf reading the clock.
constexpr std::array kInstructionSetNames = {"portable", "AVX2", "AVX-512"};

struct Case {
  std::string element_name;
  std::string operator_name;
  Operator op;
  Reduction reduction;
  MPI_Datatype host_type;
  MPI_Op host_op;
  std::int64_t bytes;

  std::string name() const {
    std::string size = bench::format_size(bytes);
    std::erase(size, ' ');
    return element_name + "/" + operator_name + "/" + size;
  }
};

struct Outcome {
  std::string element_name;
  double ratio = 0;
  bool correct = false;
};

// By case name, since --benchmark_repetitions runs a case several times.
using Outcomes = std::map<std::string, Outcome>;

// Floats are 1 or -1, so that repeated products never overflow or become denormal.
template <typename Number>
std::vector<Number> random_numbers(std::size_t count, int seed) {
  std::mt19937_64 random(seed);
  std::vector<Number> numbers(count);
  for (Number& number : numbers) {
    if constexpr (std::is_floating_point_v<Number>) {
      number = random() % 2 == 0 ? 1 : -1;
    } else {
      number = random() % 8 == 0 ? 0 : static_cast<Number>(random());
    }
  }
  return numbers;
}

template <typename Number>
void compare(benchmark::State& state, const Case& test, Outcomes* outcomes) {
  const int count = static_cast<int>(test.bytes / sizeof(Number));
  const std::vector<Number> in = random_numbers<Number>(count, 1);
  const std::vector<Number> initial = random_numbers<Number>(count, 2);
  std::vector<Number> expected(count);
  for (int i = 0; i < count; ++i) expected[i] = reference(test.op, in[i], initial[i]);

  std::vector<Number> inout = initial;
  auto* inout_bytes = reinterpret_cast<std::byte*>(inout.data());
  const auto icc = [&] {
    test.reduction(reinterpret_cast<const std::byte*>(in.data()), inout_bytes, inout_bytes,
                   test.bytes);
  };
  const auto host = [&] {
    MPI_Reduce_local(in.data(), inout_bytes, count, test.host_type, test.host_op);
  };
  const auto is_correct = [&](const auto& call) {
    std::copy(initial.begin(), initial.end(), inout.begin());
    call();
    return inout == expected;
  };

  Outcome& outcome = (*outcomes)[test.name()] = {test.element_name, 0, is_correct(icc)};
  if (!outcome.correct) return state.SkipWithError("iCC's result is wrong");
  if (!is_correct(host)) state.SetLabel("the host's result is wrong");

  const auto seconds_per_call = [calls = kBytesPerTurn / test.bytes](const auto& call) {
    return bench::time_batch(calls, call) / static_cast<double>(calls);
  };
  // Each side's best turn counts, which leaves out the turns that another process interrupted.
  double icc_best = INFINITY;
  double host_best = INFINITY;
  while (state.KeepRunning()) {
    icc_best = std::min(icc_best, seconds_per_call(icc));
    host_best = std::min(host_best, seconds_per_call(host));
    state.SetIterationTime(icc_best);
  }
  outcome.ratio = host_best / icc_best;
  state.counters["icc_ns"] = icc_best * 1e9;
  state.counters["host_ns"] = host_best * 1e9;
  state.counters["ratio"] = outcome.ratio;
}

template <typename Number>
void add_cases(const char* element_name, Element element, MPI_Datatype host_type,
               Outcomes& outcomes) {
  constexpr int kTurns = 50;
  // Indexed by Operator.
  const std::array<std::pair<const char*, MPI_Op>, kOperatorCount> operators = {
      {{"sum", MPI_SUM},
       {"prod", MPI_PROD},
       {"min", MPI_MIN},
       {"max", MPI_MAX},
       {"band", MPI_BAND},
       {"bor", MPI_BOR},
       {"bxor", MPI_BXOR},
       {"land", MPI_LAND},
       {"lor", MPI_LOR},
       {"lxor", MPI_LXOR}}};
  for (int index = 0; index < kOperatorCount; ++index) {
    const auto op = static_cast<Operator>(index);
    const auto reduction = builtin_reduction(element, op);
    if (!reduction) continue;
    const auto& [operator_name, host_op] = operators[index];
    for (const std::int64_t bytes : kSizes) {
      const Case test{element_name, operator_name, op, *reduction, host_type, host_op, bytes};
      benchmark::RegisterBenchmark(test.name().c_str(), compare<Number>, test, &outcomes)
          ->UseManualTime()
          ->Iterations(kTurns);
    }
  }
}

// Returns whether every case was correct.
bool summarise(const Outcomes& outcomes) {
  struct Mean {
    double log_sum = 0;
    int cases = 0;
  };
  std::map<std::string, Mean> means;
  for (const auto& [name, outcome] : outcomes) {
    if (!outcome.correct) {
      std::fprintf(stderr, "iCC's result is wrong for %s\n", name.c_str());
      return false;
    }
    for (Mean* mean : {&means[outcome.element_name], &means["all"]}) {
      mean->log_sum += std::log(outcome.ratio);
      ++mean->cases;
    }
  }
  if (means.empty()) return true;
  // On stderr, so that stdout stays valid under --benchmark_format=json.
  std::fprintf(stderr, "\nGeometric mean of host time / iCC time, with %s kernels\n",
               kInstructionSetNames[static_cast<int>(instruction_set_for(Element::float64))]);
  for (const auto& [name, mean] : means) {
    std::fprintf(stderr, "  %-8s %6.2fx  (%d cases)\n", name.c_str(),
                 std::exp(mean.log_sum / mean.cases), mean.cases);
  }
  return true;
}

bool run_all() {
  Outcomes outcomes;
  add_cases<std::int8_t>("int8", Element::int8, MPI_INT8_T, outcomes);
  add_cases<std::int16_t>("int16", Element::int16, MPI_INT16_T, outcomes);
  add_cases<std::int32_t>("int32", Element::int32, MPI_INT32_T, outcomes);
  add_cases<std::int64_t>("int64", Element::int64, MPI_INT64_T, outcomes);
  add_cases<std::uint8_t>("uint8", Element::uint8, MPI_UINT8_T, outcomes);
  add_cases<std::uint16_t>("uint16", Element::uint16, MPI_UINT16_T, outcomes);
  add_cases<std::uint32_t>("uint32", Element::uint32, MPI_UINT32_T, outcomes);
  add_cases<std::uint64_t>("uint64", Element::uint64, MPI_UINT64_T, outcomes);
  add_cases<float>("float32", Element::float32, MPI_FLOAT, outcomes);
  add_cases<double>("float64", Element::float64, MPI_DOUBLE, outcomes);
  return benchmark::RunSpecifiedBenchmarks() > 0 && summarise(outcomes);
}

}  // namespace
}  // namespace icc::core

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  MPI_Init(&argc, &argv);
  const bool passed = icc::core::run_all();
  MPI_Finalize();
  return passed ? 0 : 1;
}
