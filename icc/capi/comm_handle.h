// What an iCC_g_Comm points to.
#pragma once

#include <array>
#include <memory>

#include "iCC_group.h"
#include "icc/capi/attributes.h"
#include "icc/capi/group_handle.h"
#include "icc/groups/cartesian.h"
#include "icc/runtime/communicator.h"
#include "icc/runtime/world.h"

namespace icc::core {

struct Comm;

struct DestroyComm {
  void operator()(Comm* comm) const;
};
using CommPtr = std::unique_ptr<Comm, DestroyComm>;

struct Comm : comm_struct {
  constexpr Comm() : comm_struct{} {}

  // That of an inter-communicator spans both groups. Null while the library is not running.
  Communicator* communicator = nullptr;
  std::shared_ptr<Communicator> owned_communicator;  // The World owns that of iCC_g_COMM_WORLD.
  GroupRef local;
  GroupRef remote;                        // Null in an intra-communicator.
  std::shared_ptr<const Cartesian> grid;  // Null unless it has been given a shape.
  Attributes attributes;
  std::array<CommPtr, 2> lines;  // Its row and its column, once the C++ interface has asked.
};

CommPtr make_comm(std::shared_ptr<Communicator> communicator, GroupRef local, GroupRef remote);

// Local. This rank's row or column, which `comm` owns. Null if the host has too few tags for that.
Comm* local_line(Comm& comm, bool column);

bool is_predefined(const Comm& comm);
void open_predefined_communicators(World& world);

// Detaches every communicator from the World. The program may still free its handles.
void close_communicators();

// Throws whatever keeps `handle` from being a working intra-communicator.
[[noreturn, gnu::cold]] void refuse_comm(iCC_g_Comm handle);

inline Comm& comm_of(iCC_g_Comm handle) {
  auto* comm = static_cast<Comm*>(handle);
  if (comm == nullptr || comm->communicator == nullptr) refuse_comm(handle);
  return *comm;
}

inline Comm& intra_comm_of(iCC_g_Comm handle) {
  Comm& comm = comm_of(handle);
  if (comm.remote != nullptr) refuse_comm(handle);
  return comm;
}

Comm& inter_comm_of(iCC_g_Comm handle);

}  // namespace icc::core
