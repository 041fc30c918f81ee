#include "icc/backend/host_check.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "icc/base/report.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

#if defined(OPEN_MPI)
constexpr const char* kBuiltFor = "Open MPI";
#elif defined(MPICH_VERSION)
constexpr const char* kBuiltFor = "MPICH " MPICH_VERSION;
#elif defined(MPI_ABI_VERSION)
constexpr const char* kBuiltFor = "MPI's standard ABI";
#else
constexpr const char* kBuiltFor = "another MPI";
#endif

// The library's own MPI is always among them, as it is linked with it.
std::set<std::string> loaded_mpis() {
  std::set<std::string> files;
  for (const std::string& name : loaded_objects()) {
    void* const object = dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (object == nullptr) continue;
    Dl_info origin{};
    if (void* const symbol = dlsym(object, "PMPI_Get_library_version");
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

bool launched_as_first() {
  for (const char* variable : {"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(variable)) return std::string_view(rank) == "0";
  }
  return true;
}

void stop_under_wrong_host() {
  if (kSimulated) return;
  const std::set<std::string> mpis = loaded_mpis();
  if (mpis.size() < 2) return;
  if (launched_as_first()) {
    report(std::string("libicc_mpi was built for ") + kBuiltFor +
           ", but the program uses another MPI (both " + *mpis.begin() + " and " + *mpis.rbegin() +
           " are loaded); build iCC for the program's, with --config=openmpi or "
           "--repo_env=MPICC=/path/to/mpicc");
  } else {
    sleep(1);  // The first exit ends the job, and must not cut off the message.
  }
  _exit(EXIT_FAILURE);
}

}  // namespace icc::core
