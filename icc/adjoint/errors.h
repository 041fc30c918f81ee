// Adjoinable MPI reports mistakes as all the optional libraries do.
#pragma once

#include "icc/addon/errors.h"

namespace icc::ampi {
using namespace addon;
}
