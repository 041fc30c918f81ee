// Looks at the MPI that is really in this process, without passing it any handle.
#pragma once

#include <string>
#include <vector>

namespace icc::core {

// Ends the process with a message if the program uses another MPI than the library was built for.
void stop_under_wrong_host();

std::vector<std::string> loaded_objects();  // Their paths.

bool launched_as_first();  // By what the launcher says, for when there is no world to ask.

}  // namespace icc::core
