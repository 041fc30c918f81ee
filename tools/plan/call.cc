#include "tools/plan/call.h"

#include <algorithm>
#include <numeric>

#include "icc/base/failure.h"
#include "icc/collectives/lowering/planner.h"
#include "icc/runtime/settings/rules.h"
#include "icc/runtime/settings/settings.h"
#include "icc/runtime/settings/text.h"
#include "tools/harness/sizes.h"
#include "tools/plan/units.h"

namespace icc::plan {
namespace {

using namespace core;
using enum Collective;

constexpr std::int64_t kMostBytes = std::int64_t{1} << 40;

template <typename Parser>
auto read(const char* flag, const std::string& value, Parser parse) {
  try {
    return parse(lower_case(trimmed(value)));
  } catch (const Failure& failure) {
    reject(flag + (value.empty() ? " is missing" : " " + value) + ": " + failure.what());
  }
}

Topology parse_machine(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, ":");
  const std::vector<std::string_view> sides = split(fields.back(), "x");
  const std::string_view kind = fields.front();
  const std::string expectation =
      "use mesh:RxC, torus:RxC, flat:N or nodes:NxC, such as mesh:4x8, with 1 to " +
      std::to_string(kMostRanks) + " ranks in all";
  if (fields.size() != 2 || sides.size() != (kind == "flat" ? 1U : 2U)) reject(expectation);
  int rows = 1;
  int columns = 1;
  try {
    if (sides.size() == 2) rows = static_cast<int>(parse_integer(sides[0], 1, kMostRanks));
    columns = static_cast<int>(parse_integer(sides.back(), 1, kMostRanks / rows));
  } catch (const Failure&) {
    reject(expectation);
  }
  if (kind == "flat") return Topology::flat(columns);
  if (kind == "mesh") return {Network::mesh, rows, columns};
  if (kind == "torus") return {Network::torus, rows, columns};
  if (kind == "nodes") return {Network::nodes, rows, columns};
  reject(expectation);
}

std::int64_t parse_size(std::string_view text) {
  const std::int64_t bytes = parse_bytes(text);
  if (bytes > kMostBytes) reject("use a size of at most " + bench::format_rounded_size(kMostBytes));
  return bytes;
}

std::vector<int> all_ranks(const Topology& topology) {
  std::vector<int> ranks(static_cast<std::size_t>(topology.rows()) * topology.columns());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

void require(bool (*suits)(Collective), Collective collective, const std::string& flag) {
  if (suits(collective)) return;
  std::vector<std::string_view> suited;
  for (const std::string_view name : kCollectiveNames) {
    if (suits(parse_collective(name))) suited.push_back(name);
  }
  reject(flag + " means nothing to " + std::string(name_of(collective)) +
         "; leave it out, or use one of " + joined(suited));
}

}  // namespace

Call::Call(const Flags& flags)
    : topology_name_(lower_case(trimmed(flags.topology))),
      topology_(read("--topology", flags.topology, parse_machine)),
      grid_(topology_, all_ranks(topology_)),
      policy_(parse_settings(collect_settings())) {
  shape_.collective = read("--collective", flags.collective, parse_collective);
  if (!flags.algorithm.empty()) policy_.rules = read("--algorithm", flags.algorithm, parse_rules);
  if (!flags.root.empty()) {
    require(has_root, shape_.collective, "--root");
    shape_.root = read("--root", flags.root, [&](std::string_view text) {
      return static_cast<int>(parse_integer(text, 0, ranks() - 1));
    });
  }
  if (flags.non_commutative) require(reduces, shape_.collective, "--non-commutative");
  shape_.commutative = !flags.non_commutative;
  if (reduces(shape_.collective)) shape_.element_size = sizeof(double);
  set_size(read("--size", flags.size, parse_size));
}

void Call::set_size(std::int64_t bytes) {
  if (shape_.collective == barrier) return;
  const int parts = traits_of(shape_.collective).blocks == BlockSizes::none ? 1 : ranks();
  const std::int64_t grain = parts * shape_.element_size;
  asked_bytes_ = bytes;
  bytes_ = (bytes + grain - 1) / grain * grain;
  shape_.bytes = bytes_ / parts;
  for (int part = 0; part < parts; ++part) blocks_.push_back({part * shape_.bytes, shape_.bytes});
}

Shape Call::shape() const {
  Shape shape = shape_;
  const Collective collective = shape.collective;
  if (collective == reduce_scatter || collective == alltoallv) {
    shape.input_blocks = blocks_;
    shape.bytes = 0;
  }
  if (collective == allgatherv || collective == alltoallv) shape.output_blocks = blocks_;
  return shape;
}

Choice Call::choose() const { return core::choose(shape(), grid_, policy_); }

Shape Call::shape_on(int rank) const {
  Shape own = shape();
  if (rank == own.root && own.collective == scatterv) own.input_blocks = blocks_;
  if (rank == own.root && own.collective == gatherv) own.output_blocks = blocks_;
  return own;
}

CallPlan Call::plan(const Candidate& chosen, int rank) const {
  return make_plan(chosen, shape_, grid_, rank, policy_.chunk_bytes);
}

std::string Call::title() const {
  const Collective collective = shape_.collective;
  std::string text = shape_.commutative ? "" : "non-commutative ";
  text += name_of(collective);
  if (bytes_ != asked_bytes_) {
    text += " of " + std::to_string(bytes_) + " B (rounded up from " +
            std::to_string(asked_bytes_) + ")";
  } else if (collective != barrier) {
    text += " of " + bench::format_rounded_size(bytes_);
  }
  if (has_root(collective)) {
    const bool outwards = traits_of(collective).flow == Flow::from_root;
    text += (outwards ? " from rank " : " to rank ") + std::to_string(shape_.root);
  }
  return text + " on " + topology_name_ + " (" + counted(ranks(), "rank") + ")";
}

}  // namespace icc::plan
