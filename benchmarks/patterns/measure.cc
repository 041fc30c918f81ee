#include "benchmarks/patterns/cells.h"
#include "tools/harness/alternate.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

#define ICC_DROP_IN_CALL(Name, name) MPI_##Name,
#define ICC_HOST_CALL(Name, name) PMPI_##Name,
constexpr EntryPoints kDropIn{ICC_PATTERN_CALLS(ICC_DROP_IN_CALL)};
constexpr EntryPoints kHost{ICC_PATTERN_CALLS(ICC_HOST_CALL)};

// One side's run through a pattern. Each side meets the same steps, and none twice.
class Series {
 public:
  Series(const MpiJob& job, Pattern& pattern, const EntryPoints& mpi, bool varies,
         const std::string& label)
      : job_(job),
        pattern_(pattern),
        mpi_(mpi),
        next_{0, varies},
        subject_("the result of " + label) {
    check_next_call();  // This also warms the side up.
  }

  // Times calls back to back, and then checks the one that follows them.
  Turn turn() {
    return [this](int calls) {
      job_.barrier();
      const double seconds = time_batch(calls, [&] {
        pattern_.call(mpi_, next_);
        ++next_.number;
      });
      const double slowest = MpiJob::largest(seconds);
      check_next_call();
      return slowest / calls;
    };
  }

 private:
  // The whole output is compared, so a write to a gap or past the end shows too.
  void check_next_call() {
    const Inputs inputs{static_cast<int>(next_.number % 30'000)};
    const int length = static_cast<int>(pattern_.output.size());
    for (int i = 0; i < length; ++i) {
      pattern_.input[i] = inputs.at(job_.rank(), i);
      pattern_.output[i] = -1 - job_.rank();
    }
    expected = pattern_.output;
    pattern_.expect(next_, inputs, expected);
    pattern_.call_for_check(mpi_, next_);
    ++next_.number;
    job_.require_equal(
        subject_, length, [&](int i) { return pattern_.output[i]; },
        [&](int i) { return expected[i]; });
  }

  const MpiJob& job_;
  Pattern& pattern_;
  const EntryPoints& mpi_;
  Step next_;
  std::string subject_;
  static inline std::vector<double> expected;  // Shared, as it is as long as a buffer.
};

}  // namespace

Result measure_pattern(const MpiJob& job, const PatternCell& cell) {
  // The harness starts MPI through the host, so the drop-in starts at its first call on the world.
  MPI_Barrier(MPI_COMM_WORLD);

  Result result = cell_named(std::string(cell.entry->name), cell.bytes);
  result.group = cell.group->name;
  const std::string name = result.collective + " of " + format_size(cell.bytes);
  const auto pattern =
      cell.entry->make({job.rank(), job.ranks(), static_cast<int>(cell.bytes / kElementBytes)});
  Series icc(job, *pattern, kDropIn, true, "iCC's " + name);
  Series host(job, *pattern, kHost, true, "the host's " + name);
  if (!cell.group->varies) return alternate(job, result, icc.turn(), host.turn());
  Series repeated(job, *pattern, kDropIn, false, "iCC's repeated " + name);
  return alternate(job, result, icc.turn(), host.turn(), repeated.turn());
}

}  // namespace icc::bench
