// Runs each of ADOL-C's drivers on a parallel function, and compares it with differences of a
// serial one.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "ampi/adolc.h"

namespace icc::adjoint::adolc {

using Actives = std::vector<adouble>;
using Values = std::vector<double>;
using Table = std::vector<Values>;

// What a rank makes of its data, and what it should get from everybody's.
using Parallel = std::function<Actives(Actives&)>;
using Serial = std::function<Values(const Table& data, int rank)>;

constexpr short kTape = 1;
constexpr int kInputs = 4, kDirections = 3;
constexpr double kTaped = 0, kMoved = 2, kMovedAgain = 4.5;

inline int me = 0, ranks = 0;

inline int left_of(int rank) { return (rank + ranks - 1) % ranks; }
inline int right_of(int rank) { return (rank + 1) % ranks; }

// Arbitrary numbers. Another phase puts the ranks in another order.
inline Table numbers(double phase, int count = kInputs) {
  Table table(ranks, Values(count));
  for (int rank = 0; rank < ranks; ++rank) {
    for (int i = 0; i < count; ++i) table[rank][i] = 1 + std::sin(phase + 2.1 * rank + 0.9 * i) / 2;
  }
  return table;
}

// Non-linear work surrounds the communication, so a sweep must restore values to be right.
template <typename Number>
std::vector<Number> before(std::vector<Number> x) {
  for (Number& element : x) element = element * sin(element);
  return x;
}

template <typename Number>
std::vector<Number> after(const std::vector<Number>& data, const Number& own, int outputs) {
  std::vector<Number> y(outputs, own);
  for (int j = 0; j < outputs; ++j) {
    for (size_t i = 0; i < data.size(); ++i) y[j] += own * cos(data[i] + (0.3 * double(i) + j));
  }
  return y;
}

inline Actions tape(const Parallel& parallel, int outputs, unsigned buffer = 4096,
                    short tag = kTape) {
  trace_on(tag, 1, buffer, buffer, buffer, buffer);
  {
    const Values point = numbers(kTaped)[me];
    Actives x(kInputs);
    for (int i = 0; i < kInputs; ++i) x[i] <<= point[i];
    Actives data = before(x);
    double value = 0;
    for (adouble& y : after(parallel(data), x[0], outputs)) y >>= value;
  }
  trace_off();
  return take_actions();
}

struct Reference {
  Serial serial;
  int outputs;

  Values value(Table x, int rank) const {
    const double own = x[rank][0];
    for (Values& row : x) row = before(row);
    return after(serial(x, rank), own, outputs);
  }

  Values tangent(double phase, const Table& direction, int rank) const {
    constexpr double kStep = 1e-6;
    const auto moved = [&](double step) {
      Table x = numbers(phase);
      for (int r = 0; r < ranks; ++r) {
        for (int i = 0; i < kInputs; ++i) x[r][i] += step * direction[r][i];
      }
      return value(x, rank);
    };
    Values slope = moved(kStep);
    const Values behind = moved(-kStep);
    for (int j = 0; j < outputs; ++j) slope[j] = (slope[j] - behind[j]) / (2 * kStep);
    return slope;
  }

  Values adjoint(double phase, const Table& weights) const {
    Values sums(kInputs);
    for (int i = 0; i < kInputs; ++i) {
      Table direction(ranks, Values(kInputs));
      direction[me][i] = 1;
      for (int rank = 0; rank < ranks; ++rank) {
        const Values slope = tangent(phase, direction, rank);
        for (int j = 0; j < outputs; ++j) sums[i] += weights[rank][j] * slope[j];
      }
    }
    return sums;
  }
};

// ADOL-C's form of a matrix.
struct Matrix {
  Matrix(int height, int width) : cells(height, Values(width)) {
    for (Values& row : cells) rows.push_back(row.data());
  }
  Values column(int j) const {
    Values values;
    for (const Values& row : cells) values.push_back(row[j]);
    return values;
  }
  Table cells;
  std::vector<double*> rows;
};

// On every rank, the same unit vector.
inline Table unit(int size, int index) {
  Values row(size);
  row[index] = 1;
  return {static_cast<size_t>(ranks), row};
}

inline void expect_close(const char* driver, int code, const Values& actual,
                         const Values& expected) {
  EXPECT_GE(code, 0) << driver;
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(actual[i], expected[i], 1e-6) << driver << ", element " << i;
  }
}

inline void check_gradient(const Reference& reference) {
  Values result(kInputs);
  double one = 1;
  expect_close("fos_reverse straight after taping",
               fos_reverse(kTape, 1, kInputs, &one, result.data()), result,
               reference.adjoint(kTaped, unit(1, 0)));
  for (const double phase : {kTaped, kMoved}) {
    expect_close("gradient", gradient(kTape, kInputs, numbers(phase)[me].data(), result.data()),
                 result, reference.adjoint(phase, unit(1, 0)));
  }
}

// With few outputs, jacobian sweeps in reverse.
inline void check_reverse(const Reference& reference) {
  const int m = reference.outputs;
  Values x = numbers(kMoved)[me], result(kInputs);
  Table weights = numbers(7, m);
  expect_close("vec_jac",
               vec_jac(kTape, m, kInputs, 0, x.data(), weights[me].data(), result.data()), result,
               reference.adjoint(kMoved, weights));

  Matrix seeds(kDirections, m), results(kDirections, kInputs);
  for (int d = 0; d < kDirections; ++d) std::ranges::copy(numbers(d, m)[me], seeds.rows[d]);
  int code = fov_reverse(kTape, m, kInputs, kDirections, seeds.rows.data(), results.rows.data());
  for (int d = 0; d < kDirections; ++d) {
    expect_close("fov_reverse", code, results.cells[d], reference.adjoint(kMoved, numbers(d, m)));
  }

  code = jacobian(kTape, m, kInputs, numbers(kMovedAgain)[me].data(), results.rows.data());
  for (int j = 0; j < m; ++j) {
    expect_close("jacobian", code, results.cells[j], reference.adjoint(kMovedAgain, unit(m, j)));
  }
}

// With many outputs, jacobian sweeps forwards.
inline void check_forward(const Reference& reference) {
  const int m = reference.outputs;
  Values x = numbers(kMoved)[me], y(m), result(m);
  expect_close("function", function(kTape, m, kInputs, x.data(), y.data()), y,
               reference.value(numbers(kMoved), me));

  x = numbers(kMovedAgain)[me];
  Table direction = numbers(7);
  int code =
      fos_forward(kTape, m, kInputs, 0, x.data(), direction[me].data(), y.data(), result.data());
  expect_close("fos_forward's value", code, y, reference.value(numbers(kMovedAgain), me));
  expect_close("fos_forward", code, result, reference.tangent(kMovedAgain, direction, me));

  x = numbers(kMoved)[me];
  Matrix seeds(kInputs, kDirections), results(m, kInputs);
  for (int d = 0; d < kDirections; ++d) {
    for (int i = 0; i < kInputs; ++i) seeds.cells[i][d] = numbers(d)[me][i];
  }
  code = fov_forward(kTape, m, kInputs, kDirections, x.data(), seeds.rows.data(), y.data(),
                     results.rows.data());
  for (int d = 0; d < kDirections; ++d) {
    expect_close("fov_forward", code, results.column(d), reference.tangent(kMoved, numbers(d), me));
  }

  code = jacobian(kTape, m, kInputs, x.data(), results.rows.data());
  for (int i = 0; i < kInputs; ++i) {
    expect_close("jacobian", code, results.column(i),
                 reference.tangent(kMoved, unit(kInputs, i), me));
  }
}

inline void check(const Parallel& parallel, const Serial& serial, unsigned buffer = 4096) {
  Actions actions = tape(parallel, 1, buffer);
  check_gradient({serial, 1});
  actions = tape(parallel, 2, buffer);
  check_reverse({serial, 2});
  actions = tape(parallel, 3, buffer);
  check_forward({serial, 3});
}

}  // namespace icc::adjoint::adolc
