#include "tools/plan/call.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "icc/base/failure.h"
#include "icc/collectives/lowering/planner.h"
#include "icc/runtime/settings/placement_file.h"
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

constexpr std::size_t kMostSizes = 256;

std::int64_t parse_size(std::string_view text) {
  const std::int64_t bytes = parse_bytes(text);
  if (bytes > kMostBytes) reject("use a size of at most " + bench::format_rounded_size(kMostBytes));
  return bytes;
}

std::vector<std::int64_t> parse_sizes(std::string_view text) {
  std::vector<std::int64_t> sizes;
  for (const std::string_view item : split(text, ",")) {
    const std::vector<std::string_view> ends = split(item, "-");
    const std::int64_t last = parse_size(ends.back());
    std::int64_t size = parse_size(ends.front());
    if (ends.size() > 2 || size > last) reject("write a range from less to more, such as 64-1MiB");
    for (; size < last; size = std::max<std::int64_t>(1, 2 * size)) sizes.push_back(size);
    sizes.push_back(last);
  }
  if (sizes.size() > kMostSizes) reject("use at most " + std::to_string(kMostSizes) + " lengths");
  return sizes;
}

std::vector<int> all_ranks(const Topology& topology) {
  std::vector<int> ranks(topology.ranks());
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

Settings settings_under(const Flags& flags) {
  if (flags.placement.empty()) return parse_settings(collect_settings());
  unsetenv(kPlacementFile.variable);
  Settings settings = parse_settings(collect_settings());
  settings.placement_source = "--placement " + flags.placement;
  settings.placement = read_flag("--placement", flags.placement, [&](std::string_view) {
    return read_file(flags.placement, kPlacementFile);
  });
  return settings;
}

}  // namespace

std::vector<Call> Call::all_of(const Flags& flags) {
  const Call any_length(flags, settings_under(flags));
  std::vector<Call> calls;
  for (const std::int64_t bytes : flags.sizes.empty()
                                      ? std::vector{read_flag("--size", flags.size, parse_size)}
                                      : read_flag("--sizes", flags.sizes, parse_sizes)) {
    calls.emplace_back(any_length).set_size(bytes);
  }
  return calls;
}

Call::Call(const Flags& flags, const Settings& settings)
    : machine_(std::make_shared<DescribedMachine>(describe_machine(flags, settings))),
      grid_(std::make_shared<Grid>(topology(), all_ranks(topology()))),
      policy_(static_cast<const Policy&>(settings)),
      single_copy_bytes_(settings.single_copy_bytes) {
  shape_.collective = read_flag("--collective", flags.collective, parse_collective);
  if (!flags.algorithm.empty())
    policy_.rules = read_flag("--algorithm", flags.algorithm, parse_rules);
  if (!flags.root.empty()) {
    require(has_root, shape_.collective, "--root");
    shape_.root = read_flag("--root", flags.root, [&](std::string_view text) {
      return static_cast<int>(parse_integer(text, 0, ranks() - 1));
    });
  }
  if (flags.non_commutative) require(reduces, shape_.collective, "--non-commutative");
  shape_.commutative = !flags.non_commutative;
  if (reduces(shape_.collective)) shape_.element_size = sizeof(double);
}

void Call::set_size(std::int64_t bytes) {
  if (shape_.collective == barrier) return;
  const int parts = traits_of(shape_.collective).blocks == BlockSizes::none ? 1 : ranks();
  const std::int64_t grain = parts * shape_.element_size;
  asked_bytes_ = bytes;
  bytes_ = (bytes + grain - 1) / grain * grain;
  shape_.bytes = bytes_ / parts;
  if (!has_uneven_blocks(shape_.collective)) return;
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

Choice Call::choose() const { return core::choose(shape(), *grid_, policy_); }

Shape Call::shape_on(int rank) const {
  Shape own = shape();
  if (rank == own.root && own.collective == scatterv) own.input_blocks = blocks_;
  if (rank == own.root && own.collective == gatherv) own.output_blocks = blocks_;
  return own;
}

CallPlan Call::plan(const Candidate& chosen, int rank) const {
  return make_plan(chosen, shape_, *grid_, rank, policy_.chunk_bytes);
}

std::string Call::title(bool with_length) const {
  const Collective collective = shape_.collective;
  std::string text = shape_.commutative ? "" : "non-commutative ";
  text += name_of(collective);
  if (with_length && bytes_ != asked_bytes_) {
    text += " of " + std::to_string(bytes_) + " B (rounded up from " +
            std::to_string(asked_bytes_) + ")";
  } else if (with_length && collective != barrier) {
    text += " of " + bench::format_rounded_size(bytes_);
  }
  if (has_root(collective)) {
    const bool outwards = traits_of(collective).flow == Flow::from_root;
    text += (outwards ? " from rank " : " to rank ") + std::to_string(shape_.root);
  }
  text += " on " + machine_->setting.text() + " (" + counted(ranks(), "rank");
  if (machine_->node.is_given()) text += ", each node " + machine_->node.text();
  return text + ")";
}

}  // namespace icc::plan
