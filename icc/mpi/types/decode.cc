#include "icc/mpi/types/decode.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "icc/base/failure.h"
#include "icc/mpi/host_failure.h"
#include "icc/mpi/types/type_graph.h"

namespace icc::core {
namespace {

// Bounds the recursion and the time that decode_short takes.
constexpr int kMostShortConstructors = 8;

using Numbers = std::span<const std::int64_t>;
using Parts = std::span<const DecodedType* const>;

TypeMap subarray(Numbers numbers, DecodedType item, PartLists& lists) {
  const std::int64_t dimensions = numbers[0];
  const std::int64_t* sizes = &numbers[1];
  const std::int64_t* lengths = sizes + dimensions;
  const std::int64_t* starts = lengths + dimensions;
  const bool c_order = starts[dimensions] == MPI_ORDER_C;
  for (std::int64_t i = 0; i < dimensions; ++i) {
    const std::int64_t axis = c_order ? dimensions - 1 - i : i;
    item.map = shifted(item.block(lengths[axis], lists), starts[axis] * item.extent);
    item.extent *= sizes[axis];
  }
  return item.map;
}

// One process's share of `size` items that are dealt out in blocks.
TypeMap dealt(const DecodedType& item, std::int64_t size, std::int64_t block,
              std::int64_t processes, std::int64_t position, PartLists& lists) {
  const std::int64_t first = position * block;
  if (first >= size) return {};
  const std::int64_t period = processes * block;
  const std::int64_t whole = (size - first + period - block) / period;
  const std::int64_t rest = first + whole * period;
  TypeMapList list(2, lists);
  list.append(shifted(repeated(item.block(block, lists), whole, period * item.extent, lists),
                      first * item.extent));
  if (rest < size) list.append(shifted(item.block(size - rest, lists), rest * item.extent));
  return list.finish();
}

TypeMap distributed_array(Numbers numbers, DecodedType item, PartLists& lists) {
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

// For the constructors that list their blocks.
TypeMap joined_blocks(int combiner, Numbers numbers, Parts parts, PartLists& lists) {
  const bool is_struct = combiner == MPI_COMBINER_STRUCT;
  const bool lengths_differ =
      is_struct || combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED;
  const bool counts_elements =
      combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
  const std::int64_t* const places = numbers.data() + 1 + (lengths_differ ? numbers[0] : 1);
  const DecodedType& item = *parts[0];
  const bool is_one_type = std::ranges::count(parts, &item) == std::ssize(parts);
  const bool blocks_are_runs =
      item.map.size() == item.extent || (!lengths_differ && numbers[1] == 1);
  if (is_one_type && item.map.is_run() && !item.has_marks && blocks_are_runs) {
    const RunBlocks blocks{.displacements = {places, places + numbers[0]},
                           .displacement_unit = counts_elements ? item.extent : 1,
                           .lengths = numbers.data() + 1,
                           .lengths_differ = lengths_differ,
                           .item_size = item.map.size()};
    return shifted(joined_runs(blocks, lists), item.map.displacement);
  }
  TypeMapList list(numbers[0], lists);
  for (std::int64_t block = 0; block < numbers[0]; ++block) {
    const DecodedType& part = *parts[is_struct ? block : 0];
    list.append(shifted(part.block(numbers[lengths_differ ? 1 + block : 1], lists),
                        counts_elements ? places[block] * part.extent : places[block]));
  }
  return list.finish();
}

TypeMap derived_type_map(int combiner, Numbers numbers, Parts parts, PartLists& lists) {
  const DecodedType& item = *parts[0];
  switch (combiner) {
    case MPI_COMBINER_VECTOR:
      return repeated(item.block(numbers[1], lists), numbers[0], numbers[2] * item.extent, lists);
    case MPI_COMBINER_HVECTOR:
      return repeated(item.block(numbers[1], lists), numbers[0], numbers[2], lists);
    case MPI_COMBINER_SUBARRAY:
      return subarray(numbers, item, lists);
    case MPI_COMBINER_DARRAY:
      return distributed_array(numbers, item, lists);
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
      return item.map;
    case MPI_COMBINER_CONTIGUOUS:
      return item.block(numbers[0], lists);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
      return joined_blocks(combiner, numbers, parts, lists);
    default:
      throw Failure(Code::datatype_null, "a datatype has the unknown combiner " +
                                             std::to_string(combiner) +
                                             "; build it with a constructor of MPI 3 or later");
  }
}

// Of a derived type.
void decode(MPI_Datatype handle, int combiner, Numbers numbers, Parts parts, PartLists& lists,
            DecodedType& type) {
  mpi::check(PMPI_Type_get_extent(handle, &type.lower_bound, &type.extent));
  if (parts.empty()) return;
  type.map = derived_type_map(combiner, numbers, parts, lists);
  type.element = parts[0]->element;
  for (const DecodedType* part : parts) {
    if (part->element != type.element) type.element = nullptr;
    type.has_marks |= part->has_marks;
  }
  const bool is_section = combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY;
  type.is_disjoint = type.map.is_run() || (is_section && parts[0]->map.is_run() &&
                                           parts[0]->map.size() <= parts[0]->extent);
  for (int mark = 1; mark <= kMarks && combiner == MPI_COMBINER_HVECTOR; ++mark) {
    if (numbers[0] != 1 || numbers[2] != marking_stride(mark)) continue;
    type.map.mark = mark;
    type.has_marks = true;
  }
}

// `budget` is how many more constructors it may read.
bool decode_within(int& budget, MPI_Datatype handle, PartLists& lists, DecodedType& type) {
  if (--budget < 0) return false;
  const mpi::ShortConstructor constructor(handle);
  if (constructor.parts.empty()) return false;
  std::array<const DecodedType*, mpi::ShortConstructor::kMostParts> parts;
  std::size_t count = 0;
  for (MPI_Datatype part : constructor.parts) {
    parts[count] = find_named(part);
    if (parts[count] == nullptr) {
      DecodedType* const derived = std::construct_at(lists.allocate<DecodedType>(1));
      if (!decode_within(budget, part, lists, *derived)) return false;
      parts[count] = derived;
    }
    ++count;
  }
  decode(handle, constructor.combiner, constructor.numbers, {parts.data(), count}, lists, type);
  return true;
}

}  // namespace

bool decode_short(MPI_Datatype type, PartLists& lists, DecodedType& decoded) {
  int budget = kMostShortConstructors;
  return decode_within(budget, type, lists, decoded);
}

DecodedType decode_derived(MPI_Datatype type, PartLists& lists) {
  return mpi::fold_type<DecodedType>(
      type, [&](const mpi::TypeConstructor& node, Parts parts) -> DecodedType {
        if (node.is_predefined) return decoded_datatype(node.handle);
        DecodedType decoded;
        decode(node.handle, node.combiner, node.numbers, parts, lists, decoded);
        return decoded;
      });
}

TypeMap predefined_type_map(MPI_Datatype type, const Meaning& meaning, PartLists& lists) {
  const std::int64_t size = mpi::size_of(type);
  // SimGrid counts a pair's padding as data.
  if (!meaning.is_pair() || size != meaning.value.size + meaning.index.size) return run_of(size);
  TypeMapList list(2, lists);
  list.append(run_of(meaning.value.size));
  list.append(shifted(run_of(meaning.index.size), meaning.aligned_index_offset()));
  return list.finish();
}

Meaning meaning_of_unnamed(MPI_Datatype type) {
  const mpi::TypeConstructor constructor(type);
  if (const std::vector<MPI_Datatype>& pair = constructor.value_and_index; !pair.empty()) {
    return {decoded_datatype(pair[0]).meaning.value, decoded_datatype(pair[1]).meaning.value};
  }
  const auto size = static_cast<int>(mpi::size_of(type));
  switch (constructor.combiner) {
    case MPI_COMBINER_F90_INTEGER:
      return {{Family::fortran_integer, size}};
    case MPI_COMBINER_F90_REAL:
      return {{Family::real, size}};
    case MPI_COMBINER_F90_COMPLEX:
      return {{Family::complex, size}};
    default:
      return {};
  }
}

}  // namespace icc::core
