#include "icc/runtime/world.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "icc/base/failure.h"
#include "icc/base/floating_point.h"
#include "icc/base/report.h"
#include "icc/mpi/private_comm.h"
#include "icc/runtime/communicator.h"
#include "icc/transport/oversubscription.h"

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

// The host may give a new communicator the context of one that was freed, stray messages and all.
// So a channel outlasts its World, until the next one can tell that it has none.
struct FormerChannel {
  MPI_Comm comm;
  std::uint64_t share_of_checksum;
};
constinit FormerChannel former_channel{};
constinit bool has_former_channel = false;
constinit bool is_mpi_ending = false;

void free_former_channel(MPI_Comm everyone) {
  if (!std::exchange(has_former_channel, false)) return;
  const std::vector<std::uint64_t> shares =
      host_allgather(former_channel.share_of_checksum, everyone);
  if (std::reduce(shares.begin(), shares.end()) == 0) PMPI_Comm_free(&former_channel.comm);
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
void free_last_channel_when_mpi_ends() {
  const auto on_delete = [](MPI_Comm, int, void*, void*) -> int {
    is_mpi_ending = true;
    if (std::exchange(has_former_channel, false)) PMPI_Comm_free(&former_channel.comm);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check_host(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr));
  check_host(PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
  check_host(PMPI_Comm_free_keyval(&key));
}

std::string describe_transport(const Node* node, const Settings& settings) {
  if (node == nullptr)
    return settings.wants_shared_memory() ? "MPI, as shared memory is not to be had" : "MPI";
  return node->has_single_copies() ? "shared memory and single copies" : "shared memory";
}

}  // namespace

Settings shared_settings(MPI_Comm everyone, Settings (*parse)(std::string_view)) {
  std::string text;
  if (rank_in(everyone) == 0) {
    static std::once_flag once;
    std::call_once(once, [] { std::ranges::for_each(misspelt_variables(environ), report); });
    text = collect_settings();
  }
  host_bcast(text, everyone);
  return reporting_once(everyone, [&] {
    const DefaultFloatingPoint rounding;
    return parse(text);
  });
}

World::World() : World(mpi::private_world()) {
  static std::once_flag once;
  std::call_once(once, free_last_channel_when_mpi_ends);
}

World::World(MPI_Comm channel)
    : channel_(channel),
      settings_(shared_settings(channel_.get())),
      nodes_(find_local_peers()),
      topology_(reporting_once(channel,
                               [&] {
                                 if (settings_.topology.network == Network::nodes) return nodes_;
                                 return declared_topology(settings_.topology, size());
                               })),
      own_threshold_(settings_.threshold),
      own_log_(settings_.log ? 1 : 0),
      tags_(std::min(settings_.tag_limit, host_highest_tag())),
      executions_(is_threaded_),
      checks_(is_threaded_) {
  free_former_channel(channel);
  std::vector<int> ranks(size());
  std::iota(ranks.begin(), ranks.end(), 0);
  // The first ranges are the same on every rank, and need no announcing.
  communicator_ = std::make_unique<Communicator>(*this, MemberList{std::move(ranks), rank()},
                                                 reserve_context_id(), std::vector<int>(size(), 0));
  own_context_id_ = reserve_context_id();
  set_time_limit(settings_.timeout_seconds);
}

World::~World() {
  communicator_.reset();
  set_time_limit(0);
  if (is_mpi_ending) return;
  former_channel = {channel_.release(), quarantine_.sum_of_shares()};
  has_former_channel = true;
}

// Finds the nodes, and connects this one's shared memory.
Topology World::find_local_peers() {
  if (kSimulated && settings_.topology.network != Network::nodes)
    return {Network::nodes, size(), 1};
  MPI_Comm split = MPI_COMM_NULL;
  check_host(PMPI_Comm_split_type(channel(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &split));
  const OwnedComm local_peers(split);
  const Affinity affinity = Affinity::of_this_process();
  const bool oversubscribed =
      !kSimulated && core::is_oversubscribed(affinity, host_allgather(affinity, channel()));
  set_oversubscribed(oversubscribed);
  if (settings_.wants_shared_memory())
    node_ = Node::connect(local_peers, settings_.single_copy_bytes);
  if (!kSimulated && settings_.log && local_peers.size() > 1 && local_peers.rank() == 0) {
    report("the " + std::to_string(local_peers.size()) + " ranks on world rank " +
           std::to_string(rank()) + "'s node use " + describe_transport(node_.get(), settings_));
  }
  struct Report {
    int leader;
    int oversubscribed;
  };
  const Report own{translate_ranks(local_peers.get(), channel()).front(), oversubscribed ? 1 : 0};
  std::vector<int> leaders;
  for (const Report& each : host_allgather(own, channel())) {
    leaders.push_back(each.leader);
    oversubscribed_ |= each.oversubscribed != 0;
  }
  return Topology::of_nodes(leaders);
}

int World::local_rank(int other) const {
  return nodes_.row_of(other) == nodes_.row_of(rank()) ? nodes_.column_of(other) : kOnAnotherNode;
}

void World::finish() {
  if (node_) node_->leave();
  if (settings_.stats && rank() == 0) statistics_.print();
}

void World::warn_once(const std::string& message) {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_.insert(message).second) report(message);
}

}  // namespace icc::core
