// What the environment says of the launcher that started this process.
#pragma once

#include <optional>

namespace icc::bench {

// Holds the rank count asked of mpiexec. Stops a launcher that sets none of the usual variables
// from being started again and again.
inline constexpr const char* kLaunchedRanks = "ICC_BENCH_LAUNCHED_RANKS";

struct Launcher {
  bool started_first = true;
  bool started_several = false;
  bool is_srun = false;
};

std::optional<Launcher> find_launcher();

}  // namespace icc::bench
