// A user's benchmark, with the include paths and the names that were released.
#include "benchmarks/alternate.h"
#include "benchmarks/launch.h"
#include "benchmarks/report/table.h"
#include "benchmarks/turn.h"

namespace icc::bench {
namespace {

void compare_barriers(const Options& options, const World& world) {
  if (!options.quick) throw Failure(kExitUsage, "give --quick");
  const Turn turn = [&](int calls) {
    return time_turn(
        world, calls, [](int /*index*/) {}, [&] { world.barrier(); });
  };
  const Result result = alternate(world, cell_named("barrier", 0), turn, turn);
  world.fail_if_any(result.calls > 0 ? "" : "nothing was timed", kExitFailure);
  if (world.leads()) print_ratio_row(result, 1);
}

}  // namespace
}  // namespace icc::bench

int main(int argc, char** argv) {
  return icc::bench::run_on_ranks({.name = "own_benchmark",
                                   .description = "Times a barrier beside itself.",
                                   .chooses_cells = false,
                                   .has_short_run = true},
                                  icc::bench::compare_barriers, argc, argv);
}
