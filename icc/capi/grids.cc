// The C interface's functions that make and inspect grids.
#include "icc/capi/grids.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "iCC_group.h"
#include "icc/base/hash.h"
#include "icc/capi/comm_creation.h"
#include "icc/capi/errors.h"
#include "icc/runtime/message.h"

namespace icc::core {
namespace {

constexpr long kMostDimensions = 1024;

template <typename T>
std::span<T> per_axis(T* values, long dimensions, const char* parameter) {
  if (dimensions > 0) required(values, parameter);
  return {values, static_cast<std::size_t>(dimensions)};
}

[[noreturn]] void refuse_lengths(std::span<const long> lengths, int ranks) {
  std::string shape;
  for (const long length : lengths) shape += (shape.empty() ? "" : " x ") + std::to_string(length);
  fail(Code::block_size, "a grid of " + (shape.empty() ? "no axes" : shape) + " does not fit " +
                             std::to_string(ranks) +
                             " ranks; pass lengths with that product, or 0 for any to be chosen");
}

std::vector<CartesianAxis> axes_for(int ranks, long dimensions, const long* dims,
                                    const long* periods) {
  if (dimensions < 0 || dimensions > kMostDimensions) {
    fail(dimensions < 0 ? Code::argument : Code::limit,
         "the grid has " + std::to_string(dimensions) + " axes; pass from 0 to " +
             std::to_string(kMostDimensions));
  }
  const std::span<const long> lengths = per_axis(dims, dimensions, "dims");
  int rest = ranks;
  for (const long length : lengths) {
    if (length < 0 || (length > 0 && rest % length != 0)) refuse_lengths(lengths, ranks);
    if (length > 0) rest /= static_cast<int>(length);
  }
  const int open = static_cast<int>(std::ranges::count(lengths, 0));
  if (open == 0 && rest != 1) refuse_lengths(lengths, ranks);
  const std::vector<int> chosen = even_factors(rest, open);
  auto next_chosen = chosen.begin();
  std::vector<CartesianAxis> axes;
  for (long axis = 0; axis < dimensions; ++axis) {
    axes.push_back({lengths[axis] > 0 ? static_cast<int>(lengths[axis]) : *next_chosen++,
                    periods != nullptr && periods[axis] != FALSE});
  }
  return axes;
}

// Collective. choose(axes, arguments) gives the new grid its axes, and this rank a color. The
// `detail` that it leaves must be the same on all ranks, as the axes must.
template <typename Choose>
void make_grid(iCC_g_Comm handle, iCC_g_Comm* result, Choose choose) {
  const Comm& parent = intra_comm_of(handle);
  std::vector<CartesianAxis> axes;
  CommCreation creation(*parent.communicator, [&](CreationArguments& arguments) {
    required(result, "the result");
    choose(parent, axes, arguments);
    std::uint64_t hash = arguments.detail;
    for (const CartesianAxis axis : axes)
      hash = scramble(scramble(hash, axis.length), axis.is_periodic ? 1 : 0);
    arguments.detail = static_cast<std::int64_t>(hash);
  });
  creation.throw_if_failed();
  World& world = parent.communicator->world();
  const CreationArguments& own = creation.arguments_of(world.rank());
  for (const int rank : parent.local->members.ranks) {
    if (creation.arguments_of(rank).detail == own.detail) continue;
    fail(Code::mismatch, "world rank " + std::to_string(rank) +
                             " asked for another grid; pass the same axes on every rank");
  }
  CommPtr made = creation.make(make_group(world, creation.with_color(*parent.local, own.color)));
  made->grid = std::make_shared<Cartesian>(std::move(axes));
  *result = made.release();
}

void keep_axes(const Comm& parent, const long* remain_dims, std::vector<CartesianAxis>& axes,
               CreationArguments& arguments) {
  const Cartesian& grid = grid_of(parent);
  const std::span<const long> remains = per_axis(remain_dims, grid.dimensions(), "remain_dims");
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (remains[axis] != FALSE) {
      axes.push_back(grid.axes()[axis]);
      arguments.detail = static_cast<std::int64_t>(scramble(arguments.detail, axis));
    } else {
      arguments.color = arguments.color * grid.axes()[axis].length +
                        grid.coordinate(parent.communicator->rank(), axis);
    }
  }
}

// Fills those of the arrays that are not null.
void describe(const Comm& comm, long rank, long room, long* dims, long* periods, long* coords) {
  const Cartesian& grid = grid_of(comm);
  const int member = checked_rank(rank, comm.communicator->size(), "the rank");
  if (room < grid.dimensions()) {
    fail(Code::argument, "maxdims is " + std::to_string(room) + "; pass arrays with room for " +
                             std::to_string(grid.dimensions()) + " axes");
  }
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (dims != nullptr) dims[axis] = grid.axes()[axis].length;
    if (periods != nullptr) periods[axis] = grid.axes()[axis].is_periodic ? TRUE : FALSE;
    if (coords != nullptr) coords[axis] = grid.coordinate(member, axis);
  }
}

int rank_at(const Cartesian& grid, const long* coords) {
  std::optional<int> rank = 0;
  int axis = 0;
  for (const long coordinate : per_axis(coords, grid.dimensions(), "coords"))
    rank = grid.moved(rank, axis++, coordinate);
  return rank.value_or(kNoRank);
}

}  // namespace

const Cartesian& grid_of(const Comm& comm) {
  if (comm.grid == nullptr) {
    fail(Code::argument,
         "the communicator is not a grid; make one with iCC_g_Cart_create, or grid() in C++");
  }
  return *comm.grid;
}

std::shared_ptr<const Cartesian> grid_of_host(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  mpi::check(PMPI_Topo_test(comm, &topology));
  if (topology != MPI_CART) return nullptr;
  int dimensions = 0;
  mpi::check(PMPI_Cartdim_get(comm, &dimensions));
  std::vector<int> lengths(dimensions);
  std::vector<int> periods(dimensions);
  std::vector<int> coordinates(dimensions);
  if (dimensions > 0)
    mpi::check(PMPI_Cart_get(comm, dimensions, lengths.data(), periods.data(), coordinates.data()));
  std::vector<CartesianAxis> axes(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) axes[axis] = {lengths[axis], periods[axis] != 0};
  return std::make_shared<Cartesian>(std::move(axes));
}

ShiftPeers shift_peers(const Comm& comm, long axis, long distance) {
  const Cartesian& grid = grid_of(comm);
  if (axis < 0 || axis >= grid.dimensions()) {
    fail(Code::argument, "the axis is " + std::to_string(axis) + "; pass one of the grid's " +
                             std::to_string(grid.dimensions()) + ", which count from 0");
  }
  if (distance == std::numeric_limits<long>::min()) {
    fail(Code::argument, "the distance has no opposite in a long; pass a shorter one");
  }
  const auto rank_after = [&](long steps) {
    return grid.moved(comm.communicator->rank(), static_cast<int>(axis), steps).value_or(kNoRank);
  };
  return {rank_after(-distance), rank_after(distance)};
}

}  // namespace icc::core

using namespace icc::core;

long iCC_g_Cart_create(iCC_g_Comm comm, long ndims, const long* dims, const long* periods,
                       iCC_g_Comm* result) {
  return guarded(__func__, [&] {
    make_grid(comm, result, [&](const Comm& parent, auto& axes, CreationArguments&) {
      axes = axes_for(parent.communicator->size(), ndims, dims, periods);
    });
  });
}

long iCC_g_Cart_sub(iCC_g_Comm comm, const long* remain_dims, iCC_g_Comm* result) {
  return guarded(__func__, [&] {
    make_grid(comm, result, [&](const Comm& parent, auto& axes, CreationArguments& arguments) {
      keep_axes(parent, remain_dims, axes, arguments);
    });
  });
}

long iCC_g_Cartdim_get(iCC_g_Comm comm, long* ndims) {
  return guarded(__func__, [&] {
    const Cartesian* const grid = comm_of(comm).grid.get();
    required(ndims, "ndims") = grid != nullptr ? grid->dimensions() : iCC_g_UNDEFINED;
  });
}

long iCC_g_Cart_get(iCC_g_Comm handle, long maxdims, long* dims, long* periods, long* coords) {
  return guarded(__func__, [&] {
    const Comm& comm = comm_of(handle);
    describe(comm, comm.source, maxdims, dims, periods, coords);
  });
}

long iCC_g_Cart_coords(iCC_g_Comm comm, long rank, long maxdims, long* coords) {
  return guarded(__func__, [&] {
    if (maxdims > 0) required(coords, "coords");
    describe(comm_of(comm), rank, maxdims, nullptr, nullptr, coords);
  });
}

long iCC_g_Cart_rank(iCC_g_Comm comm, const long* coords, long* rank) {
  return guarded(__func__,
                 [&] { required(rank, "rank") = rank_at(grid_of(comm_of(comm)), coords); });
}

long iCC_g_Cart_shift(iCC_g_Comm comm, long axis, long distance, long* source, long* dest) {
  return guarded(__func__, [&] {
    const ShiftPeers peers = shift_peers(comm_of(comm), axis, distance);
    required(source, "source");
    required(dest, "dest") = peers.destination;
    *source = peers.source;
  });
}
