#include "tools/harness/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>
#include <stdexcept>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"
#include "icc/runtime/settings/topology_setting.h"
#include "tools/harness/sizes.h"
#include "tools/harness/version.h"

namespace icc::bench {
namespace {

constexpr std::int64_t kLargestSize = 8 * kGiB;  // The host counts elements in an int.

// The flags that need interpreting, as typed.
struct Flags {
  std::string ranks;
  std::string mesh;
  std::vector<std::string> sizes;
};

std::optional<int> positive_number(std::string_view text) {
  int number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || rest != end || number < 1) return std::nullopt;
  return number;
}

core::TopologySetting topology_of(const std::string& text) {
  try {
    return core::parse_topology(core::lower_case(core::trimmed(text)));
  } catch (const core::Failure& failure) {
    throw std::invalid_argument("'" + text + "' is not a value of ICC_TOPOLOGY: " + failure.what());
  }
}

void choose_ranks(const Flags& flags, Options& options) {
  if (!flags.ranks.empty()) {
    options.ranks = positive_number(flags.ranks);
    if (!options.ranks) {
      throw std::invalid_argument("--ranks takes a whole number from 1 up, not '" + flags.ranks +
                                  "'");
    }
  }
  if (!flags.mesh.empty()) options.topology = "mesh:" + flags.mesh;
  if (options.topology.empty()) return;
  const core::TopologySetting topology = topology_of(options.topology);
  if (topology.sides.empty()) return;
  const int size = topology.least_ranks();
  // Only the job can tell whether the points are its nodes, or what a placement makes of them.
  const bool may_be_nodes = topology.has_links() && topology.ranks_per_node == 0;
  const int ranks = options.ranks.value_or(size);
  if (ranks != size && !(may_be_nodes && ranks > size) && std::getenv("ICC_PLACEMENT") == nullptr) {
    throw std::invalid_argument(options.topology + " has " + std::to_string(size) +
                                " ranks but --ranks is " + flags.ranks + "; leave --ranks out");
  }
  options.ranks = ranks;
}

void choose_cells(const Program& program, const Flags& flags, Options& options) {
  if (program.check_collective != nullptr) {
    std::ranges::for_each(options.collectives, program.check_collective);
  }
  for (const std::string& name : options.patterns) program.check_pattern(name);
  for (const std::string& text : flags.sizes) {
    const std::int64_t bytes = parse_size(text);
    if (bytes == 0 || bytes % kElementBytes != 0 || bytes > kLargestSize) {
      throw std::invalid_argument("cannot measure size '" + text +
                                  "'; vectors hold doubles, so give a multiple of 8 from 8 to " +
                                  format_size(kLargestSize));
    }
    if (std::ranges::count(options.sizes, bytes) == 0) options.sizes.push_back(bytes);
  }
}

void require_distinct_files(const Options& options) {
  if (options.json_path.empty() || options.csv_path.empty()) return;
  if (std::filesystem::absolute(options.json_path).lexically_normal() ==
      std::filesystem::absolute(options.csv_path).lexically_normal()) {
    throw std::invalid_argument("--json and --csv name the same file; give each its own");
  }
}

template <typename Value>
CLI::Option* add(CLI::App& app, const char* flag, const char* placeholder, Value& value,
                 const char* help) {
  const auto not_empty = [](const std::string& text) -> std::string {
    return text.empty() ? "the value is empty" : "";
  };
  return app.add_option(flag, value, help)->option_text(placeholder)->check(not_empty);
}

void declare(const Program& program, CLI::App& app, Flags& flags, Options& options) {
  add(app, "--ranks", "N", flags.ranks,
      program.tunes ? "Ranks to launch (default: 2)"
                    : "Ranks to launch (default: 2, or the mesh's size)");
  add(app, "--mpiexec", "PROGRAM", options.mpiexec, "The launcher (default: the host MPI's)");
  if (program.tunes) {
    add(app, "--output", "FILE", options.tuning_path, "The file to write (default: icc.tuning)");
    app.add_flag("--quick", options.quick, "Take few samples, for rough figures");
    return;
  }
  auto* mesh = add(app, "--mesh", "RxC", flags.mesh, "Short for --topology mesh:RxC");
  add(app, "--topology", "VALUE", options.topology,
      "Sets ICC_TOPOLOGY: auto, flat, mesh:RxC or torus:RxC")
      ->excludes(mesh);
  add(app, "--algorithm", "VALUE", options.algorithm,
      "Sets ICC_ALGORITHM, such as long or allreduce:bucket");
  if (program.has_short_run) app.add_flag("--quick", options.quick, "Run only small cases");
  if (!program.chooses_cells) return;
  add(app, "--collectives", "A,B,...", options.collectives, "Names from the lists below, or all")
      ->delimiter(',');
  if (program.check_pattern != nullptr) {
    add(app, "--patterns", "A,B,...", options.patterns, "Patterns or their groups, or all")
        ->delimiter(',');
  }
  add(app, "--sizes", "A,B,...", flags.sizes,
      "Bytes of the whole vector (default: 64,1k,16k,256k,4MiB,64MiB)")
      ->delimiter(',');
  add(app, "--json", "FILE", options.json_path, "Also write the results as JSON");
  add(app, "--csv", "FILE", options.csv_path, "Also write the results as CSV");
  app.footer(program.collectives_help);
}

std::string flag_names(CLI::App& app) {
  std::string names;
  for (const CLI::Option* option : app.get_options()) names.append(" ").append(option->get_name());
  return names;
}

}  // namespace

CommandLine parse_command_line(const Program& program, int argc, char** argv) {
  CLI::App app(program.description, program.name);
  Flags flags;
  CommandLine line;
  declare(program, app, flags, line.options);
  app.set_version_flag("--version", version_of(program.name), kVersionHelp);
  try {
    app.parse(argc, argv);
    choose_ranks(flags, line.options);
    choose_cells(program, flags, line.options);
    require_distinct_files(line.options);
  } catch (const CLI::CallForHelp&) {
    line.early_exit = {0, app.help()};
  } catch (const CLI::CallForVersion& version) {
    line.early_exit = {0, version.what() + std::string("\n")};
  } catch (const CLI::ParseError& error) {
    line.early_exit = {kExitUsage, error.what() + ("\nThe flags are" + flag_names(app))};
  } catch (const std::invalid_argument& error) {
    line.early_exit = {kExitUsage, error.what()};
  }
  return line;
}

}  // namespace icc::bench
