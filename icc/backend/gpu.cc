#include "icc/backend/gpu.h"

#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

#include "icc/mpi/host_check.h"

namespace icc::core {
namespace {

// Before version 5, Open MPI answers what it was compiled with, and knows nothing of what UCX
// takes.
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
constexpr bool kHostKnows = false;
#else
constexpr bool kHostKnows = true;
#endif

// Of Cray MPICH, MVAPICH, Intel MPI, ParaStation MPI and the PSM libraries.
constexpr std::array kSwitches = {"MPICH_GPU_SUPPORT_ENABLED",
                                  "MV2_USE_CUDA",
                                  "MV2_USE_ROCM",
                                  "MVP_USE_CUDA",
                                  "MVP_USE_ROCM",
                                  "MVP_ENABLE_GPU",
                                  "I_MPI_OFFLOAD",
                                  "PSP_CUDA",
                                  "PSM2_CUDA",
                                  "PSM3_CUDA",
                                  "PSM3_ONEAPI_ZE"};

// On Linux proper, under WSL, and on Tegra.
constexpr std::array kNvidiaDevices = {"/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"};

bool is_on(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

bool exists(const char* path) { return access(path, F_OK) == 0; }

bool affirms(const char* query) {
  void* const function = dlsym(RTLD_DEFAULT, query);
  return function != nullptr && reinterpret_cast<int (*)()>(function)() != 0;
}

bool is_loaded(std::string_view library) {
  return std::ranges::any_of(mpi::loaded_objects(), [&](const std::string& path) {
    return path.find(library) != std::string::npos;
  });
}

// UCX loads the HSA runtime whether or not there is a device.
bool uses_rocm() {
  return is_loaded("/libamdhip64") || (is_loaded("/libhsa-runtime64") && exists("/dev/kfd"));
}

// Open MPI 5 and later pick one accelerator component, but have no query for some, such as `ze`.
bool has_open_mpi_accelerator() {
  struct Version {
    int major;
    int minor;
    int release;
  };
  struct Component {  // How every one begins.
    Version architecture;
    std::array<char, 16> project;
    Version project_version;
    std::array<char, 32> framework;
    Version framework_version;
    std::array<char, 64> name;
  };
  const auto* const selected = static_cast<const Component*>(
      dlsym(RTLD_DEFAULT, "opal_accelerator_base_selected_component"));
  return selected != nullptr && selected->name[0] != '\0' &&
         std::string_view(selected->name.data()) != "null";
}

}  // namespace

bool host_takes_gpu_buffers() {
  if (std::ranges::any_of(kSwitches, is_on) || has_open_mpi_accelerator()) return true;
  if (affirms("MPIX_Query_cuda_support") &&
      (kHostKnows || std::ranges::any_of(kNvidiaDevices, exists))) {
    return true;
  }
  return affirms("MPIX_Query_hip_support") || affirms("MPIX_Query_rocm_support") ||
         affirms("MPIX_Query_ze_support") || (!kHostKnows && uses_rocm());
}

}  // namespace icc::core
