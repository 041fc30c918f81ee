// The _NT calls that make derived types and user operators, and register them.
#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "ampi/ampi.h"
#include "icc/adjoint/registration.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

// The packed type of each type made here. Those that a tool registers remain its own.
auto& packed_types_made() {
  static auto* types = new std::unordered_map<MPI_Datatype, MPI_Datatype>;
  return *types;
}

void forget_registered_type(MPI_Datatype type) {
  unregister_type(type);
  auto made = packed_types_made().extract(type);
  if (made) check(MPI_Type_free(&made.mapped()));
}

MPI_Datatype packed_field_type(MPI_Datatype type) {
  const MPI_Datatype plain = plain_type_of(type);
  if (plain != type) return plain;
  const int row = derivedTypeIdx(type);
  return isDerivedType(row) ? getDTypeData()->packed_types[row] : type;
}

// The same blocks end to end, with plain numbers for active ones.
TypeShape make_packed_shape(const TypeBlocks& blocks) {
  TypeShape packed{.blocks = blocks};
  for (int i = 0; i < blocks.count(); ++i) {
    const MPI_Datatype field = packed.blocks.types[i] = packed_field_type(blocks.types[i]);
    packed.blocks.displacements[i] = packed.extent;
    if (blocks.lengths[i] == 0) continue;

    // An unregistered field keeps its own gaps, and may reach below its address.
    const HostType& decoded = type_of(field);
    const MPI_Aint reach = (blocks.lengths[i] - 1) * decoded.extent;
    packed.blocks.displacements[i] -= decoded.true_lower_bound + std::min<MPI_Aint>(reach, 0);
    packed.extent += decoded.true_extent + std::abs(reach);
  }

  MPI_Datatype padded = MPI_DATATYPE_NULL;
  check(MPI_Type_create_struct(blocks.count(), packed.blocks.lengths.data(),
                               packed.blocks.displacements.data(), packed.blocks.types.data(),
                               &padded));
  const int code = MPI_Type_create_resized(padded, 0, packed.extent, &packed.type);
  MPI_Type_free(&padded);
  check(code);
  return packed;
}

// Registers a type that MPI has just made of these blocks, or else frees it.
void register_new_type(MPI_Datatype& type, const TypeBlocks& blocks) {
  TypeShape packed;
  try {
    // The handle's last owner may have gone through plain MPI_Type_free.
    forget_registered_type(type);
    TypeShape shape{type, blocks};
    check(MPI_Type_get_extent(type, &shape.lower_bound, &shape.extent));
    packed = make_packed_shape(blocks);
    check(MPI_Type_commit(&packed.type));
    append_type(*getDTypeData(), shape, packed);
    packed_types_made()[type] = packed.type;
  } catch (...) {
    unregister_type(type);
    if (packed.type != MPI_DATATYPE_NULL) MPI_Type_free(&packed.type);
    MPI_Type_free(&type);
    throw;
  }
}

TypeBlocks single_block(int length, MPI_Datatype type) {
  const MPI_Aint displacement = 0;
  return {1, &length, &displacement, &type};
}

// `construct` is the MPI call.
template <typename Construct>
void make_registered_type(const TypeBlocks& blocks, MPI_Datatype* newtype, Construct construct) {
  MPI_Datatype& result = required(newtype, "newtype");
  session();
  if (std::ranges::count(blocks.types, MPI_DATATYPE_NULL) > 0) {
    throw UsageError(MPI_ERR_TYPE,
                     "a type is MPI_DATATYPE_NULL; call AMPI_Init before using the active types");
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(construct(&type));
  register_new_type(type, blocks);
  result = type;
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Type_contiguous_NT(int count, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    make_registered_type(single_block(count, oldtype), newtype, [&](MPI_Datatype* type) {
      return MPI_Type_contiguous(count, oldtype, type);
    });
  });
}

int AMPI_Type_create_struct_NT(int count, int array_of_blocklengths[],
                               MPI_Aint array_of_displacements[], MPI_Datatype array_of_types[],
                               MPI_Datatype* newtype) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    const TypeBlocks blocks(count, array_of_blocklengths, array_of_displacements, array_of_types);
    make_registered_type(blocks, newtype, [&](MPI_Datatype* type) {
      return MPI_Type_create_struct(count, array_of_blocklengths, array_of_displacements,
                                    array_of_types, type);
    });
  });
}

int AMPI_Type_create_resized_NT(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,
                                MPI_Datatype* newtype) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    make_registered_type(single_block(1, oldtype), newtype, [&](MPI_Datatype* type) {
      return MPI_Type_create_resized(oldtype, lb, extent, type);
    });
  });
}

int AMPI_Type_commit_NT(MPI_Datatype* datatype) {
  return guarded(__func__, MPI_COMM_WORLD,
                 [&] { check(MPI_Type_commit(&required(datatype, "datatype"))); });
}

int AMPI_Type_free_NT(MPI_Datatype* datatype) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    const MPI_Datatype type = required(datatype, "datatype");
    if (plain_type_of(type) != type) {
      throw UsageError(MPI_ERR_TYPE,
                       "the active types are the library's; free only types that you made");
    }
    check(MPI_Type_free(datatype));
    forget_registered_type(type);
  });
}

int AMPI_Op_create_NT(MPI_User_function* function, int commute, MPI_Op* op) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    MPI_Op& result = required(op, "op");
    MPI_Op made = MPI_OP_NULL;
    check(MPI_Op_create(&required(function, "function"), commute, &made));
    try {
      unregister_operator(made);
      append_operator(*getUOpData(), made, function, commute);
    } catch (...) {
      MPI_Op_free(&made);
      throw;
    }
    result = made;
  });
}

int AMPI_Op_free_NT(MPI_Op* op) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    const MPI_Op handle = required(op, "op");
    check(MPI_Op_free(op));
    unregister_operator(handle);
  });
}
