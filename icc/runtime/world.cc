#include "icc/runtime/world.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "icc/runtime/communicator.h"
#include "icc/runtime/report.h"
#include "icc/transport/error.h"

namespace icc::core {
namespace {

// Every rank meets the same failure, so one reports it. The others must not end the job before.
template <typename Make>
auto reporting_once(MPI_Comm everyone, Make make) {
  try {
    return make();
  } catch (const Failure& failure) {
    if (rank_in(everyone) == 0) report(failure.what());
    host_allgather(0, everyone);
    throw;
  }
}

// Each rank's node, named by its lowest rank.
std::vector<int> find_nodes(const OwnedComm& channel, const TopologySetting& setting) {
  if (kSimulated && setting.network != Network::nodes) {
    std::vector<int> one_each(channel.size());
    std::iota(one_each.begin(), one_each.end(), 0);
    return one_each;
  }
  MPI_Comm split = MPI_COMM_NULL;
  check_host(PMPI_Comm_split_type(channel.get(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &split));
  const OwnedComm node(split);
  return host_allgather(translate_ranks(node.get(), channel.get()).front(), channel.get());
}

}  // namespace

Settings shared_settings(MPI_Comm everyone, Settings (*parse)(std::string_view)) {
  std::string text = rank_in(everyone) == 0 ? collect_settings() : "";
  host_bcast(text, everyone);
  return reporting_once(everyone, [&] { return parse(text); });
}

World::World(MPI_Comm everyone)
    : channel_(host_duplicate(everyone)),
      settings_(shared_settings(channel_.get())),
      nodes_(Topology::of_nodes(find_nodes(channel_, settings_.topology))),
      topology_(reporting_once(everyone,
                               [&] {
                                 if (settings_.topology.network == Network::nodes) return nodes_;
                                 return declared_topology(settings_.topology, size());
                               })),
      own_threshold_(settings_.threshold),
      own_log_(settings_.log ? 1 : 0),
      tags_(std::min(settings_.tag_limit, host_highest_tag())),
      executions_(host_is_threaded()) {
  std::vector<int> ranks(size());
  std::iota(ranks.begin(), ranks.end(), 0);
  // The first range is the same on every rank, and needs no announcing.
  communicator_ = std::make_unique<Communicator>(*this, MemberList{std::move(ranks), rank()},
                                                 reserve_tags(), std::vector<int>(size(), 0));
}

World::~World() = default;

int World::neighbour(int other) const {
  return nodes_.row_of(other) == nodes_.row_of(rank()) ? nodes_.column_of(other) : kOnAnotherNode;
}

void World::print_statistics() {
  if (settings_.stats && rank() == 0) statistics_.print();
}

void World::warn_once(const std::string& message) {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_.insert(message).second) report(message);
}

}  // namespace icc::core
