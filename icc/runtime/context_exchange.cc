#include "icc/runtime/context_exchange.h"

#include <algorithm>
#include <optional>

#include "icc/mpi/poll.h"
#include "icc/runtime/communicator.h"
#include "icc/runtime/world.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

// Open MPI's MPI_Comm_idup starts non-blocking collectives on its parent as it goes along. One of
// ours would take another place among them on each rank, so there only a blocking one is safe.
#if defined(MPICH_VERSION) || defined(SMPI_H)
constexpr bool kOrdersNonblockingCollectives = true;
#else
constexpr bool kOrdersNonblockingCollectives = false;
#endif

// A blocking collective of the host's cannot advance our pending calls, so a rank enters one only
// after a dissemination barrier on the private channel. Nor can it time out. So under a time limit
// the collective is a non-blocking one after all, and many barriers first take any idup to its end.
//
// The barrier's messages do not name their communicator, and another's may be taken for this one's.
// As they are only probed for, until the host's collective is over, that can end the wait early but
// never prolong it.
class Arrival {
 public:
  Arrival(World& world, const MemberList& members) : world_(world), members_(members) {
    for (int phase = 0; phase < phases_; ++phase) {
      for (int distance = 1; distance < members.size(); distance *= 2) {
        MPI_Request request = MPI_REQUEST_NULL;
        check_host(PMPI_Isend(nullptr, 0, MPI_BYTE, member_at(distance),
                              world.engine().arrival_tag(phase), world.engine().channel(),
                              &request));
        host_detach(request, true);
        await(member_at(-distance), phase);
        for (int poll = 0; phase > 0 && poll < kPollsPerStep; ++poll) mpi::poll_host();
      }
    }
  }

  void depart() const {
    for (int phase = 0; phase < phases_; ++phase) {
      for (int distance = 1; distance < members_.size(); distance *= 2) {
        check_host(PMPI_Recv(nullptr, 0, MPI_BYTE, member_at(-distance),
                             world_.engine().arrival_tag(phase), world_.engine().channel(),
                             MPI_STATUS_IGNORE));
      }
    }
  }

 private:
  static constexpr int kPollsPerStep = 16;

  int member_at(int distance) const {
    return members_.ranks[(members_.position + members_.size() + distance) % members_.size()];
  }

  void await(int rank, int phase) const {
    Waiter waiter(world_.time_limit());
    for (int found = 0;; waiter.idle()) {
      check_host(PMPI_Iprobe(rank, world_.engine().arrival_tag(phase), world_.engine().channel(),
                             &found, MPI_STATUS_IGNORE));
      if (found != 0) return;
      mpi::poll_host();
    }
  }

  World& world_;
  const MemberList& members_;
  int phases_ = world_.time_limit() > 0 ? Engine::kArrivalPhases : 1;
};

std::vector<std::int64_t> allgather_over(World& world, const MemberList& members, MPI_Comm comm,
                                         std::span<const std::int64_t> own) {
  if (members.size() == 1) return {own.begin(), own.end()};
  std::vector<std::int64_t> all(own.size() * members.size());
  const int bytes = static_cast<int>(own.size_bytes());
  std::optional<Arrival> arrival;
  if (!kOrdersNonblockingCollectives) arrival.emplace(world, members);
  if (kOrdersNonblockingCollectives || world.time_limit() > 0) {
    host_allgather_bytes(own.data(), bytes, all.data(), comm, world.time_limit());
  } else {
    check_host(PMPI_Allgather(own.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, comm));
  }
  if (arrival) arrival->depart();
  return all;
}

// Collective over `ranks`, by means of the two collectives given.
template <typename Allgather>
ContextIds exchange_by(World& world, const std::vector<int>& ranks,
                       std::span<const std::int64_t> extras, Allgather allgather,
                       const Quarantine::Sum& sum) {
  ContextIds tags{world.engine().tags().reserve(), {}, {}};
  const auto has_run_out = [&] { return tags.own.index() == ContextId::kNone; };
  try {
    std::vector<std::int64_t> own = {tags.own.index(),
                                     world.engine().quarantine().due(has_run_out())};
    own.insert(own.end(), extras.begin(), extras.end());
    const std::vector<std::int64_t> all = allgather(own);
    std::int64_t most_due = 0;
    tags.ids.reserve(ranks.size());
    for (auto row = all.begin(); row != all.end(); row += std::ssize(own)) {
      tags.ids.push_back(static_cast<int>(row[0]));
      most_due = std::max(most_due, row[1]);
      tags.extras.insert(tags.extras.end(), row + 2, row + std::ssize(own));
    }
    if (most_due == 0) return tags;
    world.engine().quarantine().review(ranks, most_due, sum);
    if (std::ranges::count(tags.ids, ContextId::kNone) == 0) return tags;
    if (has_run_out()) tags.own = world.engine().tags().reserve();
    const std::int64_t range = tags.own.index();
    std::ranges::copy(allgather({&range, 1}), tags.ids.begin());
    return tags;
  } catch (...) {
    tags.own.retire();  // Others may have heard of it.
    throw;
  }
}

}  // namespace

ContextIds exchange_context_ids(Communicator& parent, std::span<const std::int64_t> extras) {
  return exchange_by(
      parent.world(), parent.members().ranks, extras,
      [&](std::span<const std::int64_t> own) { return parent.allgather(own); },
      [&](std::span<std::uint64_t> values) { parent.sum(values); });
}

ContextIds exchange_context_ids(World& world, const MemberList& members, MPI_Comm comm) {
  return exchange_by(
      world, members.ranks, {},
      [&](std::span<const std::int64_t> own) { return allgather_over(world, members, comm, own); },
      [&](std::span<std::uint64_t> values) { host_sum(values, comm); });
}

}  // namespace icc::core
