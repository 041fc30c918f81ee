// Why a call went to the host.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string_view>

namespace icc::core {

// Every member of a communicator finds the same one.
enum class Reason : std::uint8_t {
  not_started,
  sessions,
  disabled,
  gpu,
  null_communicator,
  inter_communicator,
  other_world,
  out_of_tags,
  operator_and_type,
  turn,
  unseen_init,
  unseen_requests,
  unconnected,
  no_progress,
  no_progress_off_node,
  no_progress_for_operator,
  neighbourhood,
};

std::string_view text_of(Reason reason);
void log_host_call(std::string_view collective, Reason reason, MPI_Comm comm);

}  // namespace icc::core
