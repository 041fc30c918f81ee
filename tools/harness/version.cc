#include "tools/harness/version.h"

namespace icc::bench {

std::string version_of(const std::string& program) {
  return program + " (iCC) " ICC_RELEASE "\nBuilt for " ICC_HOST_MPI;
}

}  // namespace icc::bench
