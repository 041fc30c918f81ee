#include "icc/mpi/types/type_graph.h"

#include <unordered_map>

#include "icc/mpi/host_failure.h"

namespace icc::mpi {

TypeGraph::Node::Node(MPI_Datatype type) : TypeRecipe(type) {
  MPI_Count host_size = 0;
  MPI_Count lower_bound = 0;
  MPI_Count host_extent = 0;
  check(PMPI_Type_size_x(type, &host_size));
  check(PMPI_Type_get_extent_x(type, &lower_bound, &host_extent));
  size = host_size;
  extent = host_extent;
}

TypeGraph::TypeGraph(MPI_Datatype type) {
  // The nodes keep their parts' handles alive, so none comes to mean another type.
  std::unordered_map<MPI_Datatype, int> indices;
  nodes_.emplace_back(type);
  for (std::vector<int> path = {0}; !path.empty();) {
    Node& node = nodes_[path.back()];
    if (node.part_nodes.size() == node.parts.size()) {
      parts_first_.push_back(path.back());
      path.pop_back();
      continue;
    }
    const auto [part, is_new] =
        indices.try_emplace(node.parts[node.part_nodes.size()], static_cast<int>(nodes_.size()));
    node.part_nodes.push_back(part->second);
    if (!is_new) continue;
    nodes_.emplace_back(part->first);
    path.push_back(part->second);
  }
}

}  // namespace icc::mpi
