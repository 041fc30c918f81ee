// Adjoinable MPI reports mistakes as all the optional libraries do.
#pragma once

#include "icc/mpi/guard.h"

namespace icc::ampi {
using namespace mpi;
}
