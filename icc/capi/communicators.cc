// The C interface's functions that inspect, make and free communicators.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "iCC_group.h"
#include "iCC_mpi.h"
#include "icc/base/hash.h"
#include "icc/capi/comm_creation.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/errors.h"
#include "icc/capi/grids.h"
#include "icc/capi/library.h"
#include "icc/cpp/bridge.h"

namespace icc::core {
namespace {

long compare(const Comm& first, const Comm& second) {
  if (&first == &second) return iCC_g_IDENT;
  if (first.inter_flag != second.inter_flag) return iCC_g_UNEQUAL;
  long result = std::max<long>(iCC_g_CONGRUENT, compare(*first.local, *second.local));
  if (first.remote != nullptr) result = std::max(result, compare(*first.remote, *second.remote));
  return result;
}

void give_group(Group& group, iCC_g_Group* result) {
  iCC_g_Group& handle = required(result, "the result");
  handle = share(group).release();
}

// Makes the communicator of `local`, all of whom asked for `color`. Across an inter-communicator
// it faces the remote members that asked likewise, and is null if there are none.
CommPtr make_part(const Comm& parent, CommCreation& creation, GroupRef local, std::int64_t color) {
  if (parent.remote == nullptr) return creation.make(std::move(local));
  GroupRef remote =
      make_group(parent.communicator->world(), creation.with_color(*parent.remote, color));
  return remote->nlist == 0 ? nullptr : creation.make(std::move(local), std::move(remote));
}

enum class SplitBy : std::uint8_t { color, row, column };

// The numbers of rows would pass for those of columns, and make communicators that are neither.
void check_same_lines(const CommCreation& creation, const Communicator& parent) {
  const std::vector<int>& ranks = parent.members().ranks;
  const auto first_to_ask = [&](SplitBy by) {
    return std::ranges::find(ranks, static_cast<std::int64_t>(by),
                             [&](int rank) { return creation.arguments_of(rank).detail; });
  };
  const auto row = first_to_ask(SplitBy::row);
  if (row == ranks.end()) return;
  const auto column = first_to_ask(SplitBy::column);
  if (column == ranks.end()) return;
  fail(Code::mismatch, "world rank " + std::to_string(*row) + " asked for its row and world rank " +
                           std::to_string(*column) +
                           " for its column; ask for them in the same order on every rank");
}

void split(const Comm& parent, long color, long key, iCC_g_Comm* result,
           SplitBy by = SplitBy::color) {
  CommCreation creation(*parent.communicator, [&](CreationArguments& arguments) {
    required(result, "the result");
    if (color < 0 && color != iCC_g_UNDEFINED) {
      fail(Code::argument,
           "color is " + std::to_string(color) + "; pass 0 or more, or iCC_g_UNDEFINED");
    }
    arguments = {.color = color, .key = key, .detail = static_cast<std::int64_t>(by)};
  });
  creation.throw_if_failed();
  check_same_lines(creation, *parent.communicator);
  if (color == iCC_g_UNDEFINED) {
    *result = iCC_g_COMM_NULL;
    return;
  }
  GroupRef local =
      make_group(parent.communicator->world(), creation.with_color(*parent.local, color));
  *result = make_part(parent, creation, std::move(local), color).release();
}

void split_into_lines(iCC_g_Comm handle, bool column, iCC_g_Comm* result) {
  const World& world = running_world();
  const Topology& mesh = world.topology();
  split(intra_comm_of(handle), column ? mesh.column_of(world.rank()) : mesh.row_of(world.rank()), 0,
        result, column ? SplitBy::column : SplitBy::row);
}

// Makes both at once, so that it does not matter which of them each rank asked for.
void keep_both_lines(Comm& comm) {
  const auto make = [&](bool column) {
    iCC_g_Comm line = iCC_g_COMM_NULL;
    split_into_lines(&comm, column, &line);
    return CommPtr(static_cast<Comm*>(line));
  };
  comm.lines = {make(false), make(true)};
}

// Tells groups apart by their members and order. Never negative.
std::int64_t fingerprint(const Group& group) {
  std::uint64_t hash = 0;
  for (const int rank : group.members.ranks) hash = scramble(hash, rank);
  return static_cast<std::int64_t>(hash >> 1);
}

// A member of a new group passes its fingerprint as the color and its size as the detail.
// Returns how many groups there are.
std::size_t check_groups_are_complete(const CommCreation& creation, const Group& members) {
  std::map<std::int64_t, std::int64_t> missing;
  for (const int rank : members.members.ranks) {
    const CreationArguments& arguments = creation.arguments_of(rank);
    if (arguments.color == iCC_g_UNDEFINED) continue;
    --missing.try_emplace(arguments.color, arguments.detail).first->second;
  }
  if (std::ranges::any_of(missing, [](const auto& entry) { return entry.second != 0; })) {
    fail(Code::mismatch, "the members of a group passed different groups; pass the same on each");
  }
  return missing.size();
}

// The color of the one group that a side of an inter-communicator chose, if it is not empty.
std::int64_t color_of_side(const CommCreation& creation, const Group& side) {
  if (check_groups_are_complete(creation, side) > 1) {
    fail(Code::mismatch, "one side passed several groups; pass the same on each of its members");
  }
  for (const int rank : side.members.ranks) {
    if (creation.arguments_of(rank).color != iCC_g_UNDEFINED)
      return creation.arguments_of(rank).color;
  }
  return 0;
}

void create(const Comm& parent, iCC_g_Group handle, iCC_g_Comm* result) {
  CommCreation creation(*parent.communicator, [&](CreationArguments& arguments) {
    const Group& group = group_of(handle);
    required(result, "the result");
    if (std::ranges::count(positions_in(parent.local->members, group.members.ranks), kNotAMember) !=
        0) {
      fail(Code::membership, "the group has members outside the communicator; pass a subset");
    }
    arguments = {.color = group.mypos == iCC_g_UNDEFINED ? iCC_g_UNDEFINED : fingerprint(group),
                 .key = group.mypos,
                 .detail = group.nlist};
  });
  creation.throw_if_failed();
  std::int64_t remote_color = 0;
  if (parent.remote == nullptr) {
    check_groups_are_complete(creation, *parent.local);
  } else {
    color_of_side(creation, *parent.local);
    remote_color = color_of_side(creation, *parent.remote);
  }
  Group& group = group_of(handle);
  *result = group.mypos == iCC_g_UNDEFINED
                ? iCC_g_COMM_NULL
                : make_part(parent, creation, share(group), remote_color).release();
}

void duplicate(Comm& parent, iCC_g_Comm* result) {
  CommCreation creation(*parent.communicator, [&](CreationArguments& arguments) {
    required(result, "the result");
    arguments.detail = parent.attributes.empty() ? 0 : 1;
  });
  creation.throw_if_failed();
  CommPtr copy = creation.make(share(*parent.local),
                               parent.remote != nullptr ? share(*parent.remote) : nullptr);
  copy->grid = parent.grid;
  const auto has_attributes = [&](int rank) { return creation.arguments_of(rank).detail != 0; };
  if (std::ranges::any_of(parent.communicator->members().ranks, has_attributes)) {
    // A copy callback that fails on one rank fails the call on all.
    CommCreation(*parent.communicator, [&](CreationArguments&) {
      parent.attributes.copy(parent, copy->attributes, *copy);
    }).throw_if_failed();
  }
  *result = copy.release();
}

void adopt(MPI_Comm host_comm, iCC_g_Comm* result) {
  World& world = running_world();
  if (host_comm == MPI_COMM_NULL) {
    fail(Code::comm_null, "the communicator is MPI_COMM_NULL; pass one that this rank belongs to");
  }
  int is_inter = 0;
  if (PMPI_Comm_test_inter(host_comm, &is_inter) != MPI_SUCCESS) {
    fail(Code::argument, "MPI does not know the communicator; pass one that has not been freed");
  }
  if (is_inter != 0) {
    fail(Code::intercommunicator,
         "the communicator is an inter-communicator; join its groups with MPI_Intercomm_merge");
  }
  std::unique_ptr<Communicator> communicator = Communicator::adopt(world, host_comm);
  if (communicator == nullptr) {
    fail(Code::membership, "the communicator reaches outside MPI_COMM_WORLD; pass one within it");
  }
  CommCreation(*communicator, [&](CreationArguments&) {
    required(result, "the result");
  }).throw_if_failed();
  GroupRef group = make_group(world, communicator->members().ranks);
  CommPtr made = make_comm(std::move(communicator), std::move(group), nullptr);
  made->grid = grid_of_host(host_comm);
  *result = made.release();
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Comm_size(iCC_g_Comm comm, long* size) {
  return guarded(__func__, [&] { required(size, "size") = comm_of(comm).local->nlist; });
}

long iCC_g_Comm_rank(iCC_g_Comm comm, long* rank) {
  return guarded(__func__, [&] { required(rank, "rank") = comm_of(comm).local->mypos; });
}

long iCC_g_Comm_group(iCC_g_Comm comm, iCC_g_Group* group) {
  return guarded(__func__, [&] { give_group(*comm_of(comm).local, group); });
}

long iCC_g_Comm_test_inter(iCC_g_Comm comm, long* flag) {
  return guarded(__func__, [&] { required(flag, "flag") = comm_of(comm).inter_flag; });
}

long iCC_g_Comm_remote_size(iCC_g_Comm comm, long* size) {
  return guarded(__func__, [&] { required(size, "size") = inter_comm_of(comm).remote->nlist; });
}

long iCC_g_Comm_remote_group(iCC_g_Comm comm, iCC_g_Group* group) {
  return guarded(__func__, [&] { give_group(*inter_comm_of(comm).remote, group); });
}

long iCC_g_Comm_compare(iCC_g_Comm first, iCC_g_Comm second, long* result) {
  return guarded(
      __func__, [&] { required(result, "the result") = compare(comm_of(first), comm_of(second)); });
}

long iCC_g_Comm_algorithm(iCC_g_Comm comm, const char** name) {
  return guarded(__func__, [&] {
    required(name, "name") = intra_comm_of(comm).communicator->last_algorithm().data();
  });
}

long iCC_g_Comm_dup(iCC_g_Comm comm, iCC_g_Comm* result) {
  return guarded(__func__, [&] { duplicate(comm_of(comm), result); });
}

long iCC_g_Comm_create(iCC_g_Comm comm, iCC_g_Group group, iCC_g_Comm* result) {
  return guarded(__func__, [&] { create(comm_of(comm), group, result); });
}

long iCC_g_Comm_split(iCC_g_Comm comm, long color, long key, iCC_g_Comm* result) {
  return guarded(__func__, [&] { split(comm_of(comm), color, key, result); });
}

long iCC_g_Comm_row(iCC_g_Comm comm, iCC_g_Comm* result) {
  return guarded(__func__, [&] { split_into_lines(comm, false, result); });
}

long iCC_g_Comm_col(iCC_g_Comm comm, iCC_g_Comm* result) {
  return guarded(__func__, [&] { split_into_lines(comm, true, result); });
}

long iCC_detail_line(iCC_g_Comm comm, bool column, iCC_g_Comm* line) {
  return guarded(column ? "iCC_g_Comm_col" : "iCC_g_Comm_row", [&] {
    Comm& parent = intra_comm_of(comm);
    *line = local_line(parent, column);
    if (*line != iCC_g_COMM_NULL) return;
    keep_both_lines(parent);
    *line = parent.lines[column ? 1 : 0].get();
  });
}

long iCC_g_Comm_from_mpi(MPI_Comm host_comm, iCC_g_Comm* result) {
  return guarded(__func__, [&] { adopt(host_comm, result); });
}

long iCC_g_Comm_free(iCC_g_Comm* comm) {
  return guarded(__func__, [&] {
    if (required(comm, "the handle's address") == nullptr) refuse_comm(nullptr);
    Comm& doomed = static_cast<Comm&>(**comm);
    if (is_predefined(doomed)) {
      fail(Code::argument, "the communicator is predefined; free only those that you made");
    }
    doomed.attributes.clear(doomed);
    DestroyComm{}(&doomed);
    *comm = iCC_g_COMM_NULL;
  });
}
