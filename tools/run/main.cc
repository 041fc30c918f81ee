// icc-run: runs an unmodified MPI program with iCC as its collective backend. It is no shell script
// because a shell drops and changes variables, such as the functions that module systems export.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "tools/run/flags.h"

namespace icc::run {
namespace {

void prepend(const char* variable, std::string value) {
  const char* const rest = std::getenv(variable);
  if (rest != nullptr && *rest != '\0') value.append(":").append(rest);
  setenv(variable, value.c_str(), 1);
}

// iCC goes first, since a profiling library before it would hand collectives straight to the host.
void preload() {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto library = prefix / "lib/libicc_mpi.so";
  if (access(library.c_str(), R_OK) != 0) {
    throw Refusal(1, "cannot read " + library.string() +
                         "; keep bin/ and lib/ together, and link to icc-run rather than copy it");
  }
  if (prefix.string().find_first_of(":;") != std::string::npos) {
    throw Refusal(
        1, "the loader cannot use a path with ':' or ';'; move iCC out of " + prefix.string());
  }
  // The loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH.
  const bool has_space = prefix.string().find(' ') != std::string::npos;
  if (has_space) prepend("LD_LIBRARY_PATH", library.parent_path());
  prepend("LD_PRELOAD", has_space ? library.filename() : library);
}

// The statuses of failure are a shell's.
[[noreturn]] void become(char** command) {
  execvp(command[0], command);
  const int error = errno;
  const std::filesystem::path program = command[0];
  if (error != ENOENT)
    throw Refusal(126, "cannot run '" + program.string() + "': " + std::strerror(error));
  const std::string cause = "cannot find the program '" + program.string() + "'";
  if (!program.has_parent_path())
    throw Refusal(127, cause + "; give its path, as in ./" + program.string());
  throw Refusal(
      127, std::filesystem::exists(program)
               ? "cannot find the interpreter of '" + program.string() + "'; check its first line"
               : cause + "; check its path");
}

}  // namespace
}  // namespace icc::run

int main(int /*argc*/, char** argv) try {
  char** const command = icc::run::apply_flags(argv + 1);
  if (command == nullptr) return EXIT_SUCCESS;
  icc::run::preload();
  icc::run::become(command);
} catch (const std::exception& error) {
  std::fprintf(stderr, "icc-run: %s\n", error.what());
  const auto* const refusal = dynamic_cast<const icc::run::Refusal*>(&error);
  return refusal != nullptr ? refusal->status : EXIT_FAILURE;
}
