// A datatype and all that it is made of, each once. It is built and walked without recursion, since
// programs nest types to any depth, and in time proportional to the constructors' arguments.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "icc/mpi/types/type_recipe.h"

namespace icc::mpi {

class TypeGraph {
 public:
  struct Node : TypeRecipe {
    explicit Node(MPI_Datatype type);

    std::int64_t size = 0;
    std::int64_t extent = 0;
    std::vector<int> part_nodes;  // The index of each of `parts`.
  };

  explicit TypeGraph(MPI_Datatype type);  // Throws HostFailure.

  const Node& operator[](int index) const { return nodes_[index]; }  // The type itself is first.

  // The type's Result, where make(node, the Results of its parts) gives each node's.
  template <typename Result, typename Make>
  Result fold(Make make) const {
    std::vector<std::optional<Result>> results(nodes_.size());
    std::vector<std::int64_t> uses(nodes_.size());
    for (const Node& node : nodes_) {
      for (const int part : node.part_nodes) ++uses[part];
    }
    std::vector<const Result*> parts;
    for (const int index : parts_first_) {
      const Node& node = nodes_[index];
      parts.clear();
      for (const int part : node.part_nodes) parts.push_back(&*results[part]);
      results[index].emplace(make(node, std::span<const Result* const>(parts)));
      for (const int part : node.part_nodes) {
        if (--uses[part] == 0) results[part].reset();
      }
    }
    return std::move(*results[0]);
  }

 private:
  std::deque<Node> nodes_;
  std::vector<int> parts_first_;
};

}  // namespace icc::mpi
