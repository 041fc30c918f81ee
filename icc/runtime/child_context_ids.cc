#include "icc/runtime/child_context_ids.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "icc/runtime/communicator.h"

namespace icc::core {
namespace {

constexpr std::size_t kMostSpare = 31;
constexpr std::size_t kMostSpareOfAll = 4096;
constexpr std::size_t kChildrenForEachSpare = 2;
constexpr int kFewestRanges = 1 << 16;  // With fewer, none can be spared.

}  // namespace

ContextIds ChildContextIds::take(Communicator& parent) {
  ++taken_;
  if (own_.empty()) return exchange(parent);
  ContextIds next{std::move(own_.back()), {all_.end() - parent.size(), all_.end()}, {}};
  own_.pop_back();
  all_.resize(all_.size() - parent.size());
  return next;
}

ContextIds ChildContextIds::exchange(Communicator& parent) {
  TagSpace& tags = parent.engine().tags();
  const std::size_t ranks = parent.size();
  const std::size_t count =
      tags.ranges() < kFewestRanges
          ? 0
          : std::min({taken_ / kChildrenForEachSpare, kMostSpare, kMostSpareOfAll / ranks});
  std::vector<ContextId> own(count);
  std::vector<std::int64_t> indices(count);
  std::vector<int> all(count * ranks);
  for (std::size_t spare = 0; spare < count; ++spare) {
    own[spare] = tags.reserve();
    indices[spare] = own[spare].index();
  }
  ContextIds first;
  try {
    first = exchange_context_ids(parent, indices);
  } catch (...) {
    for (ContextId& id : own) id.retire();  // Others may have heard of it.
    throw;
  }
  const std::vector<std::int64_t> by_rank = std::exchange(first.extras, {});
  if (std::ranges::count(by_rank, ContextId::kNone) > 0) return first;
  for (std::size_t at = 0; at < by_rank.size(); ++at)
    all[at % count * ranks + at / count] = static_cast<int>(by_rank[at]);
  own_ = std::move(own);
  all_ = std::move(all);
  return first;
}

}  // namespace icc::core
