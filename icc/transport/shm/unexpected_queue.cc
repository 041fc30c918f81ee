#include "icc/transport/shm/unexpected_queue.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "icc/base/hash.h"

namespace icc::core {

UnexpectedQueue::Bin& UnexpectedQueue::bin_for(int tag) {
  return bins_[index_for(tag, 32) & (bins_.size() - 1)];
}

void UnexpectedQueue::grow() {
  constexpr std::size_t kFewest = 16;
  for (Bin& old : std::exchange(bins_, std::vector<Bin>(std::max(kFewest, 2 * bins_.size())))) {
    while (!old.empty()) {
      Bin& bin = bin_for(old.front().tag);
      bin.splice(bin.end(), old, old.begin());
    }
  }
}

void UnexpectedQueue::put(const Packet& packet) {
  if (count_ == bins_.size()) grow();
  if (spare_.empty()) spare_.emplace_back();
  Kept& kept = spare_.front();
  kept.tag = packet.tag;
  kept.is_rendezvous = packet.is_rendezvous;
  kept.body.assign(packet.body.begin(), packet.body.end());
  Bin& bin = bin_for(packet.tag);
  bin.splice(bin.end(), spare_, spare_.begin());
  ++count_;
}

std::optional<Packet> UnexpectedQueue::take(int tag) {
  Bin& bin = bin_for(tag);
  const auto kept = std::ranges::find(bin, tag, &Kept::tag);
  if (kept == bin.end()) return {};
  spare_.splice(spare_.begin(), bin, kept);
  --count_;
  return Packet{tag, kept->is_rendezvous, kept->body};
}

}  // namespace icc::core
