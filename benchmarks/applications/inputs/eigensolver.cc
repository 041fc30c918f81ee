// Finds all eigenpairs of the matrix min(i, j) with ScaLAPACK's pdsyevd, again and again.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): ScaLAPACK's names. It has no header.
extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridinfo(int context, int* rows, int* columns, int* row, int* column);
void Cblacs_gridexit(int context);
void descinit_(int* descriptor, const int* rows, const int* columns, const int* block_rows,
               const int* block_columns, const int* first_row, const int* first_column,
               const int* context, const int* leading_dimension, int* info);
void pdsyevd_(const char* job, const char* triangle, const int* order, double* a, const int* a_row,
              const int* a_column, const int* a_descriptor, double* values, double* z,
              const int* z_row, const int* z_column, const int* z_descriptor, double* work,
              const int* work_length, int* integer_work, const int* integer_work_length, int* info,
              std::size_t job_length, std::size_t triangle_length);
}
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int kOrder = 420;
constexpr int kBlock = 32;
constexpr int kSolves = 25;
constexpr int kZero = 0;
constexpr int kOne = 1;

// The rows or columns, counted from 1, that the block-cyclic layout gives to one position.
std::vector<int> owned_indices(int position, int positions) {
  std::vector<int> indices;
  for (int i = 0; i < kOrder; ++i) {
    if (i / kBlock % positions == position) indices.push_back(i + 1);
  }
  return indices;
}

// Returns ScaLAPACK's status.
int solve_on(int grid) {
  std::array<int, 2> shape{};
  std::array<int, 2> place{};
  Cblacs_gridinfo(grid, &shape[0], &shape[1], &place[0], &place[1]);
  const std::vector<int> rows = owned_indices(place[0], shape[0]);
  const std::vector<int> columns = owned_indices(place[1], shape[1]);
  const int leading = std::max(1, static_cast<int>(rows.size()));
  std::array<int, 9> descriptor{};
  int info = 0;
  descinit_(descriptor.data(), &kOrder, &kOrder, &kBlock, &kBlock, &kZero, &kZero, &grid, &leading,
            &info);

  // Enough for one rank that holds the whole matrix.
  const int work_length = 3 * kOrder * (kOrder + 2 * kBlock);
  const int integer_work_length = 8 * (kOrder + shape[1]);
  std::vector<double> work(work_length);
  std::vector<int> integer_work(integer_work_length);
  std::vector<double> matrix(leading * columns.size() + 1);
  std::vector<double> vectors(matrix.size());
  std::vector<double> values(kOrder);
  for (int solve = 0; solve < kSolves && info == 0; ++solve) {
    auto element = matrix.begin();
    for (const int column : columns) {
      for (const int row : rows) *element++ = std::min(row, column);
    }
    pdsyevd_("V", "U", &kOrder, matrix.data(), &kOne, &kOne, descriptor.data(), values.data(),
             vectors.data(), &kOne, &kOne, descriptor.data(), work.data(), &work_length,
             integer_work.data(), &integer_work_length, &info, 1, 1);
  }
  if (info == 0 && place == std::array{0, 0}) {
    // The sign of an eigenvector is arbitrary, so an element of one is squared.
    std::printf("least_eigenvalue = %.17g\ngreatest_eigenvalue = %.17g\nvector_element = %.17g\n",
                values.front(), values.back(), vectors[0] * vectors[0]);
  }
  return info;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::array<int, 2> shape{};
  MPI_Dims_create(ranks, 2, shape.data());
  int grid = 0;
  Cblacs_get(0, 0, &grid);
  Cblacs_gridinit(&grid, "Row", shape[1], shape[0]);
  const int info = solve_on(grid);
  if (info != 0) std::fprintf(stderr, "eigensolver: ScaLAPACK returned %d\n", info);
  Cblacs_gridexit(grid);
  MPI_Finalize();
  return info == 0 ? 0 : 1;
}
