#include "icc/mpi/types/decode.h"

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "icc/base/failure.h"
#include "icc/mpi/host_failure.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/type_graph.h"

namespace icc::core {
namespace {

using Numbers = std::vector<std::int64_t>;

int size_of(MPI_Datatype type) {
  int size = 0;
  mpi::check(PMPI_Type_size(type, &size));
  return size;
}

// What a constructor builds on.
struct Item {
  TypeMap map;
  std::int64_t extent;

  TypeMap block(std::int64_t length, PartLists& lists) const {
    return repeated(map, length, extent, lists);
  }
};

TypeMap subarray(const Numbers& numbers, Item item, PartLists& lists) {
  const std::int64_t dimensions = numbers[0];
  const std::int64_t* sizes = &numbers[1];
  const std::int64_t* lengths = sizes + dimensions;
  const std::int64_t* starts = lengths + dimensions;
  const bool c_order = starts[dimensions] == MPI_ORDER_C;
  for (std::int64_t i = 0; i < dimensions; ++i) {
    const std::int64_t axis = c_order ? dimensions - 1 - i : i;
    item = {shifted(item.block(lengths[axis], lists), starts[axis] * item.extent),
            sizes[axis] * item.extent};
  }
  return item.map;
}

// One process's share of `size` items that are dealt out in blocks.
TypeMap dealt(const Item& item, std::int64_t size, std::int64_t block, std::int64_t processes,
              std::int64_t position, PartLists& lists) {
  const std::int64_t first = position * block;
  if (first >= size) return {};
  const std::int64_t period = processes * block;
  const std::int64_t whole = (size - first + period - block) / period;
  const std::int64_t rest = first + whole * period;
  TypeMapList list;
  list.append(shifted(repeated(item.block(block, lists), whole, period * item.extent, lists),
                      first * item.extent));
  if (rest < size) list.append(shifted(item.block(size - rest, lists), rest * item.extent));
  return std::move(list).finish(lists);
}

TypeMap distributed_array(const Numbers& numbers, Item item, PartLists& lists) {
  const std::int64_t rank = numbers[1];
  const std::int64_t dimensions = numbers[2];
  const std::int64_t* sizes = &numbers[3];
  const std::int64_t* distributions = sizes + dimensions;
  const std::int64_t* blocks = distributions + dimensions;
  const std::int64_t* grid = blocks + dimensions;
  const bool c_order = grid[dimensions] == MPI_ORDER_C;
  for (std::int64_t i = 0; i < dimensions; ++i) {
    const std::int64_t axis = c_order ? dimensions - 1 - i : i;
    std::int64_t position = rank;  // The grid is in row-major order, whatever the array's.
    for (std::int64_t later = axis + 1; later < dimensions; ++later) position /= grid[later];
    std::int64_t block = blocks[axis];
    if (distributions[axis] == MPI_DISTRIBUTE_NONE || block == MPI_DISTRIBUTE_DFLT_DARG) {
      block = distributions[axis] == MPI_DISTRIBUTE_CYCLIC
                  ? 1
                  : (sizes[axis] + grid[axis] - 1) / grid[axis];
    }
    item = {dealt(item, sizes[axis], block, grid[axis], position % grid[axis], lists),
            sizes[axis] * item.extent};
  }
  return item.map;
}

TypeMap derived_type_map(const mpi::TypeRecipe& recipe, std::span<const Item* const> parts,
                         PartLists& lists) {
  if (parts.empty()) return {};
  const Numbers& numbers = recipe.numbers;
  const Item& item = *parts[0];
  switch (recipe.combiner) {
    case MPI_COMBINER_VECTOR:
      return repeated(item.block(numbers[1], lists), numbers[0], numbers[2] * item.extent, lists);
    case MPI_COMBINER_HVECTOR:
      return repeated(item.block(numbers[1], lists), numbers[0], numbers[2], lists);
    case MPI_COMBINER_SUBARRAY:
      return subarray(numbers, item, lists);
    case MPI_COMBINER_DARRAY:
      return distributed_array(numbers, item, lists);
    // These have no more blocks than arguments.
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
    case MPI_COMBINER_CONTIGUOUS:
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT: {
      TypeMapList list;
      recipe.for_each_block(item.extent, [&](int part, std::int64_t offset, std::int64_t count) {
        list.append(shifted(parts[part]->block(count, lists), offset));
      });
      return std::move(list).finish(lists);
    }
    default:
      throw Failure(Code::datatype_null, "a datatype has the unknown combiner " +
                                             std::to_string(recipe.combiner) +
                                             "; build it with a constructor of MPI 3 or later");
  }
}

}  // namespace

TypeMap type_map_of(MPI_Datatype type, PartLists& lists) {
  const auto decode = [&](const mpi::TypeGraph::Node& node, std::span<const Item* const> parts) {
    return Item{node.is_predefined
                    ? predefined_type_map(node.handle, meaning_of(node.handle), lists)
                    : derived_type_map(node, parts, lists),
                node.extent};
  };
  return mpi::TypeGraph(type).fold<Item>(decode).map;
}

TypeMap predefined_type_map(MPI_Datatype type, const Meaning& meaning, PartLists& lists) {
  const int size = size_of(type);
  // SimGrid counts a pair's padding as data.
  if (!meaning.is_pair() || size != meaning.value.size + meaning.index.size) return run_of(size);
  TypeMapList list;
  list.append(run_of(meaning.value.size));
  list.append(shifted(run_of(meaning.index.size), meaning.aligned_index_offset()));
  return std::move(list).finish(lists);
}

Meaning meaning_of(MPI_Datatype type) {
  if (const HostType* named = find_named(type)) return named->meaning;
  if (!mpi::is_predefined(type)) return {};
  if (const std::vector<MPI_Datatype> pair = mpi::value_and_index_of(type); !pair.empty()) {
    return {meaning_of(pair[0]).value, meaning_of(pair[1]).value};
  }
  switch (mpi::TypeRecipe(type).combiner) {
    case MPI_COMBINER_F90_INTEGER:
      return {{Family::fortran_integer, size_of(type)}};
    case MPI_COMBINER_F90_REAL:
      return {{Family::real, size_of(type)}};
    case MPI_COMBINER_F90_COMPLEX:
      return {{Family::complex, size_of(type)}};
    default:
      return {};
  }
}

}  // namespace icc::core
