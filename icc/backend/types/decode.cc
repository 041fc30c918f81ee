#include "icc/backend/types/decode.h"

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "icc/backend/types/datatype.h"
#include "icc/transport/error.h"

namespace icc::core {
namespace {

void check(int status) {
  if (status == MPI_SUCCESS) return;
  throw Failure(Code::datatype_null, "the host MPI cannot describe a datatype; pass a valid one");
}

int small_size_of(MPI_Datatype type) {
  int size = 0;
  check(PMPI_Type_size(type, &size));
  return size;
}

std::int64_t large_size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  check(PMPI_Type_size_x(type, &size));
  return size;
}

std::int64_t extent_of(MPI_Datatype type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  check(PMPI_Type_get_extent(type, &lower_bound, &extent));
  return extent;
}

struct Envelope {
  explicit Envelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
    check(PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner));
#else
    check(PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
#endif
  }

  bool is_value_index() const {
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    return combiner == MPI_COMBINER_VALUE_INDEX;
#else
    return false;
#endif
  }

  bool is_predefined() const {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_INTEGER ||
           combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_COMPLEX ||
           is_value_index();
  }

  using Count = std::conditional_t<MPI_VERSION >= 4, MPI_Count, int>;
  Count integers = 0;
  Count addresses = 0;
  Count large_counts = 0;
  Count types = 0;
  int combiner = MPI_COMBINER_NAMED;
};

// A constructor's arguments, with the numbers in the order that it takes them.
class Arguments {
 public:
  Arguments(MPI_Datatype type, const Envelope& envelope) : types(envelope.types) {
    std::vector<int> integers(envelope.integers);
    std::vector<MPI_Aint> addresses(envelope.addresses);
    std::vector<MPI_Count> large(envelope.large_counts);
    numbers.reserve(integers.size() + addresses.size() + large.size());
#if MPI_VERSION >= 4
    check(PMPI_Type_get_contents_c(type, envelope.integers, envelope.addresses,
                                   envelope.large_counts, envelope.types, integers.data(),
                                   addresses.data(), large.data(), types.data()));
#else
    check(PMPI_Type_get_contents(type, envelope.integers, envelope.addresses, envelope.types,
                                 integers.data(), addresses.data(), types.data()));
#endif
    numbers.assign(integers.begin(), integers.end());
    numbers.insert(numbers.end(), addresses.begin(), addresses.end());
    // Only the two array constructors take plain integers ahead of their large counts.
    int ahead = 0;
    if (envelope.combiner == MPI_COMBINER_SUBARRAY) ahead = 1;
    if (envelope.combiner == MPI_COMBINER_DARRAY) ahead = 3;
    numbers.insert(numbers.begin() + ahead, large.begin(), large.end());
  }

  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  ~Arguments() {
    for (MPI_Datatype& type : types) {
      if (find_named(type) == nullptr && !Envelope(type).is_predefined()) PMPI_Type_free(&type);
    }
  }

  std::vector<std::int64_t> numbers;
  std::vector<MPI_Datatype> types;
};

// What a constructor builds on.
struct Item {
  TypeMap map;
  std::int64_t extent;

  TypeMap block(std::int64_t length) const { return repeated(map, length, extent); }
};

Item item_of(MPI_Datatype type) { return {type_map_of(type), extent_of(type)}; }

// The numbers are a count, one length or one for each block, and displacements in `unit`s.
TypeMap indexed(const std::vector<std::int64_t>& numbers, const Item& item, bool same_lengths,
                std::int64_t unit) {
  const std::int64_t count = numbers[0];
  const std::int64_t* displacements = numbers.data() + 1 + (same_lengths ? 1 : count);
  TypeMapList list;
  for (std::int64_t i = 0; i < count; ++i) {
    list.append(shifted(item.block(numbers[same_lengths ? 1 : 1 + i]), displacements[i] * unit));
  }
  return std::move(list).finish();
}

TypeMap structure(const Arguments& arguments) {
  const std::int64_t count = arguments.numbers[0];
  TypeMapList list;
  Item item{};
  for (std::int64_t i = 0; i < count; ++i) {
    if (i == 0 || arguments.types[i] != arguments.types[i - 1]) item = item_of(arguments.types[i]);
    list.append(shifted(item.block(arguments.numbers[1 + i]), arguments.numbers[1 + count + i]));
  }
  return std::move(list).finish();
}

TypeMap subarray(const std::vector<std::int64_t>& numbers, Item item) {
  const std::int64_t dimensions = numbers[0];
  const std::int64_t* sizes = &numbers[1];
  const std::int64_t* lengths = sizes + dimensions;
  const std::int64_t* starts = lengths + dimensions;
  const bool c_order = starts[dimensions] == MPI_ORDER_C;
  for (std::int64_t i = 0; i < dimensions; ++i) {
    const std::int64_t axis = c_order ? dimensions - 1 - i : i;
    item = {shifted(item.block(lengths[axis]), starts[axis] * item.extent),
            sizes[axis] * item.extent};
  }
  return item.map;
}

// One process's share of `size` items that are dealt out in blocks.
TypeMap dealt(const Item& item, std::int64_t size, std::int64_t block, std::int64_t processes,
              std::int64_t position) {
  const std::int64_t first = position * block;
  if (first >= size) return {};
  const std::int64_t period = processes * block;
  const std::int64_t whole = (size - first + period - block) / period;
  const std::int64_t rest = first + whole * period;
  TypeMapList list;
  list.append(
      shifted(repeated(item.block(block), whole, period * item.extent), first * item.extent));
  if (rest < size) list.append(shifted(item.block(size - rest), rest * item.extent));
  return std::move(list).finish();
}

TypeMap distributed_array(const std::vector<std::int64_t>& numbers, Item item) {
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
    item = {dealt(item, sizes[axis], block, grid[axis], position % grid[axis]),
            sizes[axis] * item.extent};
  }
  return item.map;
}

TypeMap derived_type_map(int combiner, const Arguments& arguments) {
  if (combiner == MPI_COMBINER_STRUCT) return structure(arguments);
  if (arguments.types.empty()) return {};
  const std::vector<std::int64_t>& numbers = arguments.numbers;
  const Item item = item_of(arguments.types[0]);
  switch (combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
      return item.map;
    case MPI_COMBINER_CONTIGUOUS:
      return item.block(numbers[0]);
    case MPI_COMBINER_VECTOR:
      return repeated(item.block(numbers[1]), numbers[0], numbers[2] * item.extent);
    case MPI_COMBINER_HVECTOR:
      return repeated(item.block(numbers[1]), numbers[0], numbers[2]);
    case MPI_COMBINER_INDEXED:
      return indexed(numbers, item, /*same_lengths=*/false, item.extent);
    case MPI_COMBINER_HINDEXED:
      return indexed(numbers, item, /*same_lengths=*/false, 1);
    case MPI_COMBINER_INDEXED_BLOCK:
      return indexed(numbers, item, /*same_lengths=*/true, item.extent);
    case MPI_COMBINER_HINDEXED_BLOCK:
      return indexed(numbers, item, /*same_lengths=*/true, 1);
    case MPI_COMBINER_SUBARRAY:
      return subarray(numbers, item);
    case MPI_COMBINER_DARRAY:
      return distributed_array(numbers, item);
    default:
      throw Failure(Code::datatype_null, "a datatype has the unknown combiner " +
                                             std::to_string(combiner) +
                                             "; build it with a constructor of MPI 3 or later");
  }
}

}  // namespace

TypeMap type_map_of(MPI_Datatype type) {
  if (const Datatype* named = find_named(type)) return named->element;
  const Envelope envelope(type);
  if (envelope.is_predefined()) return predefined_type_map(type, unnamed_meaning(type));
  return derived_type_map(envelope.combiner, Arguments(type, envelope));
}

bool visit_parts(MPI_Datatype type, const std::function<void(MPI_Datatype, std::int64_t)>& visit) {
  const Envelope envelope(type);
  if (envelope.is_predefined()) return false;
  const Arguments arguments(type, envelope);
  const bool is_struct = envelope.combiner == MPI_COMBINER_STRUCT;
  for (std::size_t i = 0; i < arguments.types.size(); ++i) {
    const std::int64_t size = large_size_of(arguments.types[i]);
    if (size == 0) continue;
    visit(arguments.types[i], is_struct ? arguments.numbers[1 + i] : large_size_of(type) / size);
  }
  return true;
}

TypeMap predefined_type_map(MPI_Datatype type, const Meaning& meaning) {
  const int size = small_size_of(type);
  // SimGrid counts a pair's padding as data.
  if (!meaning.is_pair() || size != meaning.value.size + meaning.index.size) return run_of(size);
  TypeMapList list;
  list.append(run_of(meaning.value.size));
  list.append(shifted(run_of(meaning.index.size), meaning.aligned_index_offset()));
  return std::move(list).finish();
}

Meaning unnamed_meaning(MPI_Datatype type) {
  const Envelope envelope(type);
  if (envelope.is_value_index()) {
    const Arguments pair(type, envelope);
    return {datatype_of(pair.types[0]).meaning.value, datatype_of(pair.types[1]).meaning.value};
  }
  switch (envelope.combiner) {
    case MPI_COMBINER_F90_INTEGER:
      return {{Family::fortran_integer, small_size_of(type)}};
    case MPI_COMBINER_F90_REAL:
      return {{Family::real, small_size_of(type)}};
    case MPI_COMBINER_F90_COMPLEX:
      return {{Family::complex, small_size_of(type)}};
    default:
      return {};
  }
}

}  // namespace icc::core
