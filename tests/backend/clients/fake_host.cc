// Gives the host the habits of MPIs and machines that the tests lack, as the environment says.
#include <dlfcn.h>
#include <mpi.h>

#include <cstdlib>
#include <cstring>

#pragma GCC visibility push(default)
extern "C" {

// NOLINTNEXTLINE(readability-identifier-naming)
int MPIX_Query_cuda_support() { return std::getenv("CUDA") != nullptr ? 1 : 0; }

// Open MPI's components have their name at this offset.
struct {
  char before[84];
  char name[64];
} opal_accelerator_base_selected_component;

// With DEAF set, a probe makes no progress, as over PSM2.
int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  *found = 0;
  if (std::getenv("DEAF") != nullptr) return MPI_SUCCESS;
  return reinterpret_cast<decltype(&PMPI_Iprobe)>(dlsym(RTLD_NEXT, "PMPI_Iprobe"))(
      source, tag, comm, found, status);
}
}
#pragma GCC visibility pop

[[gnu::constructor]] static void select_accelerator() {
  if (const char* name = std::getenv("ACCELERATOR"))
    std::strcpy(opal_accelerator_base_selected_component.name, name);
}
