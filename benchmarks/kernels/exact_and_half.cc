// Times what the host MPI has no counterpart for: exact sums and 16-bit kernels, against plain
// loops.
#include <benchmark/benchmark.h>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "icc/cpp/float16.h"
#include "icc/ops/builtin.h"
#include "icc/ops/exact_sum.h"

namespace icc::core {
namespace {

// Significands lie between `low` and `high`, and exponents within `spread` of zero.
struct Data {
  double low;
  double high;
  int spread = 0;
};

std::vector<double> make_values(std::int64_t count, Data data) {
  std::mt19937_64 random(1);
  std::vector<double> values(count);
  for (double& value : values) {
    value = std::ldexp(std::uniform_real_distribution(data.low, data.high)(random),
                       std::uniform_int_distribution(-data.spread, data.spread)(random));
  }
  return values;
}

void plain_sum(benchmark::State& state) {
  const std::vector<double> values = make_values(state.range(), {0, 1});
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(std::accumulate(values.begin(), values.end(), 0.0));
  }
}

void exact_sum(benchmark::State& state, Data data) {
  const std::vector<double> values = make_values(state.range(), data);
  while (state.KeepRunning()) {
    ExactSum sum;
    sum.add(values);
    benchmark::DoNotOptimize(sum.words());
    benchmark::DoNotOptimize(sum.to_double());
  }
}

constexpr int kMillion = 1'000'000;
BENCHMARK(plain_sum)->Arg(kMillion);
BENCHMARK_CAPTURE(exact_sum, uniform, Data{0, 1})->Arg(3)->Arg(2047)->Arg(2048)->Arg(kMillion);
BENCHMARK_CAPTURE(exact_sum, constant, Data{0.1, 0.1})->Arg(kMillion);
BENCHMARK_CAPTURE(exact_sum, mixed_signs, Data{-1, 1})->Arg(kMillion);
BENCHMARK_CAPTURE(exact_sum, wide_range, Data{-1, 1, 1000})->Arg(kMillion);

template <typename Half>
void time_half(benchmark::State& state, const auto& combine) {
  const std::vector<double> values = make_values(8192, {-1, 1});
  const std::vector<Half> left(values.begin(), values.end());
  const std::vector<Half> right(values.rbegin(), values.rend());
  std::vector<Half> out(values.size());
  while (state.KeepRunning()) {
    combine(left, right, out);
    benchmark::DoNotOptimize(out.data());
  }
}

template <typename Half>
void plain_half_sum(benchmark::State& state) {
  time_half<Half>(state, [](const auto& left, const auto& right, auto& out) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = Half(left[i] + right[i]);
  });
}

template <typename Half, Operator kOperator>
void half_kernel(benchmark::State& state) {
  const auto reduction =
      builtin_reduction(std::is_same_v<Half, Float16> ? Element::float16 : Element::bfloat16,
                        kOperator, static_cast<InstructionSet>(state.range()));
  if (!reduction) return state.SkipWithError("this processor lacks the instruction set");
  time_half<Half>(state, [kernel = *reduction](const auto& left, const auto& right, auto& out) {
    kernel(std::as_bytes(std::span(left)).data(), std::as_bytes(std::span(right)).data(),
           std::as_writable_bytes(std::span(out)).data(), std::span(out).size_bytes());
  });
}

void each_instruction_set(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("instruction_set")->DenseRange(0, static_cast<int>(best_instruction_set()));
}

BENCHMARK(plain_half_sum<Float16>);
BENCHMARK(half_kernel<Float16, Operator::sum>)->Apply(each_instruction_set);
BENCHMARK(half_kernel<Float16, Operator::max>)->Apply(each_instruction_set);
BENCHMARK(plain_half_sum<BFloat16>);
BENCHMARK(half_kernel<BFloat16, Operator::sum>)->Apply(each_instruction_set);
BENCHMARK(half_kernel<BFloat16, Operator::max>)->Apply(each_instruction_set);

}  // namespace
}  // namespace icc::core

BENCHMARK_MAIN();
