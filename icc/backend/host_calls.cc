#include "icc/backend/host_calls.h"

#include <array>
#include <atomic>
#include <string>

#include "icc/base/report.h"
#include "icc/runtime/statistics.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

constexpr auto kReasons = std::to_array<const char*>({
    "before the first collective that spans the world, as iCC did not see MPI_Init",
    "the program uses only sessions, and iCC needs MPI_Init",
    "disabled by ICC_DISABLE",
    "the host has GPU buffers enabled; if the program passes none, set ICC_GPU_BUFFERS=off",
    "null or invalid communicator",
    "inter-communicator",
    "processes of another world",
    "too many communicators for the host's tags",
    "MPI does not define the operator for the datatype",
});

std::array<std::array<std::atomic<std::int64_t>, kReasons.size()>, kCollectiveNames.size()> counts;

}  // namespace

void note_host_call(Collective collective, Reason reason, MPI_Comm comm, bool log) {
  const int index = static_cast<int>(reason);
  counts[static_cast<int>(collective)][index].fetch_add(1, std::memory_order_relaxed);
  if (log && reason != Reason::null_communicator && mpi::rank_in(comm) == 0) {
    report(std::string(name_of(collective)) + " goes to the host: " + kReasons[index]);
  }
}

void print_why_off(Reason reason) {
  report(std::string("every collective was left to the host: ") +
         kReasons[static_cast<int>(reason)]);
}

void print_host_calls() {
  for (std::size_t collective = 0; collective < counts.size(); ++collective) {
    for (std::size_t reason = 0; reason < kReasons.size(); ++reason) {
      if (const std::int64_t calls = counts[collective][reason]; calls > 0) {
        report(statistics_row(static_cast<Collective>(collective), calls) +
               "to the host: " + kReasons[reason]);
      }
    }
  }
}

}  // namespace icc::core
