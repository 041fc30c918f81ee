// Transfers by the host's one-sided calls, for regions that span nodes. Of those, only the
// accumulating ones are atomic and ordered, so puts and gets use them too.
#pragma once

#include <mpi.h>

#include <string>

#include "icc/gmr/operand.h"

namespace icc::gmr {

std::string name_of(const HostType& type);

void access_through_host(const Access& access, int rank, MPI_Aint displacement, MPI_Win window);

}  // namespace icc::gmr
