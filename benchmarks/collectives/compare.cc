// icc-bench: times iCC's collectives beside the host MPI's.
#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "benchmarks/collectives/measure.h"
#include "benchmarks/patterns/cells.h"
#include "tools/harness/launch.h"
#include "tools/harness/report/formats.h"
#include "tools/harness/report/output_file.h"
#include "tools/harness/report/table.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

constexpr std::array<std::int64_t, 6> kDefaultSizes{64,         kKiB,     16 * kKiB,
                                                    256 * kKiB, 4 * kMiB, 64 * kMiB};

// One longer call of a spinning host can take seconds when ranks share cores.
constexpr std::int64_t kLargestOversubscribedDefault = 256 * kKiB;

struct Workload {
  struct Item {
    const Case* measured;
    std::int64_t bytes;
  };
  std::vector<Item> items;
  std::vector<std::string> notes;
  Columns columns;

  std::int64_t largest() const {
    return items.empty() ? 0 : std::ranges::max(items, {}, &Item::bytes).bytes;
  }
};

void check_collective(const std::string& name) {
  if (name != "all") find_case(name);
}

std::string collectives_help() {
  const auto names = [](Inclusion inclusion) {
    std::string text;
    for (const Case& each : all_cases()) {
      if (each.inclusion == inclusion) text.append(" ").append(each.name);
    }
    return text;
  };
  return "Collectives by default:\n " + names(Inclusion::by_default) + "\nOn request:\n " +
         names(Inclusion::on_request) + "\nBy name only, not in all:\n " +
         names(Inclusion::by_name) + "\n" + patterns_help();
}

std::vector<const Case*> chosen_cases(const Options& options) {
  std::vector<const Case*> cases;
  const auto add_those = [&](const auto& is_chosen) {
    for (const Case& each : all_cases()) {
      if (is_chosen(each) && std::ranges::count(cases, &each) == 0) cases.push_back(&each);
    }
  };
  for (const std::string& name : options.collectives) {
    add_those([&](const Case& each) {
      return name == "all" ? each.inclusion != Inclusion::by_name : each.name == name;
    });
  }
  if (cases.empty())
    add_those([](const Case& each) { return each.inclusion == Inclusion::by_default; });
  return cases;
}

Workload choose_workload(const Options& options, const MpiJob& job) {
  Workload workload;
  if (job.oversubscribed()) {
    workload.notes.emplace_back(
        "there are more ranks than cores, so times mostly show how each side waits.\n"
        "      Slow cells get fewer rounds.");
  }
  if (options.collectives.empty() && !options.patterns.empty()) return workload;
  std::vector<std::int64_t> sizes = options.sizes;
  if (sizes.empty()) {
    sizes.assign(kDefaultSizes.begin(), kDefaultSizes.end());
    if (job.oversubscribed()) {
      std::erase_if(sizes,
                    [](std::int64_t bytes) { return bytes > kLargestOversubscribedDefault; });
      workload.notes.back() +=
          " Sizes stop at " + format_size(sizes.back()) + "; --sizes goes further.";
    }
  }

  const std::int64_t smallest_even = job.ranks() * kElementBytes;
  bool skipped = false;
  for (const Case* measured : chosen_cases(options)) {
    if (!measured->against_host()) {
      workload.columns.baseline = "base";
      workload.notes.push_back("the base of " + std::string(measured->name) + " is " +
                               std::string(measured->other_baseline) + ".");
    }
    if (measured->partition == Partition::no_data) {
      workload.items.push_back({measured, 0});
      continue;
    }
    for (const std::int64_t bytes : sizes) {
      if (measured->partition == Partition::even && bytes < smallest_even) {
        skipped = true;
      } else {
        workload.items.push_back({measured, bytes});
      }
    }
  }
  const std::string rule = "equal blocks on " + std::to_string(job.ranks()) +
                           " ranks need a size of at least " + format_size(smallest_even);
  if (workload.items.empty()) throw JobFailure(kExitUsage, "nothing to measure: " + rule);
  if (skipped) workload.notes.push_back(rule + "; smaller cells are left out.");
  return workload;
}

template <typename Action>
void for_each_file(const Options& options, const MpiJob& job, int failure_status, Action action) {
  job.on_leader(failure_status, [&] {
    if (!options.json_path.empty()) action(options.json_path, to_json);
    if (!options.csv_path.empty()) action(options.csv_path, to_csv);
  });
}

void measure_repeated_calls(const MpiJob& job, const Workload& workload, std::size_t total,
                            Report& report) {
  if (job.leads()) print_heading(workload.notes, workload.columns);
  Buffers buffers(workload.largest());
  for (const auto& [measured, bytes] : workload.items) {
    report.results.push_back(measure(job, *measured, bytes, buffers));
    if (job.leads()) print_latest_row(report, total);
  }
}

void measure_patterns(const MpiJob& job, const std::vector<PatternCell>& cells, std::size_t total,
                      Report& report) {
  const PatternGroup* group = nullptr;
  for (const PatternCell& cell : cells) {
    if (std::exchange(group, cell.group) != cell.group && job.leads()) {
      print_pattern_heading(std::string(group->title), group->varies);
    }
    report.results.push_back(measure_pattern(job, cell));
    if (job.leads()) print_latest_row(report, total);
  }
}

void compare(const Options& options, const MpiJob& job) {
  const Workload workload = choose_workload(options, job);
  const std::vector<PatternCell> patterns = choose_pattern_cells(options, job);
  for_each_file(options, job, kExitUsage,
                [](const std::string& path, auto /*format*/) { require_writable(path); });
  job.require_memory(2 * workload.largest());

  Report report{job.describe(), {}};
  const std::size_t total = workload.items.size() + patterns.size();
  if (job.leads()) print_setup(report.setup);
  if (!workload.items.empty()) {
    measure_repeated_calls(job, workload, total, report);
  } else if (job.leads()) {
    print_notes(workload.notes);
  }
  measure_patterns(job, patterns, total, report);
  if (job.leads()) {
    if (!patterns.empty()) print_groups(report);
    print_summary(report);
    std::puts("Every result was checked and is correct.");
    std::fflush(stdout);
  }
  for_each_file(options, job, kExitFailure,
                [&](const std::string& path, auto format) { write_whole(path, format(report)); });
}

}  // namespace
}  // namespace icc::bench

int main(int argc, char** argv) {
  return icc::bench::run_on_ranks(
      {.name = "icc-bench",
       .description = "Times iCC's collectives beside the host MPI's, and checks their results.\n"
                      "Launches its own ranks, unless started by mpiexec or srun.",
       .chooses_cells = true,
       .check_collective = icc::bench::check_collective,
       .collectives_help = icc::bench::collectives_help(),
       .check_pattern = icc::bench::check_pattern_name},
      icc::bench::compare, argc, argv);
}
