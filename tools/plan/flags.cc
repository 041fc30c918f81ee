#include "tools/plan/flags.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "icc/runtime/settings/text.h"
#include "tools/harness/version.h"

namespace icc::plan {

std::optional<Flags> parse_flags(int argc, char** argv) {
  CLI::App app("Shows which algorithm iCC would run for a call, and why. It needs no MPI job.",
               "icc-plan");
  Flags flags;
  const auto add = [&](const char* flag, const char* placeholder, std::string& value,
                       const std::string& help) {
    app.add_option(flag, value, help)->option_text(placeholder)->check([](const std::string& text) {
      return std::string(text.empty() ? "the value is empty" : "");
    });
  };
  add("--topology", "SHAPE", flags.topology,
      "As ICC_TOPOLOGY, such as mesh:4x8, torus:4x4x8/16, flat:60 or nodes:16x8");
  add("--node-topology", "SHAPE", flags.node_topology,
      "As ICC_NODE_TOPOLOGY: sockets x cores, or sockets x caches x cores, such as 2x8x8");
  add("--ranks", "N", flags.ranks, "How many there are, if the topology does not say");
  add("--placement", "FILE", flags.placement, "Replaces ICC_PLACEMENT");
  add("--collective", "NAME", flags.collective, "Such as bcast or allgather (default: allreduce)");
  add("--size", "BYTES", flags.size, "Of the whole vector, such as 64 or 4k (default: 1MiB)");
  add("--sizes", "LIST", flags.sizes, "A sweep, such as 16,1k,64k, or 64-1MiB for each doubling");
  app.get_option("--sizes")->excludes("--size");
  add("--root", "RANK", flags.root, "Of a collective that has one (default: 0)");
  app.add_flag("--non-commutative", flags.non_commutative, "The reduction must keep rank order");
  add("--algorithm", "VALUE", flags.algorithm,
      "Replaces ICC_ALGORITHM, such as long or tree/radix=4");
  add("--svg", "FILE", flags.svg,
      "Draw the winner's steps, for up to " + std::to_string(kMostRanksInPicture) + " ranks");
  add("--json", "FILE", flags.json, "Write the listing as JSON too, or with - print that instead");
  app.add_flag("--timing", flags.timing, "Measure how long one rank takes to choose and plan");
  app.set_version_flag("--version", bench::version_of("icc-plan"), bench::kVersionHelp);
  app.footer(
      "The ICC_ variables apply as they do in a job. For example:\n"
      "  icc-plan --topology mesh:8x8 --collective bcast --size 1MiB --svg bcast.svg");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    std::cout << version.what() << '\n';
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    std::string message = error.what() + std::string("\nThe flags are");
    for (const CLI::Option* option : app.get_options()) message += " " + option->get_name();
    core::reject(message);
  }
  if (!flags.sizes.empty() && (!flags.svg.empty() || flags.timing))
    core::reject("--svg and --timing are for one length; use --size instead of --sizes");
  if (flags.json == "-" && flags.timing)
    core::reject("--timing is not part of the JSON; give --json a file");
  return flags;
}

}  // namespace icc::plan
