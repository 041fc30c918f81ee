#include "icc/adjoint/access_epoch.h"

#include <algorithm>
#include <span>
#include <utility>

#include "icc/adjoint/movement.h"

using namespace icc::ampi;

namespace {

template <typename Item>
std::span<const Item> take_front(std::span<const Item>& items, int peer, int Item::*rank) {
  std::size_t count = 0;
  while (count < items.size() && items[count].*rank == peer) ++count;
  return std::exchange(items, items.subspan(count)).first(count);
}

}  // namespace

void AMPI_Win_stack_S::close(const std::shared_ptr<CommState>& state, void* base) {
  struct RemoteAccess {
    Field field;
    int origin;
    bool is_put;
  };
  const icc::Communicator& comm = state->comm();
  const int rank = comm.rank();
  std::vector<Access> own = std::exchange(accesses, {});
  std::ranges::stable_sort(own, {}, &Access::target);

  std::vector<RemoteAccess> remote_accesses;
  std::vector<long> counts(comm.size());
  for (const Access& access : own) {
    for (const Field& field : access.target_fields)
      remote_accesses.push_back({field, rank, access.is_put});
    counts[access.target] += std::ssize(access.target_fields);
  }
  remote_accesses = comm.alltoallv(remote_accesses, counts);

  // Each block holds the puts of the rank that sends it, and then the gets of the one that receives
  // it.
  std::span<const Access> accesses_left = own;
  std::span<const RemoteAccess> remote_left = remote_accesses;
  ActiveBlocks sent;
  ActiveBlocks received;
  for (int peer = 0; peer < comm.size(); ++peer) {
    const std::span<const Access> ours = take_front(accesses_left, peer, &Access::target);
    const std::span<const RemoteAccess> theirs =
        take_front(remote_left, peer, &RemoteAccess::origin);
    for (const bool puts : {true, false}) {
      for (const Access& access : ours) {
        if (access.is_put != puts) continue;
        for (const Field& field : access.origin_fields)
          (puts ? sent : received).data.add(access.origin, field);
      }
      for (const RemoteAccess& remote : theirs) {
        if (remote.is_put == puts) (puts ? received : sent).data.add(base, remote.field);
      }
    }
    sent.end_block();
    received.end_block();
  }
  state->verify_activity(true);
  move_actives(state, AMPI_WIN_FENCE, {Collective::alltoallv}, sent, received);
  comm.barrier();  // The next access epoch's passive accesses must find these done.
}
