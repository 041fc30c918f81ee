#include "icc/gmr/repeats.h"

#include <algorithm>
#include <vector>

#include "icc/addon/packing.h"
#include "icc/gmr/gaps.h"
#include "icc/mpi/types/type_graph.h"

namespace icc::gmr {
namespace {

struct Block {
  std::int64_t offset;
  std::int64_t count;  // Of elements.
};

// In the order in which they travel. None if a darray is involved, which no vector call makes.
std::vector<Block> blocks_of(const Operand& operand) {
  struct Task {
    int node;
    Block block;
  };
  const mpi::TypeGraph graph(operand.type().handle);
  std::vector<Block> blocks;
  for (std::vector<Task> tasks = {{0, {0, operand.count}}}; !tasks.empty();) {
    const Task task = tasks.back();
    tasks.pop_back();
    const mpi::TypeGraph::Node& node = graph[task.node];
    const Block block = task.block;
    if (block.count == 0 || node.size == 0) continue;
    if (node.is_predefined) {
      blocks.push_back(block);
      continue;
    }
    if (!node.has_blocks()) return {};
    tasks.push_back({task.node, {block.offset + node.extent, block.count - 1}});
    const std::ptrdiff_t first = std::ssize(tasks);
    node.for_each_block(graph[node.part_nodes[0]].extent,
                        [&](int part, std::int64_t offset, std::int64_t count) {
                          tasks.push_back({node.part_nodes[part], {block.offset + offset, count}});
                        });
    std::reverse(tasks.begin() + first, tasks.end());
  }
  return blocks;
}

bool any_overlap(std::vector<Block> blocks, const TypeFacts& element) {
  if (!std::ranges::is_sorted(blocks, {}, &Block::offset))
    std::ranges::sort(blocks, {}, &Block::offset);
  return std::ranges::adjacent_find(blocks, [&](Block first, Block second) {
           return first.offset + (first.count - 1) * element.extent + element.true_extent >
                  second.offset;
         }) != blocks.end();
}

}  // namespace

bool accumulate_if_repeated(const Access& access,
                            const std::function<void(const Access&, std::int64_t)>& transfer,
                            const std::function<void()>& complete) {
  const TypeFacts& element = *access.target.type().element;
  const std::vector<Block> blocks = blocks_of(access.target);
  if (!any_overlap(blocks, element)) return false;

  const std::int64_t bytes = addon::packed_length(access.target.bytes());
  const int count = static_cast<int>(bytes / element.size);
  std::vector<std::byte> packed(bytes);
  std::vector<std::byte> sources(count * element.extent);
  std::vector<std::byte> results(sources.size());
  pack_operand(*access.source, access.source->buffer, packed.data());
  addon::unpack(sources.data(), count, element.handle, packed.data(), bytes);
  std::int64_t done = 0;
  for (const Block block : blocks) {
    const int length = static_cast<int>(block.count);
    const Operand source(&sources[done], length, element.handle);
    const Operand result(&results[done], length, element.handle);
    const Operand target(nullptr, length, element.handle);
    transfer({&source, access.result != nullptr ? &result : nullptr, target, access.op},
             block.offset);
    done += length * element.extent;
  }
  complete();
  if (access.result != nullptr) {
    addon::pack(results.data(), count, element.handle, packed.data(), bytes);
    unpack_operand(*access.result, access.result->buffer, packed.data());
  }
  return true;
}

}  // namespace icc::gmr
