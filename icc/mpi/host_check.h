// Looks at the MPI that is really in this process, without passing it any handle.
#pragma once

#include <string>
#include <vector>

namespace icc::mpi {

// Ends the process with a message if it has loaded another MPI besides the host.
void stop_under_wrong_host(const char* library);

// Whether this library's own calls would go to another MPI than the one that it is linked with.
bool is_host_hidden();

std::vector<std::string> loaded_objects();  // Their paths.

}  // namespace icc::mpi
