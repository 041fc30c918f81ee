#include "icc/mpi/host_check.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "icc/base/report.h"
#include "icc/mpi/host.h"
#include "icc/mpi/launcher.h"

namespace icc::mpi {
namespace {

constexpr const char* kInEveryMpi = "PMPI_Get_library_version";

// The library's own MPI is always among them, as it is linked with it.
std::set<std::string> loaded_mpis() {
  std::set<std::string> files;
  for (const std::string& name : loaded_objects()) {
    void* const object = dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (object == nullptr) continue;
    Dl_info origin{};
    if (void* const symbol = dlsym(object, kInEveryMpi);
        symbol != nullptr && dladdr(symbol, &origin) != 0) {
      files.insert(origin.dli_fname);
    }
    dlclose(object);
  }
  return files;
}

}  // namespace

std::vector<std::string> loaded_objects() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

bool is_host_hidden() {
  Dl_info own{};
  if (kSimulated || dladdr(kInEveryMpi, &own) == 0) return false;
  void* const library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return false;  // It is part of the program.
  const bool is_hidden = dlsym(library, kInEveryMpi) != dlsym(RTLD_DEFAULT, kInEveryMpi);
  dlclose(library);
  return is_hidden;
}

void stop_under_wrong_host(const char* library) {
  if (kSimulated) return;
  const std::set<std::string> mpis = loaded_mpis();
  if (mpis.size() < 2) return;
  if (launched_as_first()) {
    core::report(std::string(library) +
                 " was built for " ICC_HOST_NAME ", but the program uses another MPI (both " +
                 *mpis.begin() + " and " + *mpis.rbegin() +
                 " are loaded); compile the program with " ICC_HOST_MPICC
                 ", or build iCC for the program's MPI, with --config=openmpi or "
                 "--repo_env=MPICC=/path/to/mpicc");
  } else {
    sleep(1);  // The first exit ends the job, and must not cut off the message.
  }
  _exit(EXIT_FAILURE);
}

}  // namespace icc::mpi
