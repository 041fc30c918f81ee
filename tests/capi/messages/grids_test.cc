// Grids against the host's Cartesian communicators, and halos against a whole array.
#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "tests/capi/messages/fixture.h"

namespace icc::test {
namespace {

using Grids = Messages;

TEST_F(Grids, AgreeWithTheHost) {
  for (int axes = 1; axes <= 3; ++axes) {
    Ints lengths(axes);
    MPI_Dims_create(size, axes, lengths.data());
    Ints periods = {axes % 2, 1, 0};
    periods.resize(axes);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, axes, lengths.data(), periods.data(), 0, &host);
    for (const Communicator& grid :
         {all.grid(Ints(axes), periods), Communicator(host).duplicate()}) {
      EXPECT_EQ(grid.shape(), lengths);
      EXPECT_EQ(grid.periodic(), std::vector<bool>(periods.begin(), periods.end()));
      Ints place(axes);
      MPI_Cart_coords(host, next, axes, place.data());
      EXPECT_EQ(grid.coordinates(next), place);
      EXPECT_EQ(grid.rank_at(place), next);
      for (int axis = 0; axis < axes; ++axis) {
        for (const int distance : {-5, -1, 0, 1, 2}) {
          std::array<int, 2> peers{};
          MPI_Cart_shift(host, axis, distance, &peers[0], &peers[1]);
          for (int& peer : peers) peer = peer == MPI_PROC_NULL ? no_rank : peer;
          const auto [source, destination] = grid.shift(axis, distance);
          EXPECT_EQ((std::array{source, destination}), peers);
          Ints offsets(axes);
          offsets[axis] = distance;
          EXPECT_EQ(grid.neighbour(offsets), destination);
          EXPECT_EQ(grid.shift(rank, axis, distance).value_or(no_rank), source);
          Ints values(kLong, rank);
          grid.shift(values, axis, distance);
          EXPECT_TRUE(values == Ints(kLong, source == no_rank ? rank : source));
        }
      }
    }
    MPI_Comm_free(&host);
  }
  EXPECT_FALSE(all.is_grid());
  EXPECT_FALSE(Communicator(MPI_COMM_WORLD).is_grid());
}

TEST_F(Grids, SubgridsKeepSomeAxes) {
  const Communicator grid = all.grid({0, 1, 0}, {false, false, true});
  const Ints shape = grid.shape();
  const Communicator line = grid.subgrid({false, false, true});
  EXPECT_EQ(line.shape(), Ints{shape[2]});
  EXPECT_EQ(line.periodic(), std::vector{true});
  EXPECT_EQ(line.allgather(rank), counting(shape[2], rank - rank % shape[2]));
  EXPECT_EQ(grid.subgrid({true, true, false}).rank(), rank / shape[2]);
  const Communicator point = grid.subgrid({false, false, false});
  EXPECT_TRUE(point.is_grid() && point.shape().empty() && point.size() == 1);
}

// A block of a whole array whose cells hold their own numbers. Blocks grow along each axis.
struct Field {
  long extent(int axis, int coordinate) const { return least[axis] + coordinate; }
  long start(int axis, int coordinate) const {
    return least[axis] * coordinate + coordinate * (coordinate - 1) / 2;
  }

  // A ghost cell that nothing should fill holds a mark of this rank's.
  Longs cells(const Communicator& grid, const Halo& halo, bool is_filled, long offset) const {
    const Ints shape = grid.shape();
    const Ints place = grid.coordinates();
    const std::vector<bool> periodic = grid.periodic();
    Longs values(halo.size(), -1 - grid.rank());
    for (long cell = 0; cell < std::ssize(values); ++cell) {
      long number = 0;
      long rest = cell;
      int ghost_axes = 0;
      bool exists = true;
      for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
        const long length = halo.extents[axis] + 2 * halo.widths[axis];
        const long local = rest % length - halo.widths[axis];
        rest /= length;
        const long whole = start(axis, shape[axis]);
        const long global = start(axis, place[axis]) + local;
        ghost_axes += local < 0 || local >= halo.extents[axis] ? 1 : 0;
        exists &= periodic[axis] || (global >= 0 && global < whole);
        number = number * whole + (global + whole) % whole;
      }
      if (ghost_axes == 0 || (is_filled && exists && (halo.corners || ghost_axes == 1)))
        values[cell] = number + offset;
    }
    return values;
  }

  Longs least;
};

TEST_F(Grids, RandomHalosMatchTheWholeArray) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](long limit) { return static_cast<int>(random() % limit); };
    const int axes = 1 + below(4);
    Ints lengths(axes, 1);
    lengths[below(axes)] = lengths[below(axes)] = 0;
    Ints periods(axes);
    for (int& period : periods) period = below(2);
    const Communicator grid = all.grid(lengths, periods);
    Field field;
    Longs extents;
    Longs widths;
    for (int axis = 0; axis < axes; ++axis) {
      field.least.push_back(axes == 2 && axis == below(2) ? 1500 : 1 + below(4));
      if (axis == 1 && field.least[0] > 4) field.least[1] = 3;
      extents.push_back(field.extent(axis, grid.coordinates()[axis]));
      widths.push_back(below(std::min(field.least[axis], 3L) + 1));
    }
    const Halo halo{extents, widths, below(2) == 0};

    Longs values = field.cells(grid, halo, false, 0);
    grid.halo_exchange(values, halo);
    ASSERT_TRUE(values == field.cells(grid, halo, true, 0)) << seed;
    Plan plan = grid.halo_exchange_plan(values, halo);
    for (const long offset : {1, 2}) {
      Longs other = field.cells(grid, halo, false, offset);
      std::swap(values, other);
      plan.start();
      plan.wait();
      ASSERT_TRUE(values == field.cells(grid, halo, true, offset)) << seed;
    }
  }
}

TEST_F(Grids, ExchangesPassOneAnotherAndTheProgramsMessagesBy) {
  const Communicator ring = all.grid({size}, {true});
  const long one = 1;
  std::array<Ints, 4> rows;
  std::array<iCC_g_Request, 4> requests{};
  Ints stray(1);
  Request wildcard = ring.irecv(stray);
  for (int index = 0; index < 4; ++index) {
    rows[index] = {-1, 10 * rank + index, -1};
    ASSERT_OK((index < 2 ? iCC_g_Halo_exchange_init : iCC_g_Ihalo_exchange)(
        rows[index].data(), &one, &one, FALSE, iCC_g_INT, ring.handle(), &requests[index]));
  }
  ASSERT_OK(iCC_g_Start(&requests[rank % 2]));
  ASSERT_OK(iCC_g_Start(&requests[1 - rank % 2]));
  EXPECT_ERROR(ARGUMENT, iCC_g_Start(&requests[0]));
  ASSERT_OK(iCC_g_Waitall(4, requests.data()));
  for (int index = 0; index < 4; ++index)
    EXPECT_EQ(rows[index], (Ints{10 * previous + index, 10 * rank + index, 10 * next + index}));
  EXPECT_TRUE(wildcard.cancel());
  EXPECT_OK(iCC_g_Request_free(&requests[0]));
  EXPECT_OK(iCC_g_Request_free(&requests[1]));
}

TEST_F(Grids, BadArgumentsAreRefused) {
  EXPECT_FAILS(BLOCK_SIZE, all.grid({size + 1, 0}));
  EXPECT_FAILS(BLOCK_SIZE, all.grid({rank == last ? -1 : size}));
  EXPECT_FAILS(ARGUMENT, all.grid({0, 0}, {true}));
  EXPECT_FAILS(LIMIT, all.grid(Ints(1025)));
  EXPECT_FAILS(ARGUMENT, all.coordinates());
  const Communicator grid = all.grid({size, 1}, {true, true});
  Ints cells(16);
  EXPECT_FAILS(ARGUMENT, grid.shift(2));
  EXPECT_FAILS(ARGUMENT, grid.rank_at({0}));
  EXPECT_FAILS(MYPOS, grid.coordinates(size));
  EXPECT_FAILS(UNEQUAL_COUNTS, grid.shift(Ints(3), cells, 0, 1));
  EXPECT_FAILS(ARGUMENT, all.halo_exchange(cells, {{14}, {1}}));
  EXPECT_FAILS(ARGUMENT, grid.halo_exchange(cells, {{14}, {1}}));
  EXPECT_FAILS(ARGUMENT, grid.halo_exchange(cells, {{2, 2}, {3, 0}}));
  EXPECT_FAILS(UNEQUAL_COUNTS, grid.halo_exchange(cells, {{4, 4}, {1, 1}}));
  EXPECT_FAILS(COUNT, grid.halo_exchange(cells, {{1L << 40, 1L << 40}, {1, 1}}));
  EXPECT_FAILS(LIMIT, all.grid(Ints(9)).halo_exchange(cells, {Ints(9, 1), Ints(9, 1), true}));
  EXPECT_FAILS(ARGUMENT, grid.halo_exchange_plan(cells, {{2, 2}, {rank == 0 ? -1 : 1, 1}}));
  Plan plan = grid.halo_exchange_plan(cells, {{2, 2}, {1, 1}});
  cells.push_back(0);
  EXPECT_FAILS(UNEQUAL_COUNTS, plan.start());
  if (size == 1) return;

  EXPECT_FAILS(MISMATCH, all.grid({size}, {rank == 0}));
  const Halo uneven{{2, 2 + rank}, {1, 0}};
  cells.resize(uneven.size());
  EXPECT_FAILS(UNEQUAL_COUNTS, grid.halo_exchange(cells, uneven));
  EXPECT_EQ(grid.shift(rank, 0, 1), previous);
}

}  // namespace
}  // namespace icc::test
