// Visits a datatype and all that it is made of, each once. There is no recursion, since programs
// nest types to any depth, and the time is proportional to the constructors' arguments.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "icc/mpi/types/type_constructor.h"

namespace icc::mpi {

// How often the type holds that part, which must not be empty.
inline std::int64_t copies_of_part(const TypeConstructor& type, std::size_t part) {
  if (type.combiner == MPI_COMBINER_STRUCT) return type.numbers[1 + part];
  return size_of(type.handle) / size_of(type.parts[part]);
}

// The type's Result, where make(constructor, the Results of its parts) gives each type's.
template <typename Result, typename Make>
Result fold_type(MPI_Datatype type, Make make) {
  struct Node {
    Node(MPI_Datatype handle, Node* first_user) : constructor(handle), parent(first_user) {}

    TypeConstructor constructor;
    Node* parent;
    std::vector<const Result*> parts;
    Result result;
  };
  // The constructors keep their parts' handles alive, so none comes to mean another type.
  std::unordered_map<MPI_Datatype, Node> nodes;
  for (Node* node = &nodes.try_emplace(type, type, nullptr).first->second;;) {
    if (node->parts.size() < node->constructor.parts.size()) {
      MPI_Datatype handle = node->constructor.parts[node->parts.size()];
      const auto [part, is_new] = nodes.try_emplace(handle, handle, node);
      node->parts.push_back(&part->second.result);
      if (is_new) node = &part->second;
      continue;
    }
    node->result = make(node->constructor, node->parts);
    if (node->parent == nullptr) return node->result;
    node = node->parent;
  }
}

}  // namespace icc::mpi
