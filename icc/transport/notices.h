// How a rank tells the other members of a communicator that it has given up. A notice is an empty
// message that is probed for and left where it is, so every later wait sees it too.
#pragma once

#include <mpi.h>

#include <optional>

#include "icc/transport/route.h"

namespace icc::core {

enum class Notice : int {
  time_out = kTimeOutTag,  // The sender has reported one, so nobody else need.
  revoke = kRevokeTag,     // The sender will never again receive on the communicator.
};

void send_notice(Notice notice, const Route& route, int member) noexcept;
void notify_others(Notice notice, const Route& route) noexcept;

// The world rank of a sender, if there is one.
std::optional<int> find_notice(Notice notice, const Route& route,
                               int world_rank = MPI_ANY_SOURCE) noexcept;

void discard_notices(const Route& route) noexcept;

[[noreturn]] void throw_revoked(int world_rank);

}  // namespace icc::core
