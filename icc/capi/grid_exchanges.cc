// The C interface's shifts and halo exchanges. Each is a list of messages to and from neighbours.
#include <optional>
#include <string>

#include "iCC_group.h"
#include "icc/base/sizes.h"
#include "icc/capi/datatypes.h"
#include "icc/capi/grids.h"
#include "icc/capi/message_forms.h"
#include "icc/cpp/bridge.h"
#include "icc/groups/halo.h"

namespace icc::core {
namespace {

constexpr int kMostAxesWithCorners = 8;

auto shifting(const void* send, void* recv, long count, iCC_g_Datatype type, long axis,
              long distance) {
  return [=](const Comm& comm, MessageList& list) {
    const ShiftPeers peers = shift_peers(comm, axis, distance);
    const void* const sent = send == iCC_g_IN_PLACE ? recv : send;
    list.add_pair(message_of(false, recv, count, type, peers.source, kShiftTag),
                  message_of(true, sent, count, type, peers.destination, kShiftTag));
  };
}

Halo checked_halo(int dimensions, const long* extents, const long* widths, bool has_corners) {
  if (dimensions > 0) {
    required(extents, "extents");
    required(widths, "widths");
  }
  int axes_with_ghosts = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    bytes_of(extents[axis], 1);
    if (widths[axis] < 0 || widths[axis] > extents[axis]) {
      fail(Code::argument, "the halo is " + std::to_string(widths[axis]) +
                               " cells wide along axis " + std::to_string(axis) +
                               "; pass from 0 to the extent, " + std::to_string(extents[axis]) +
                               ", as only the nearest neighbour fills it");
    }
    axes_with_ghosts += widths[axis] > 0 ? 1 : 0;
  }
  if (has_corners && axes_with_ghosts > kMostAxesWithCorners) {
    fail(Code::limit, "the halo has corners and ghost cells along " +
                          std::to_string(axes_with_ghosts) + " axes; use at most " +
                          std::to_string(kMostAxesWithCorners) + ", or leave out the corners");
  }
  const auto count = static_cast<std::size_t>(dimensions);
  return {{extents, count}, {widths, count}, has_corners};
}

std::int64_t elements_in(const Halo& halo, int dimensions, std::int64_t element_size) {
  std::int64_t bytes = element_size;
  for (int axis = dimensions - 1; axis >= 0; --axis) bytes = bytes_of(halo.length(axis), bytes);
  return bytes / element_size;
}

// Adds the message to or from the neighbour in one direction, if there is one. Its tag is the
// direction in which it travels, since one rank may be the neighbour in several.
void add_face(const Comm& comm, const Halo& halo, int direction, bool is_send,
              std::int64_t element_size, MessageList& list) {
  const Cartesian& grid = *comm.grid;
  std::optional<int> neighbour = comm.communicator->rank();
  bool leads_away = false;
  TypeMap face = run_of(element_size);
  std::int64_t offset = 0;
  std::int64_t stride = element_size;
  for (int axis = grid.dimensions() - 1; axis >= 0; --axis) {
    const int step = halo.step(direction, axis);
    neighbour = grid.moved(neighbour, axis, step);
    if (!neighbour) return;
    leads_away |= step != 0;
    const Halo::Cells cells = is_send ? halo.sent(axis, step) : halo.ghosts(axis, step);
    face = repeated(face, cells.count, stride, list.part_lists());
    offset += cells.first * stride;
    stride *= halo.length(axis);
  }
  if (!leads_away || !neighbour) return;
  const int tag = kFirstHaloTag - (is_send ? direction : halo.opposite(direction));
  list.add({is_send, *neighbour, tag, list.subarray(offset, face), face.size()});
}

void add_faces(const Comm& comm, const Halo& halo, void* array, iCC_g_Datatype type,
               MessageList& list) {
  const int dimensions = comm.grid->dimensions();
  const std::int64_t elements = elements_in(halo, dimensions, size_of(type));
  check_buffer(array, elements);
  const int directions = halo.directions();
  list.use_array(array, elements, 2 * directions, dimensions);
  for (const bool is_send : {false, true}) {
    for (int direction = 0; direction < directions; ++direction)
      add_face(comm, halo, direction, is_send, size_of(type), list);
  }
}

auto filling_ghosts(void* array, const long* extents, const long* widths, long corners,
                    iCC_g_Datatype type) {
  return [=](const Comm& comm, MessageList& list) {
    const Halo halo = checked_halo(grid_of(comm).dimensions(), extents, widths, corners != FALSE);
    add_faces(comm, halo, array, type, list);
  };
}

// The C++ interface also knows the lengths of its arguments.
auto filling_ghosts(const detail::HaloCall& call) {
  return [&call](const Comm& comm, MessageList& list) {
    const int dimensions = grid_of(comm).dimensions();
    if (call.extents.size != dimensions || call.widths.size != dimensions) {
      fail(Code::argument, "the halo has " + std::to_string(call.extents.size) + " extents and " +
                               std::to_string(call.widths.size) +
                               " widths; pass one of each for the grid's " +
                               std::to_string(dimensions) + " axes");
    }
    const Halo halo = checked_halo(dimensions, call.extents.data, call.widths.data, call.corners);
    if (const std::int64_t elements = elements_in(halo, dimensions, size_of(call.type));
        elements != call.array.size) {
      fail(Code::unequal_counts, "the array has " + std::to_string(call.array.size) +
                                     " elements; pass one of " + std::to_string(elements) +
                                     ", which includes the ghost cells");
    }
    add_faces(comm, halo, const_cast<void*>(call.array.data), call.type, list);
  };
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Shift(const void* send, void* recv, long count, iCC_g_Datatype type, long axis,
                 long distance, iCC_g_Comm comm) {
  return run_messages(__func__, comm, shifting(send, recv, count, type, axis, distance));
}

long iCC_g_Ishift(const void* send, void* recv, long count, iCC_g_Datatype type, long axis,
                  long distance, iCC_g_Comm comm, iCC_g_Request* request) {
  return start_messages(__func__, comm, shifting(send, recv, count, type, axis, distance), request);
}

long iCC_g_Halo_exchange(void* array, const long* extents, const long* widths, long corners,
                         iCC_g_Datatype type, iCC_g_Comm comm) {
  return run_messages(__func__, comm, filling_ghosts(array, extents, widths, corners, type));
}

long iCC_g_Ihalo_exchange(void* array, const long* extents, const long* widths, long corners,
                          iCC_g_Datatype type, iCC_g_Comm comm, iCC_g_Request* request) {
  return start_messages(__func__, comm, filling_ghosts(array, extents, widths, corners, type),
                        request);
}

long iCC_g_Halo_exchange_init(void* array, const long* extents, const long* widths, long corners,
                              iCC_g_Datatype type, iCC_g_Comm comm, iCC_g_Request* request) {
  return prepare_messages(__func__, comm, filling_ghosts(array, extents, widths, corners, type),
                          request);
}

long iCC_detail_start_halo(const icc::detail::HaloCall* call, iCC_g_Comm comm,
                           iCC_g_Request* request) {
  return start_messages("iCC_g_Halo_exchange", comm, filling_ghosts(*call), request);
}

long iCC_detail_prepare_halo(const icc::detail::HaloCall* call, iCC_g_Comm comm,
                             iCC_g_Request* request) {
  return prepare_messages("iCC_g_Halo_exchange_init", comm, filling_ghosts(*call), request);
}
