// Starting and stopping the library, and with it MPI if the program leaves that to us.
#pragma once

#include "icc/runtime/world.h"

namespace icc::core {

// Throws Code::no_initialization unless the library is running.
World& running_world();

}  // namespace icc::core
