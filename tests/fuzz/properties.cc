#include "tests/fuzz/properties.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "this does not hold: %s\n", property);
  std::abort();
}

bool within(double value, double least, double most) { return value >= least && value <= most; }

bool is_algorithm(std::string_view name) {
  return name == "auto" || name == "short" || name == "long" ||
         std::ranges::count(catalogue(), name, &Algorithm::name) != 0;
}

void check_machine(const Machine& machine) {
  require(within(machine.hop_delay, 0, 1e3), "the hop delay is from 0 to 1000 s");
  require(within(machine.socket_delay, 0, 1e3), "the socket delay is from 0 to 1000 s");
  require(machine.message_rate >= 1, "the message rate is at least 1");
  for (const double latency : {machine.latency, machine.node_latency}) {
    require(within(latency, 1e-15, 1e3), "a latency is from 1e-15 to 1000 s");
  }
  for (const double rate :
       {machine.bandwidth, machine.node_bandwidth, machine.socket_bandwidth, machine.reduce_rate}) {
    require(within(rate, 1, 1e18), "a rate is from 1 to 1e18 B/s");
  }
}

}  // namespace

void check_rules(const std::vector<Rule>& rules) {
  for (const Rule& rule : rules) {
    require(0 <= rule.from && rule.from <= rule.to, "a range of sizes is in order");
    require(is_algorithm(rule.algorithm), "a rule names an algorithm");
    require(rule.radix == 0 || within(rule.radix, 2, 64), "a radix is from 2 to 64");
    require(rule.segment == 0 || (rule.segment >= 64 && rule.segment <= 64 << 20),
            "a segment is 64 B to 64 MiB");
    require(
        !rule.collective || static_cast<std::size_t>(*rule.collective) < kCollectiveNames.size(),
        "a rule's collective exists");
  }
}

void check_settings(const Settings& settings) {
  check_rules(settings.rules);
  check_machine(settings.machine);
  require(settings.threshold >= 0 && settings.single_copy_bytes >= 0, "no size is negative");
  require(settings.chunk_bytes >= 1 && settings.chunk_bytes <= 1 << 30, "a chunk is 1 B to 1 GiB");
  require(settings.tag_limit >= 32767, "the tag limit is at least 32767");
  require(std::isfinite(settings.timeout_seconds) && settings.timeout_seconds >= 0,
          "the time limit is finite and not negative");
  const TopologySetting& topology = settings.topology;
  require(topology.least_ranks() >= 1 && topology.sides.size() <= kMostSides, "a mesh has ranks");
  require(parse_topology(topology.text()) == topology, "a topology's text means the same");
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    parse_and_check({reinterpret_cast<const char*>(data), size});
  } catch (const Failure& failure) {
    require(failure.code() == Code::setting, "a refusal has the code of a bad setting");
    require(*failure.what() != '\0', "a refusal has a message");
  }
  return 0;
}

}  // namespace icc::core
