#include "icc/schedule/checker/symbols.h"

#include <algorithm>

#include "icc/schedule/checker/checker.h"

namespace icc::core {

Terms::Terms(int ranks) : words_((ranks + 63) / 64), contributors_(words_ * ranks) {
  for (int rank = 0; rank < ranks; ++rank) {
    terms_.push_back({Symbol::kUndefined, Symbol::kUndefined, rank, rank, 1, true});
    contributors_[rank * words_ + rank / 64] = std::uint64_t{1} << (rank % 64);
  }
}

int Terms::combine(int left, int right) {
  const std::uint64_t key = static_cast<std::uint64_t>(left) << 32 | right;
  const auto [entry, is_new] = known_.try_emplace(key, static_cast<int>(terms_.size()));
  if (!is_new) return entry->second;
  for (std::size_t word = 0; word < words_; ++word) {
    const std::uint64_t in_left = contributors_[left * words_ + word];
    const std::uint64_t in_right = contributors_[right * words_ + word];
    if ((in_left & in_right) != 0) throw Flaw("a contribution is counted twice");
    contributors_.push_back(in_left | in_right);
  }
  const Term first = terms_[left];
  const Term second = terms_[right];
  terms_.push_back({left, right, std::min(first.lowest, second.lowest),
                    std::max(first.highest, second.highest), first.count + second.count,
                    first.in_rank_order && second.in_rank_order && first.highest < second.lowest});
  return entry->second;
}

std::string Terms::text(int term) const {
  const Term& node = terms_[term];
  if (node.count == 1) return std::to_string(term);
  return "(" + text(node.left) + " " + text(node.right) + ")";
}

}  // namespace icc::core
