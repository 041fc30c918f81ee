// Multiplies two matrices by SUMMA: panels of A travel along mesh rows, and of B along columns.
//
//   g++ -std=c++20 summa.cc $(pkg-config --cflags --libs icc) -o summa
//   ICC_TOPOLOGY=mesh:2x3 mpiexec.mpich -n 6 ./summa
#include <icc/icc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

// A is kRows by kDepth, and B is kDepth by kColumns.
constexpr long kRows = 67;
constexpr long kDepth = 101;
constexpr long kColumns = 53;
constexpr long kPanelWidth = 16;

// Small integers, so that products and sums are exact.
double a_at(long row, long column) { return static_cast<double>((row * 7 + column * 3) % 11 - 5); }
double b_at(long row, long column) { return static_cast<double>((row * 5 + column) % 13 - 6); }

struct Interval {
  long begin;
  long end;

  long size() const { return end - begin; }
};

Interval share(long length, int rank, int ranks) {
  return {length * rank / ranks, length * (rank + 1) / ranks};
}

// A rectangle of a matrix, indexed as the whole matrix is.
struct Tile {
  Interval rows;
  Interval columns;
  std::vector<double> values = std::vector<double>(rows.size() * columns.size());

  double& at(long row, long column) {
    return values[(row - rows.begin) * columns.size() + column - columns.begin];
  }

  void fill(auto value_at) {
    for (long row = rows.begin; row < rows.end; ++row) {
      for (long column = columns.begin; column < columns.end; ++column) {
        at(row, column) = value_at(row, column);
      }
    }
  }
};

// The root cuts a panel from its tile and starts sending it.
icc::Request spread(const icc::Communicator& line, int root, Tile& tile, Tile& panel) {
  if (line.rank() == root) panel.fill([&](long row, long column) { return tile.at(row, column); });
  return line.ibcast(panel.values, root);
}

Tile multiply(const icc::Communicator& row, const icc::Communicator& column, Tile& a, Tile& b) {
  Tile c{a.rows, b.columns};
  int a_owner = 0;
  int b_owner = 0;
  const auto a_end = [&] { return share(kDepth, a_owner, row.size()).end; };
  const auto b_end = [&] { return share(kDepth, b_owner, column.size()).end; };
  for (Interval depth{0, 0}; depth.end < kDepth;) {
    // A panel stops where either of its owners' tiles does.
    while (a_end() <= depth.end) ++a_owner;
    while (b_end() <= depth.end) ++b_owner;
    depth = {depth.end, std::min({depth.end + kPanelWidth, a_end(), b_end()})};

    Tile a_panel{c.rows, depth};
    Tile b_panel{depth, c.columns};
    icc::Request along_row = spread(row, a_owner, a, a_panel);
    icc::Request along_column = spread(column, b_owner, b, b_panel);
    along_row.wait();
    along_column.wait();

    c.fill([&](long i, long j) {
      double sum = c.at(i, j);
      for (long k = depth.begin; k < depth.end; ++k) sum += a_panel.at(i, k) * b_panel.at(k, j);
      return sum;
    });
  }
  return c;
}

double serial_product_at(long row, long column) {
  double sum = 0;
  for (long k = 0; k < kDepth; ++k) sum += a_at(row, k) * b_at(k, column);
  return sum;
}

}  // namespace

int main() {
  const icc::Environment environment;
  const icc::Communicator world = icc::world();
  const icc::Communicator row = world.row();
  const icc::Communicator column = world.column();

  // A rank's place in its column is the number of its row, and the other way round.
  Tile a{share(kRows, column.rank(), column.size()), share(kDepth, row.rank(), row.size())};
  Tile b{share(kDepth, column.rank(), column.size()), share(kColumns, row.rank(), row.size())};
  a.fill(a_at);
  b.fill(b_at);
  const Tile c = multiply(row, column, a, b);

  Tile expected{c.rows, c.columns};
  expected.fill(serial_product_at);
  const long right =
      world.allreduce(c.values == expected.values ? std::ssize(c.values) : 0, icc::sum);
  if (world.rank() == 0) {
    std::printf("%ld of %ld elements are right on a %dx%d mesh\n", right, kRows * kColumns,
                column.size(), row.size());
  }
  return right == kRows * kColumns ? EXIT_SUCCESS : EXIT_FAILURE;
}
