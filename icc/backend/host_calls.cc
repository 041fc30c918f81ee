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
      "non-blocking, and timed only while it starts",
      "persistent, and timed only while it is set up or starts",
      "neighbourhood collective",
  });
  return kTexts[static_cast<int>(reason)];
}

void log_host_call(Collective collective, Reason reason, MPI_Comm comm) {
  if (reason == Reason::null_communicator || mpi::rank_in(comm) != 0) return;
  report(std::string(name_of(collective)).append(" goes to the host: ").append(text_of(reason)));
}

}  // namespace icc::core
