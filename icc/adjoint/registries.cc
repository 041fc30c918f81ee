// The tables of derived types and of user operators. They call no MPI.
#include "ampi/registries.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "icc/adjoint/registration.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

derivedTypeData type_table;
userDefinedOpData operator_table;

template <typename Visit>
void for_each_array_column(derivedTypeData& table, Visit visit) {
  visit(table.arrays_of_blocklengths);
  visit(table.arrays_of_displacements);
  visit(table.arrays_of_types);
  visit(table.arrays_of_p_blocklengths);
  visit(table.arrays_of_p_displacements);
  visit(table.arrays_of_p_types);
}

template <typename Visit>
void for_each_column(derivedTypeData& table, Visit visit) {
  for_each_array_column(table, visit);
  visit(table.num_actives);
  visit(table.first_active_blocks);
  visit(table.last_active_blocks);
  visit(table.last_active_block_lengths);
  visit(table.derived_types);
  visit(table.counts);
  visit(table.lbs);
  visit(table.extents);
  visit(table.packed_types);
  visit(table.p_extents);
}

template <typename Visit>
void for_each_column(userDefinedOpData& table, Visit visit) {
  visit(table.ops);
  visit(table.functions);
  visit(table.commutes);
}

template <typename Table>
void make_room_for_row(Table& table) {
  if (table.size < table.preAlloc) return;
  if (table.size > INT_MAX / 2) throw std::bad_alloc();
  const int capacity = std::max(16, 2 * table.size);
  for_each_column(table, [&]<typename Cell>(Cell*& column) {
    void* larger = std::realloc(column, capacity * sizeof(Cell));
    if (larger == nullptr) throw std::bad_alloc();
    column = static_cast<Cell*>(larger);
  });
  table.preAlloc = capacity;
}

template <typename Table>
void erase_row(Table& table, int row) {
  for_each_column(
      table, [&](auto* column) { std::copy(column + row + 1, column + table.size, column + row); });
  --table.size;
}

template <typename Table>
void free_columns(Table& table) {
  for_each_column(table, [](auto* column) { std::free(column); });
  table = {};
}

void free_arrays_of_row(int row) {
  for_each_array_column(type_table, [&](auto* column) { delete[] column[row]; });
}

// MPI reuses handles, so of two entries for one the older is stale.
template <typename Handle>
int newest_row(const Handle* column, int size, Handle handle) {
  int row = size - 1;
  while (row >= 0 && column[row] != handle) --row;
  return row;
}

// Where a type's active elements lie. First and last go by the order of its blocks.
struct ActiveFields {
  std::int64_t count = 0;
  MPI_Aint first_block = 0;
  MPI_Aint last_block = 0;
  int last_length = 0;
};

ActiveFields active_fields_of_unregistered(MPI_Datatype type, int length) {
  if (running == nullptr || type == MPI_DATATYPE_NULL) return {};
  const HostType& decoded = type_of(type);
  ActiveFields all;
  for (const Field& field : fields_of(decoded).list) {
    if (field.kind == Kind::passive) continue;
    if (all.count == 0) all.first_block = field.offset;
    all = {all.count + length * field.count, all.first_block,
           (length - 1) * decoded.extent + field.offset, static_cast<int>(field.count)};
  }
  return all;
}

ActiveFields active_fields_of_block(const derivedTypeData& table, MPI_Datatype type, int length) {
  if (plain_type_of(type) != type) return {length, 0, 0, length};
  const int row = newest_row(table.derived_types, table.size, type);
  if (row < 0) return active_fields_of_unregistered(type, length);
  return {std::int64_t{length} * table.num_actives[row], table.first_active_blocks[row],
          (length - 1) * table.extents[row] + table.last_active_blocks[row],
          table.last_active_block_lengths[row]};
}

ActiveFields active_fields_of(const derivedTypeData& table, const TypeBlocks& blocks) {
  ActiveFields all;
  for (int i = 0; i < blocks.count(); ++i) {
    const ActiveFields block = active_fields_of_block(table, blocks.types[i], blocks.lengths[i]);
    if (block.count == 0) continue;
    if (all.count == 0) all.first_block = blocks.displacements[i] + block.first_block;
    all.last_block = blocks.displacements[i] + block.last_block;
    all.last_length = block.last_length;
    all.count += block.count;
    if (all.count > INT_MAX) {
      throw UsageError(
          MPI_ERR_COUNT,
          "the type has more than 2147483647 active elements; send several of a smaller "
          "type");
    }
  }
  return all;
}

template <typename Cell>
std::unique_ptr<Cell[]> array_copy_of(const std::vector<Cell>& cells) {
  auto copy = std::make_unique<Cell[]>(cells.size());
  std::copy(cells.begin(), cells.end(), copy.get());
  return copy;
}

}  // namespace

TypeBlocks::TypeBlocks(int count, const int* block_lengths, const MPI_Aint* block_displacements,
                       const MPI_Datatype* block_types) {
  if (count < 0) {
    throw UsageError(MPI_ERR_COUNT, "count is " + std::to_string(count) + "; pass 0 or more");
  }
  if (count == 0) return;
  lengths.assign(block_lengths, &required(block_lengths, "an array of block lengths") + count);
  displacements.assign(block_displacements,
                       &required(block_displacements, "an array of displacements") + count);
  types.assign(block_types, &required(block_types, "an array of types") + count);
  for (const int length : lengths) {
    if (length >= 0) continue;
    throw UsageError(MPI_ERR_COUNT,
                     "a block's length is " + std::to_string(length) + "; pass 0 or more");
  }
}

void append_type(derivedTypeData& table, const TypeShape& shape, const TypeShape& packed) {
  const ActiveFields active = active_fields_of(table, shape.blocks);
  auto lengths = array_copy_of(shape.blocks.lengths);
  auto displacements = array_copy_of(shape.blocks.displacements);
  auto types = array_copy_of(shape.blocks.types);
  auto packed_lengths = array_copy_of(packed.blocks.lengths);
  auto packed_displacements = array_copy_of(packed.blocks.displacements);
  auto packed_types = array_copy_of(packed.blocks.types);
  make_room_for_row(table);

  const int row = table.size++;
  table.num_actives[row] = static_cast<int>(active.count);
  table.first_active_blocks[row] = active.first_block;
  table.last_active_blocks[row] = active.last_block;
  table.last_active_block_lengths[row] = active.last_length;
  table.derived_types[row] = shape.type;
  table.counts[row] = shape.blocks.count();
  table.arrays_of_blocklengths[row] = lengths.release();
  table.arrays_of_displacements[row] = displacements.release();
  table.arrays_of_types[row] = types.release();
  table.lbs[row] = shape.lower_bound;
  table.extents[row] = shape.extent;
  table.packed_types[row] = packed.type;
  table.arrays_of_p_blocklengths[row] = packed_lengths.release();
  table.arrays_of_p_displacements[row] = packed_displacements.release();
  table.arrays_of_p_types[row] = packed_types.release();
  table.p_extents[row] = packed.extent;
}

void append_operator(userDefinedOpData& table, MPI_Op op, MPI_User_function* function,
                     int commute) {
  make_room_for_row(table);
  const int row = table.size++;
  table.ops[row] = op;
  table.functions[row] = function;
  table.commutes[row] = commute;
}

void unregister_type(MPI_Datatype type) {
  for (int row = derivedTypeIdx(type); row >= 0; row = derivedTypeIdx(type)) {
    free_arrays_of_row(row);
    erase_row(type_table, row);
  }
}

void unregister_operator(MPI_Op op) {
  for (int row = userDefinedOpIdx(op); row >= 0; row = userDefinedOpIdx(op)) {
    erase_row(operator_table, row);
  }
}

}  // namespace icc::ampi

using namespace icc::ampi;

derivedTypeData* getDTypeData() { return &type_table; }

userDefinedOpData* getUOpData() { return &operator_table; }

void releaseDTypeData() {
  for (int row = 0; row < type_table.size; ++row) free_arrays_of_row(row);
  free_columns(type_table);
}

void releaseUOpData() { free_columns(operator_table); }

void addDTypeData(derivedTypeData* dat, int count, int array_of_blocklengths[],
                  MPI_Aint array_of_displacements[], MPI_Datatype array_of_types[],
                  MPI_Aint lower_bound, MPI_Aint extent, int array_of_p_blocklengths[],
                  MPI_Aint array_of_p_displacements[], MPI_Datatype array_of_p_types[],
                  MPI_Aint p_extent, MPI_Datatype* newtype, MPI_Datatype* packed_type) {
  fatal_on_failure(__func__, [&] {
    const TypeShape shape{required(newtype, "newtype"),
                          {count, array_of_blocklengths, array_of_displacements, array_of_types},
                          lower_bound,
                          extent};
    const TypeShape packed{
        required(packed_type, "packed_type"),
        {count, array_of_p_blocklengths, array_of_p_displacements, array_of_p_types},
        0,
        p_extent};
    append_type(required(dat, "dat"), shape, packed);
  });
}

void addUOpData(userDefinedOpData* dat, MPI_Op* op, MPI_User_function* function, int commute) {
  fatal_on_failure(__func__, [&] {
    append_operator(required(dat, "dat"), required(op, "op"), function, commute);
  });
}

int derivedTypeIdx(MPI_Datatype datatype) {
  return newest_row(type_table.derived_types, type_table.size, datatype);
}

int userDefinedOpIdx(MPI_Op op) { return newest_row(operator_table.ops, operator_table.size, op); }

int isDerivedType(int dt_idx) { return dt_idx != -1; }

int isUserDefinedOp(int uop_idx) { return uop_idx != -1; }
