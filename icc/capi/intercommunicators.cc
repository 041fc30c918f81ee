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
std::int64_t common_key(const CommCreation& creation, const Group& group, const char* parameter) {
  const std::int64_t key = creation.arguments_of(group.members.ranks.front()).key;
  for (const int rank : group.members.ranks) {
    if (creation.arguments_of(rank).key == key) continue;
    fail(Code::mismatch,
         std::string(parameter) + " differs within a group; pass the same on each member");
  }
  return key;
}

[[noreturn]] void refuse_overlap() {
  fail(Code::argument, "the two groups share a member; join groups that are disjoint");
}

Offer swap_offers(const Comm& local, const CommCreation& creation, iCC_g_Comm peer_comm,
                  long remote_leader, long tag) {
  const Comm& peer = comm_of(peer_comm);
  const MemberList& peers = group_of(peer.group).members;
  const int partner = peers.ranks[checked_rank(remote_leader, peers.size(), "remote_leader")];
  if (std::ranges::count(local.local->members.ranks, partner) != 0) refuse_overlap();

  Offer offer = {static_cast<std::int64_t>(creation.verdict()), tag};
  for (const int rank : local.local->members.ranks) {
    offer.insert(offer.end(), {rank, creation.context_id(rank)});
  }
  Offer reply =
      peer.communicator->exchange(offer, positions_in(peer.communicator->members(), {partner})[0]);
  if (reply[kTag] != tag) {
    fail(Code::mismatch, "the leaders passed the tags " + std::to_string(tag) + " and " +
                             std::to_string(reply[kTag]) + "; pass the same on both");
  }
  return reply;
}

void join(const Comm& local, long local_leader, iCC_g_Comm peer_comm, long remote_leader, long tag,
          iCC_g_Comm* result) {
  Communicator& communicator = *local.communicator;
  CommCreation creation(communicator, [&](CreationArguments& arguments) {
    arguments.key = local_leader;
    required(result, "the result");
  });
  const int leader = checked_rank(common_key(creation, *local.local, "local_leader"),
                                  communicator.size(), "local_leader");

  // The leaders meet even after a mistake, so that the other side hears of it.
  Offer reply;
  std::exception_ptr leaders_failure;
  if (communicator.rank() == leader) {
    try {
      reply = swap_offers(local, creation, peer_comm, remote_leader, tag);
    } catch (const Failure& failure) {
      leaders_failure = std::current_exception();
      reply = {static_cast<std::int64_t>(failure.code())};
    }
  }
  communicator.bcast(reply, leader);
  if (leaders_failure) std::rethrow_exception(leaders_failure);
  creation.throw_if_failed();
  if (reply[kStatus] != iCC_g_OK) {
    fail(static_cast<Code>(reply[kStatus]),
         std::string("the call failed on the leader or in the remote group (") +
             iCC_g_Error_string(reply[kStatus]) + "); see iCC_g_Error_detail there");
  }

  std::vector<int> remote;
  for (std::size_t field = kFirstMember; field < reply.size(); field += 2) {
    remote.push_back(static_cast<int>(reply[field]));
    creation.add_outsider(remote.back(), static_cast<int>(reply[field + 1]));
  }
  if (std::ranges::max(positions_in(local.local->members, remote)) != kNotAMember) refuse_overlap();
  CommPtr made =
      creation.make(share(*local.local), make_group(communicator.world(), std::move(remote)));
  // Only an exchange over both groups can take back the tags of their earlier inter-communicators.
  CommCreation(*made->communicator, [](CreationArguments&) {}).throw_if_failed();
  *result = made.release();
}

void merge(const Comm& comm, bool high, iCC_g_Comm* result) {
  CommCreation creation(*comm.communicator, [&](CreationArguments& arguments) {
    required(result, "the result");
    arguments.key = high ? 1 : 0;
  });
  creation.throw_if_failed();
  common_key(creation, *comm.local, "high");
  common_key(creation, *comm.remote, "high");
  // The communicator lists one group and then the other, alike on both sides, which settles a tie.
  std::vector<int> ranks = comm.communicator->members().ranks;
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return creation.arguments_of(rank).key; });
  *result = creation.make(make_group(comm.communicator->world(), std::move(ranks))).release();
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
