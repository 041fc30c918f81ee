// How the members of a new communicator learn on which tags each of them will receive.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "icc/groups/group.h"
#include "icc/runtime/tags.h"

namespace icc::core {

class Communicator;
class World;

struct ContextIds {
  ContextId own;
  std::vector<int> ids;              // Each rank's. ContextId::kNone if it has run out.
  std::vector<std::int64_t> extras;  // Each rank's, one after another.
};

// Collective over `parent`. `extras` travel along.
ContextIds exchange_context_ids(Communicator& parent, std::span<const std::int64_t> extras);

// The same among the members of one of the program's communicators, at a point where all of them
// make a blocking collective call on it.
ContextIds exchange_context_ids(World& world, const MemberList& members, MPI_Comm comm);

}  // namespace icc::core
