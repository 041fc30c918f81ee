// Solves a linear system by conjugate gradients. Its dot products are exact sums, so the residual
// has the same bits on any number of ranks, provided that the compiler fuses no operations.
//
//   g++ -std=c++20 -ffp-contract=off conjugate_gradients.cc $(pkg-config --cflags --libs icc) -o cg
//   mpiexec.mpich -n 3 ./cg
#include <icc/icc.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

namespace {

using Vector = std::vector<double>;

constexpr long kUnknowns = 1001;
constexpr int kIterations = 40;

double solution_at(long row) { return std::sin(static_cast<double>(row * row)); }

// A row of A times a whole vector. A is tridiagonal, with eigenvalues between 1 and 7.
double row_times(long row, auto vector_at) {
  const double before = row > 0 ? vector_at(row - 1) : 0;
  const double after = row + 1 < kUnknowns ? vector_at(row + 1) : 0;
  return static_cast<double>(3 + row % 3) * vector_at(row) - before - after;
}

double dot(const icc::Communicator& ranks, const Vector& left, const Vector& right) {
  Vector products(left.size());
  std::transform(left.begin(), left.end(), right.begin(), products.begin(), std::multiplies());
  return ranks.exact_sum(products);
}

struct Outcome {
  double residual;
  double error;
};

// Each rank has a run of rows, and the same run of each vector.
Outcome solve(const icc::Communicator& ranks) {
  const long first = kUnknowns * ranks.rank() / ranks.size();
  const long count = kUnknowns * (ranks.rank() + 1) / ranks.size() - first;
  Vector x(count);
  Vector residual(count);
  for (long i = 0; i < count; ++i) residual[i] = row_times(first + i, solution_at);

  Vector direction = residual;
  Vector whole_direction(kUnknowns);
  Vector image(count);
  icc::Plan share_direction =
      ranks.allgatherv_plan(direction, whole_direction, ranks.allgather(count));

  double square = dot(ranks, residual, residual);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    share_direction.start();
    share_direction.wait();
    for (long i = 0; i < count; ++i) {
      image[i] = row_times(first + i, [&](long row) { return whole_direction[row]; });
    }
    const double step = square / dot(ranks, direction, image);
    for (long i = 0; i < count; ++i) {
      x[i] += step * direction[i];
      residual[i] -= step * image[i];
    }
    const double previous = square;
    square = dot(ranks, residual, residual);
    for (long i = 0; i < count; ++i) direction[i] = residual[i] + square / previous * direction[i];
  }

  Vector error(count);
  for (long i = 0; i < count; ++i) error[i] = x[i] - solution_at(first + i);
  return {std::sqrt(square), std::sqrt(dot(ranks, error, error))};
}

}  // namespace

int main() {
  const icc::Environment environment;
  const icc::Communicator world = icc::world();
  const Outcome together = solve(world);
  const Outcome alone = solve(icc::self());
  if (world.rank() == 0) std::printf("residual %a\nerror %g\n", together.residual, together.error);
  return together.error < 1e-10 && together.residual == alone.residual ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE;
}
