#include "icc/adjoint/epoch.h"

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

void AMPI_Win_stack_S::close(const std::shared_ptr<Shadow>& shadow, void* base) {
  struct Notice {
    Field field;
    int origin;
    bool is_put;
  };
  const icc::Communicator& comm = shadow->comm();
  const int rank = comm.rank();
  std::vector<Access> own = std::exchange(accesses, {});
  std::ranges::stable_sort(own, {}, &Access::target);

  std::vector<Notice> notices;
  std::vector<long> counts(comm.size());
  for (const Access& access : own) {
    for (const Field& field : access.target_fields) notices.push_back({field, rank, access.is_put});
    counts[access.target] += std::ssize(access.target_fields);
  }
  notices = comm.alltoallv(notices, counts);

  // Each block holds the puts of the rank that sends it, and then the gets of the one that receives
  // it.
  std::span<const Access> accesses_left = own;
  std::span<const Notice> notices_left = notices;
  ActiveBlocks sent;
  ActiveBlocks received;
  for (int peer = 0; peer < comm.size(); ++peer) {
    const std::span<const Access> ours = take_front(accesses_left, peer, &Access::target);
    const std::span<const Notice> theirs = take_front(notices_left, peer, &Notice::origin);
    for (const bool puts : {true, false}) {
      for (const Access& access : ours) {
        if (access.is_put != puts) continue;
        for (const Field& field : access.origin_fields)
          (puts ? sent : received).data.add(access.origin, field);
      }
      for (const Notice& notice : theirs) {
        if (notice.is_put == puts) (puts ? received : sent).data.add(base, notice.field);
      }
    }
    sent.end_block();
    received.end_block();
  }
  shadow->verify_activity(true);
  move_actives(shadow, AMPI_WIN_FENCE, {Pattern::alltoallv}, sent, received);
  comm.barrier();  // The next epoch's passive accesses must find these done.
}
