#include "icc/runtime/engine.h"

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "icc/base/immortal.h"
#include "icc/base/report.h"
#include "icc/mpi/private_comm.h"
#include "icc/ops/copy.h"
#include "icc/runtime/progress.h"
#include "icc/transport/locality.h"
#include "icc/transport/oversubscription.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

constinit Immortal<std::weak_ptr<Engine>> running;

// The host may give a new communicator the context of one that was freed, stray messages and all.
// So a channel outlasts its engine, until the next start can tell that it has none.
struct FormerChannel {
  void free() {
    mpi::free_private_world(comm);
    if (message_comm != MPI_COMM_NULL) mpi::free_private_world(message_comm);
  }

  MPI_Comm comm;
  MPI_Comm message_comm;
  std::uint64_t share_of_checksum;
};
constinit std::optional<FormerChannel> former_channel;
constinit bool is_mpi_ending = false;
constinit bool has_forked = false;

std::string describe_transport(const Node* node, const Settings& settings) {
  if (node == nullptr)
    return settings.wants_shared_memory() ? "MPI, as shared memory is not to be had" : "MPI";
  return node->has_single_copies() ? "shared memory and single copies" : "shared memory";
}

}  // namespace

Engine::Lease Engine::acquire(mpi::OwnedComm everyone, const Settings& settings) {
  struct Offer {
    std::int64_t context_id;
    std::uint64_t share_of_checksum;  // Of the former channel. Never adds up to zero without one.
  };
  Lease lease{running.value.lock(), {}, {}};
  if (lease.engine != nullptr && lease.engine->suits(settings))
    lease.own = lease.engine->tags_.reserve();
  std::optional<FormerChannel> former = std::exchange(former_channel, {});
  const Offer own{lease.own.index(), former ? former->share_of_checksum : 1};
  std::uint64_t checksum = 0;
  for (const Offer& offer : host_allgather(own, everyone.get())) {
    lease.context_ids.push_back(static_cast<int>(offer.context_id));
    checksum += offer.share_of_checksum;
  }
  if (former && checksum == 0) former->free();
  if (std::ranges::count(lease.context_ids, ContextId::kNone) == 0) return lease;

  const auto engine = std::make_shared<Engine>(std::move(everyone), settings);
  if (lease.engine == nullptr) running.value = engine;
  // A new engine's first ids are the same on every rank.
  ContextId first = engine->tags_.reserve();
  engine->own_context_id_ = engine->tags_.reserve();
  std::ranges::fill(lease.context_ids, first.index());
  return {engine, std::move(first), std::move(lease.context_ids)};
}

void Engine::free_last_channel_at_finalize() {
  static std::once_flag once;
  std::call_once(once, mpi::at_finalize, []() -> int {
    is_mpi_ending = true;
    if (auto last = std::exchange(former_channel, {})) last->free();
    return MPI_SUCCESS;
  });
}

Engine::Engine(mpi::OwnedComm channel, Settings settings)
    : channel_(std::move(channel)),
      settings_(std::move(settings)),
      nodes_(find_local_peers()),
      tags_(std::min(settings_.tag_limit, mpi::highest_tag()), is_threaded_) {
  Progress::expect_threads(is_threaded_);
  static std::once_flag once;
  std::call_once(once, pthread_atfork, nullptr, nullptr, [] { has_forked = true; });
}

bool Engine::is_in_forked_child() { return has_forked; }

Engine::~Engine() {
  FormerChannel channels{channel_.release(), message_channel_, quarantine_.sum_of_shares()};
  if (is_mpi_ending) {
    channels.free();
  } else {
    former_channel = channels;
  }
}

void Engine::open_message_channel() {
  if (message_channel_ == MPI_COMM_NULL) check_host(PMPI_Comm_dup(channel(), &message_channel_));
}

bool Engine::suits(const Settings& settings) const {
  return settings.wants_shared_memory() == settings_.wants_shared_memory() &&
         settings.single_copy_bytes == settings_.single_copy_bytes &&
         settings.tag_limit == settings_.tag_limit;
}

// Finds the nodes and their sockets and caches, and connects this one's shared memory.
Topology Engine::find_local_peers() {
  const TopologySetting& declared = settings_.topology;
  const bool has_no_nodes = declared.network == Network::flat ||
                            (declared.has_links() && declared.points() == channel_.size());
  if (kSimulated && has_no_nodes) return {Network::nodes, channel_.size(), 1};
  MPI_Comm split = MPI_COMM_NULL;
  check_host(PMPI_Comm_split_type(channel(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &split));
  const mpi::OwnedComm local_peers(split);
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
  const BoundCores cores = kSimulated ? BoundCores{} : BoundCores::find(affinity.cores);
  struct Report {
    int leader;
    int oversubscribed;
    Locality locality;
  };
  const Report own{mpi::translate_ranks(local_peers.get(), channel()).front(),
                   oversubscribed ? 1 : 0, cores.locality};
  std::vector<int> leaders;
  std::vector<Locality> localities;
  int sharing_cache = 0;
  for (const Report& each : host_allgather(own, channel())) {
    leaders.push_back(each.leader);
    localities.push_back(each.locality);
    oversubscribed_ |= each.oversubscribed != 0;
    sharing_cache += each.leader == own.leader && each.locality == own.locality ? 1 : 0;
  }
  if (cores.cache_bytes > 0) set_share_of_cache(cores.cache_bytes / std::max(1, sharing_cache));
  Topology nodes = Topology::of_nodes(leaders);
  if (std::ranges::count(localities, own.locality) < std::ssize(localities))
    nodes.set_localities(std::move(localities));
  return nodes;
}

int Engine::local_rank(int world_rank) const {
  return nodes_.node_of(world_rank) == nodes_.node_of(rank()) ? nodes_.coordinate(world_rank, 0)
                                                              : kOnAnotherNode;
}

}  // namespace icc::core
