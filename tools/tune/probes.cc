#include "tools/tune/probes.h"

#include <mpi.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <string>

#include "icc/ops/builtin.h"
#include "icc/runtime/communicator.h"
#include "icc/runtime/world.h"
#include "tools/harness/sizes.h"

namespace icc::tune {
namespace {

using bench::kKiB;
using bench::kMiB;
using core::Collective;

constexpr std::int64_t kTinyMessage = 8;
constexpr std::int64_t kLongMessage = 4 * kMiB;
constexpr std::int64_t kReducedBytes = 256 * kKiB;
constexpr std::int64_t kShortestSingleCopy = 4 * kKiB;
constexpr std::int64_t kLowestThreshold = 256;
constexpr std::int64_t kHighestThreshold = 64 * kKiB;

core::Reduction sum_of_doubles() {
  return core::builtin_reduction(core::Element::float64, core::Operator::sum).value();
}

// iCC, started with settings of its own, and a communicator of a pair or of everyone.
class ConfiguredIcc {
 public:
  ConfiguredIcc(const std::map<std::string, std::string>& settings, std::optional<Pair> pair) {
    for (const auto& [name, value] : settings) setenv(name.c_str(), value.c_str(), 1);
    world_ = std::make_unique<core::World>();
    for (const auto& setting : settings) unsetenv(setting.first.c_str());

    const int rank = world_->rank();
    const bool member = !pair || rank == pair->first || rank == pair->second;
    MPI_Comm members = MPI_COMM_NULL;
    PMPI_Comm_split(MPI_COMM_WORLD, member ? 0 : MPI_UNDEFINED, rank, &members);
    if (!member) return;
    communicator_ = core::Communicator::adopt(*world_, members);
    PMPI_Comm_free(&members);
  }

  // Makes the calls one after another.
  Operation operation(const std::vector<core::Call>& calls) const {
    if (!communicator_) return {};
    return [this, calls] {
      for (const core::Call& each : calls) {
        communicator_->run(each.shape.collective, [&](core::Call& call) { call = each; });
      }
    };
  }

 private:
  std::unique_ptr<core::World> world_;
  std::unique_ptr<core::Communicator> communicator_;
};

// Between two ranks, the short broadcast is one message.
std::vector<core::Call> round_trip(double* buffer, std::int64_t bytes) {
  return {
      {.shape = {.collective = Collective::bcast, .root = 0, .bytes = bytes}, .output = buffer},
      {.shape = {.collective = Collective::bcast, .root = 1, .bytes = bytes}, .output = buffer}};
}

Comparison compare(const Stopwatch& stopwatch, std::int64_t bytes, const ConfiguredIcc& baseline,
                   const ConfiguredIcc& alternative, const std::vector<core::Call>& calls) {
  const auto seconds = stopwatch.time({baseline.operation(calls), alternative.operation(calls)});
  return {bytes, seconds[0], seconds[1]};
}

}  // namespace

RankLocations locate_ranks() {
  const core::World world;
  const core::Topology& nodes = world.topology();
  RankLocations found;
  found.nodes = nodes.nodes();
  found.shared_memory = world.settings().wants_shared_memory();
  std::map<int, int> first_on_node;
  for (int rank = 0; rank < world.size(); ++rank) {
    const int first = first_on_node.emplace(nodes.node_of(rank), rank).first->second;
    if (!found.local_pair && first != rank) found.local_pair = {first, rank};
    if (!found.remote_pair && first != 0) found.remote_pair = {0, rank};
  }
  return found;
}

// An all-to-all of a pair needs room for two messages.
Probes::Probes(const bench::MpiJob& job, bool quick)
    : job_(job),
      stopwatch_(job, quick),
      input_(2 * kLongMessage / sizeof(double), 1),
      output_(input_) {}

Link Probes::link(Pair pair) {
  const ConfiguredIcc icc({{"ICC_ALGORITHM", "short"}}, pair);
  const auto seconds = stopwatch_.time({icc.operation(round_trip(output_.data(), kTinyMessage)),
                                        icc.operation(round_trip(output_.data(), kLongMessage))});
  return {seconds[0] / 2, kLongMessage / (seconds[1] / 2)};
}

double Probes::reduce_rate() {
  const Operation reduce = [this, sum = sum_of_doubles()] {
    auto* const total = reinterpret_cast<std::byte*>(output_.data());
    sum(reinterpret_cast<const std::byte*>(input_.data()), total, total, kReducedBytes);
  };
  return kReducedBytes / stopwatch_.time({job_.leads() ? reduce : Operation{}})[0];
}

std::vector<Comparison> Probes::slots_against_single_copies(Pair pair) {
  const ConfiguredIcc slots({{"ICC_ALGORITHM", "bcast:short"}, {"ICC_SINGLE_COPY", "off"}}, pair);
  const ConfiguredIcc single(
      {{"ICC_ALGORITHM", "bcast:short"}, {"ICC_SINGLE_COPY", std::to_string(kShortestSingleCopy)}},
      pair);
  std::vector<Comparison> comparisons;
  for (std::int64_t bytes = kShortestSingleCopy; bytes <= kLongMessage; bytes *= 2) {
    // An idle sender and a busy one favour different ways, so both count.
    std::vector<core::Call> calls = round_trip(output_.data(), bytes);
    calls.push_back({.shape = {.collective = Collective::alltoall, .bytes = bytes},
                     .input = input_.data(),
                     .output = output_.data()});
    comparisons.push_back(compare(stopwatch_, bytes, slots, single, calls));
  }
  return comparisons;
}

std::vector<Comparison> Probes::short_against_long() {
  const ConfiguredIcc short_way({{"ICC_ALGORITHM", "short"}, {"ICC_THRESHOLD", "1g"}},
                                std::nullopt);
  const ConfiguredIcc long_way({{"ICC_ALGORITHM", "long"}, {"ICC_THRESHOLD", "0"}}, std::nullopt);
  std::vector<Comparison> comparisons;
  for (std::int64_t bytes = 2 * kLowestThreshold; bytes <= kHighestThreshold; bytes *= 2) {
    const core::Call allreduce{.shape = {.collective = Collective::allreduce, .bytes = bytes},
                               .input = input_.data(),
                               .output = output_.data(),
                               .reduction = sum_of_doubles()};
    comparisons.push_back(compare(stopwatch_, bytes, short_way, long_way, {allreduce}));
  }
  return comparisons;
}

}  // namespace icc::tune
