// What the environment says of the launcher that started this process.
#pragma once

#include <optional>
#include <string>

namespace icc::mpi {

struct Launcher {
  bool started_first = true;
  bool started_several = false;
  bool is_srun = false;
};

// `ranks_asked_for` is the count that the caller itself gave to a launcher, if it started one.
std::optional<Launcher> find_launcher(const char* ranks_asked_for = nullptr);

// For when there is no world to ask.
inline bool launched_as_first() { return find_launcher().value_or(Launcher{}).started_first; }

const char* host_mpiexec();

// Another MPI's launcher starts each process as a world of its own. Gives the cause and the cure if
// that has happened.
std::optional<std::string> launch_mistake(const Launcher& launcher, int world_size);

}  // namespace icc::mpi
