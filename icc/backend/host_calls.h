// Why a call went to the host.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string_view>

#include "icc/schedule/shape.h"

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
  nonblocking,
  persistent,
  neighbourhood,
};

std::string_view text_of(Reason reason);
void log_host_call(Collective collective, Reason reason, MPI_Comm comm);

}  // namespace icc::core
