// Spreads heat over a cylinder's surface with a 9-point stencil. Each rank has one block of the
// surface, and updates its inside while the halo is under way. It makes no MPI call.
//
//   g++ -std=c++20 stencil.cc $(pkg-config --cflags --libs icc) -o stencil
//   mpiexec.mpich -n 6 ./stencil
#include <icc/icc.h>

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

namespace {

// The columns wrap around. Above the first row and below the last, the temperature is 0.
constexpr long kRows = 61;
constexpr long kColumns = 47;
constexpr int kSteps = 50;

double initial(long row, long column) { return static_cast<double>((row * 7 + column * 13) % 32); }

// at(down, right) is the temperature that far from the cell.
double smoothed(auto at) {
  const double sides = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1);
  const double corners = at(-1, -1) + at(-1, 1) + at(1, -1) + at(1, 1);
  return (4 * at(0, 0) + 2 * sides + corners) / 16;
}

// One rank's part of an axis.
struct Share {
  Share(long length, int coordinate, int ranks)
      : first(length * coordinate / ranks), count(length * (coordinate + 1) / ranks - first) {}

  long first;
  long count;
};

struct Block {
  // Rows and columns count from 0, so the ghost cells are at -1 and one past the last.
  long index(long row, long column) const { return (row + 1) * (columns.count + 2) + column + 1; }

  bool touches_halo(long row, long column) const {
    return row == 0 || row == rows.count - 1 || column == 0 || column == columns.count - 1;
  }

  void for_each_cell(auto visit) const {
    for (long row = 0; row < rows.count; ++row) {
      for (long column = 0; column < columns.count; ++column) visit(row, column);
    }
  }

  Share rows;
  Share columns;
};

std::vector<double> solve(const icc::Communicator& grid, const Block& block) {
  const icc::Halo halo{
      .extents = {block.rows.count, block.columns.count}, .widths = {1, 1}, .corners = true};
  std::vector<double> now(halo.size());
  std::vector<double> next(halo.size());
  block.for_each_cell([&](long row, long column) {
    now[block.index(row, column)] = initial(block.rows.first + row, block.columns.first + column);
  });

  const auto update = [&](bool rim) {
    block.for_each_cell([&](long row, long column) {
      if (block.touches_halo(row, column) != rim) return;
      next[block.index(row, column)] = smoothed(
          [&](long down, long right) { return now[block.index(row + down, column + right)]; });
    });
  };
  icc::Plan exchange = grid.halo_exchange_plan(now, halo);  // It follows `now` through the swaps.
  for (int step = 0; step < kSteps; ++step) {
    exchange.start();
    update(false);
    exchange.wait();
    update(true);
    std::swap(now, next);
  }
  return now;
}

// The whole surface on one rank, without ghost cells.
std::vector<double> solve_serially() {
  std::vector<double> now(kRows * kColumns);
  for (long cell = 0; cell < std::ssize(now); ++cell)
    now[cell] = initial(cell / kColumns, cell % kColumns);
  std::vector<double> next = now;
  for (int step = 0; step < kSteps; ++step) {
    for (long cell = 0; cell < std::ssize(now); ++cell) {
      next[cell] = smoothed([&](long down, long right) {
        const long row = cell / kColumns + down;
        const long column = (cell + right + kColumns) % kColumns;
        return row < 0 || row == kRows ? 0.0 : now[row * kColumns + column];
      });
    }
    std::swap(now, next);
  }
  return now;
}

}  // namespace

int main() {
  const icc::Environment environment;
  const icc::Communicator grid = icc::world().grid({0, 0}, {false, true});
  const std::vector<int> shape = grid.shape();
  const std::vector<int> place = grid.coordinates();
  const Block block{{kRows, place[0], shape[0]}, {kColumns, place[1], shape[1]}};

  const std::vector<double> result = solve(grid, block);

  const std::vector<double> expected = solve_serially();
  long right = 0;
  block.for_each_cell([&](long row, long column) {
    const long cell = (block.rows.first + row) * kColumns + block.columns.first + column;
    right += result[block.index(row, column)] == expected[cell] ? 1 : 0;
  });
  right = grid.allreduce(right, icc::sum);
  if (grid.rank() == 0) {
    std::printf("%ld of %ld cells are right on a %dx%d grid\n", right, kRows * kColumns, shape[0],
                shape[1]);
  }
  return right == kRows * kColumns ? EXIT_SUCCESS : EXIT_FAILURE;
}
