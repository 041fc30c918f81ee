// Looks at the MPI that is really in this process, without passing it any handle.
#pragma once

namespace icc::core {

// Ends the process with a message if the program uses another MPI than the library was built for.
void stop_under_wrong_host();

bool host_has_gpu_buffers();

// The next definition of a function that this library defines too, such as a profiler's.
void* next_definition(const char* name);

}  // namespace icc::core
