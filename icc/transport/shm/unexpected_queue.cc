#include "icc/transport/shm/unexpected_queue.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace icc::core {

Pigeonholes::Hole& Pigeonholes::hole_for(int tag) {
  const std::uint64_t hash = static_cast<std::uint64_t>(tag) * 0x9e3779b97f4a7c15 >> 32;
  return holes_[hash & (holes_.size() - 1)];
}

void Pigeonholes::grow() {
  constexpr std::size_t kFewest = 16;
  for (Hole& old : std::exchange(holes_, std::vector<Hole>(std::max(kFewest, 2 * holes_.size())))) {
    while (!old.empty()) {
      Hole& hole = hole_for(old.front().tag);
      hole.splice(hole.end(), old, old.begin());
    }
  }
}

void Pigeonholes::put(const Letter& letter) {
  if (count_ == holes_.size()) grow();
  if (spare_.empty()) spare_.emplace_back();
  Kept& kept = spare_.front();
  kept.tag = letter.tag;
  kept.announces = letter.announces;
  kept.body.assign(letter.body.begin(), letter.body.end());
  Hole& hole = hole_for(letter.tag);
  hole.splice(hole.end(), spare_, spare_.begin());
  ++count_;
}

std::optional<Letter> Pigeonholes::take(int tag) {
  Hole& hole = hole_for(tag);
  const auto kept = std::ranges::find(hole, tag, &Kept::tag);
  if (kept == hole.end()) return {};
  spare_.splice(spare_.begin(), hole, kept);
  --count_;
  return Letter{tag, kept->announces, kept->body};
}

}  // namespace icc::core
