// One of two pipelined binary trees that carry half of the vector each. The members after the root
// are numbered from 1 in the tree's order, so the odd ones are leaves. The twin numbers them one
// further round: who forwards in one tree rests in the other, and nobody sends more than n bytes.
// Cost with k segments a tree: (log p + k - 1) (2 alpha + n/k beta). Reversed, it needs a
// commutative operator.

#include <bit>
#include <cmath>

#include "icc/collectives/algorithms/building_block.h"
#include "icc/collectives/algorithms/pipeline.h"

namespace icc::core {
namespace {

void twin_tree_bcast(const Task& task, Script& script) {
  const Line& line = task.line;
  const int nodes = line.size() - 1;
  if (nodes == 0) return;
  const int turn = task.knobs.variant % 2;
  const auto rank_of = [&](int node) {
    return line[(task.root + 1 + (node - 1 + turn) % nodes) % line.size()];
  };
  // The top of the subtree that holds the nodes above `base` and below `base + 2 * height`.
  const auto top = [&](int base, int height) {
    while (height > 0 && base + height > nodes) height /= 2;
    return height > 0 ? base + height : 0;
  };
  const auto height_of = [](int node) { return node & -node; };
  const auto left = [&](int node) { return top(node - height_of(node), height_of(node) / 2); };
  const auto right = [&](int node) { return top(node, height_of(node) / 2); };

  int node = static_cast<int>(std::bit_floor<unsigned>(nodes));
  if (line.position() == task.root) {
    script.round(send(task.whole, rank_of(node)));
    return;
  }
  const int own = (line.behind(task.root) - 1 + nodes - turn) % nodes + 1;
  int parent = line[task.root];
  while (node != own) {
    parent = rank_of(node);
    node = own < node ? left(node) : right(node);
  }
  script.round(receive(task.whole, parent));
  for (const int child : {left(own), right(own)}) {
    if (child != 0) script.add(send(task.whole, rank_of(child)));
  }
}

Cost twin_tree_price(const LineModel& line, double bytes, const Knobs& knobs) {
  // Of the lines that share a node's link, only every other one forwards from that node.
  const int forwarding = (line.contenders() + 1) / 2;
  const double load = line.has_links() ? 2 + line.diameter() / 4 : 2 * forwarding;
  return price_pipeline(line, bytes, knobs,
                        {.depth = std::ceil(std::log2(line.size())),
                         .distance = std::max(1, line.size() / 4),
                         .link_load = load / line.contenders(),
                         .children = 2,
                         .messages_handled = line.contenders() > 1 ? 3 : 5});
}

}  // namespace

extern const BuildingBlock kTwinTreeBcast{
    .name = "twin_tree",
    .kind = Collective::bcast,
    .write = twin_tree_bcast,
    .price = twin_tree_price,
    .is_pipeline = true,
    .variants = 2,
    .suits = suits_pipeline,
};

}  // namespace icc::core
