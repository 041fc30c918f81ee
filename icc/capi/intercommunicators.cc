// The C interface's functions that join two groups, and merge them.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "iCC_group.h"
#include "icc/capi/comm_creation.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/errors.h"

namespace icc::core {
namespace {

// What a leader tells the other side: a status, the tag, and for each member of its group a world
// rank and a tag range.
using Offer = std::vector<std::int64_t>;
enum OfferField : std::uint8_t { kStatus, kTag, kFirstMember };

// The key on which all of `group` must agree.
std::int64_t common_key(const Census& census, const Group& group, const char* parameter) {
  const std::int64_t key = census.ballot(group.members.ranks.front()).key;
  for (const int rank : group.members.ranks) {
    if (census.ballot(rank).key == key) continue;
    fail(Code::mismatch,
         std::string(parameter) + " differs within a group; pass the same on each member");
  }
  return key;
}

[[noreturn]] void refuse_overlap() {
  fail(Code::argument, "the two groups share a member; join groups that are disjoint");
}

Offer swap_offers(const Comm& local, const Census& census, iCC_g_Comm peer_comm, long remote_leader,
                  long tag) {
  const Comm& peer = comm_of(peer_comm);
  const MemberList& peers = group_of(peer.group).members;
  const int partner = peers.ranks[checked_rank(remote_leader, peers.size(), "remote_leader")];
  if (std::ranges::count(local.local->members.ranks, partner) != 0) refuse_overlap();

  Offer offer = {static_cast<std::int64_t>(census.verdict()), tag};
  for (const int rank : local.local->members.ranks) {
    offer.insert(offer.end(), {rank, census.tag_range(rank)});
  }
  Offer reply = peer.engine->exchange(offer, positions_in(peer.engine->members(), {partner})[0]);
  if (reply[kTag] != tag) {
    fail(Code::mismatch, "the leaders passed the tags " + std::to_string(tag) + " and " +
                             std::to_string(reply[kTag]) + "; pass the same on both");
  }
  return reply;
}

void join(const Comm& local, long local_leader, iCC_g_Comm peer_comm, long remote_leader, long tag,
          iCC_g_Comm* result) {
  Communicator& engine = *local.engine;
  Census census(engine, [&](Ballot& ballot) {
    ballot.key = local_leader;
    required(result, "the result");
  });
  const int leader =
      checked_rank(common_key(census, *local.local, "local_leader"), engine.size(), "local_leader");

  // The leaders meet even after a mistake, so that the other side hears of it.
  Offer reply;
  std::exception_ptr leaders_failure;
  if (engine.rank() == leader) {
    try {
      reply = swap_offers(local, census, peer_comm, remote_leader, tag);
    } catch (const Failure& failure) {
      leaders_failure = std::current_exception();
      reply = {static_cast<std::int64_t>(failure.code())};
    }
  }
  engine.bcast(reply, leader);
  if (leaders_failure) std::rethrow_exception(leaders_failure);
  census.throw_if_failed();
  if (reply[kStatus] != iCC_g_OK) {
    fail(static_cast<Code>(reply[kStatus]),
         std::string("the call failed on the leader or in the remote group (") +
             iCC_g_Error_string(reply[kStatus]) + "); see iCC_g_Error_detail there");
  }

  std::vector<int> remote;
  for (std::size_t field = kFirstMember; field < reply.size(); field += 2) {
    remote.push_back(static_cast<int>(reply[field]));
    census.add_outsider(remote.back(), static_cast<int>(reply[field + 1]));
  }
  if (std::ranges::max(positions_in(local.local->members, remote)) != kNotAMember) refuse_overlap();
  CommPtr made = census.make(share(*local.local), make_group(engine.world(), std::move(remote)));
  // Only an exchange over both groups can take back the tags of their earlier inter-communicators.
  Census(*made->engine, [](Ballot&) {}).throw_if_failed();
  *result = made.release();
}

void merge(const Comm& comm, bool high, iCC_g_Comm* result) {
  Census census(*comm.engine, [&](Ballot& ballot) {
    required(result, "the result");
    ballot.key = high ? 1 : 0;
  });
  census.throw_if_failed();
  common_key(census, *comm.local, "high");
  common_key(census, *comm.remote, "high");
  // The engine lists one group and then the other, alike on both sides, which settles a tie.
  std::vector<int> ranks = comm.engine->members().ranks;
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return census.ballot(rank).key; });
  *result = census.make(make_group(comm.engine->world(), std::move(ranks))).release();
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Intercomm_create(iCC_g_Comm local_comm, long local_leader, iCC_g_Comm peer_comm,
                            long remote_leader, long tag, iCC_g_Comm* result) {
  return guarded(__func__, [&] {
    join(intra_comm_of(local_comm), local_leader, peer_comm, remote_leader, tag, result);
  });
}

long iCC_g_Intercomm_merge(iCC_g_Comm comm, long high, iCC_g_Comm* result) {
  return guarded(__func__, [&] { merge(inter_comm_of(comm), high != FALSE, result); });
}
