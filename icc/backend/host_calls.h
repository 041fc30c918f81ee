// Why a call went to the host, and how many did.
#pragma once

#include <mpi.h>

#include <cstdint>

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
};

void note_host_call(Collective collective, Reason reason, MPI_Comm comm, bool log);
void print_why_off(Reason reason);
void print_host_calls();

}  // namespace icc::core
