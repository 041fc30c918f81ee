#include "icc/backend/host_calls.h"

#include <array>
#include <string>

#include "icc/base/report.h"
#include "icc/mpi/host.h"

namespace icc::core {

std::string_view text_of(Reason reason) {
  static constexpr auto kTexts = std::to_array<std::string_view>({
      "before the first collective that spans the world, as iCC did not see MPI_Init",
      "the program uses only sessions, and iCC needs MPI_Init",
      "disabled by ICC_DISABLE",
      "the host has GPU buffers enabled; if the program passes none, set ICC_GPU_BUFFERS=off",
      "null or invalid communicator",
      "inter-communicator",
      "processes of another world",
      "too many communicators for the host's tags",
      "MPI does not define the operator for the datatype",
      "its turn under ICC_COMPARE",
      "not blocking, and iCC did not see MPI_Init",
      "not blocking, and another library comes first for a function that takes requests",
      "non-blocking, and before the first blocking collective on a communicator whose creation iCC "
      "did not see",
      "not blocking, and nothing would advance it inside this host's calls",
      "not blocking, and without shared memory this host needs MPI_THREAD_MULTIPLE to advance it",
      "not blocking, and with this operator this host needs MPI_THREAD_MULTIPLE to advance it",
      "neighbourhood collective",
  });
  return kTexts[static_cast<int>(reason)];
}

void log_host_call(std::string_view collective, Reason reason, MPI_Comm comm) {
  if (reason == Reason::null_communicator || mpi::rank_in(comm) != 0) return;
  report(std::string(collective).append(" goes to the host: ").append(text_of(reason)));
}

}  // namespace icc::core
