#include "icc/adjoint/active_types.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"
#include "icc/mpi/fortran.h"

AMPI_BEGIN_DECLARATIONS
MPI_Datatype AMPI_ADOUBLE = MPI_DATATYPE_NULL;
MPI_Datatype AMPI_AFLOAT = MPI_DATATYPE_NULL;
MPI_Datatype AMPI_ADOUBLE_PRECISION = MPI_DATATYPE_NULL;
MPI_Datatype AMPI_AREAL = MPI_DATATYPE_NULL;
#ifdef ICC_HAS_FORTRAN
std::array<MPI_Fint, 2> active_types_;  // NOLINT: the common block of ampif.h.
#endif
AMPI_END_DECLARATIONS

namespace icc::ampi {
namespace {

struct ActiveType {
  MPI_Datatype* handle;
  Kind kind;
};

constexpr std::array<ActiveType, 4> kActiveTypes = {{{&AMPI_ADOUBLE, Kind::doubles},
                                                     {&AMPI_AFLOAT, Kind::floats},
                                                     {&AMPI_ADOUBLE_PRECISION, Kind::doubles},
                                                     {&AMPI_AREAL, Kind::floats}}};

[[gnu::always_inline]] inline void append(std::vector<Field>& all, Field field) {
  if (!all.empty() && all.back().kind == field.kind &&
      all.back().offset + all.back().bytes_in_memory() == field.offset) {
    all.back().count += field.count;
  } else {
    all.push_back(field);
  }
}

}  // namespace

std::int64_t Field::bytes_in_memory() const {
  if (kind == Kind::passive) return count;
  return count *
         static_cast<std::int64_t>(kind == Kind::floats ? tool().float_size : tool().double_size);
}

const HostType& unnamed_type(MPI_Datatype type) {
  if (type != MPI_DATATYPE_NULL) return bridged::decoded_datatype(type);
  throw UsageError(MPI_ERR_TYPE,
                   "the datatype is null; pass one, and call AMPI_Init before using AMPI_ADOUBLE");
}

const Fields& fields_of(const HostType& type) {
  if (type.marked_fields == nullptr) {
    Fields fields;
    const auto add = [&](std::int64_t offset, std::int64_t bytes, int mark) {
      Field field{offset, 1, static_cast<Kind>(mark)};
      field.count = bytes / field.bytes_in_memory();
      append(fields.list, field);
      fields.packed_bytes += field.packed_bytes();
    };
    if (type.has_marks) core::for_each_run(type.map, add);
    type.marked_fields = std::make_shared<Fields>(std::move(fields));
  }
  return *static_cast<const Fields*>(type.marked_fields.get());
}

std::vector<Field> fields_of_array(MPI_Datatype type, std::int64_t offset, std::int64_t count) {
  const HostType& decoded = type_of(type);
  const std::vector<Field>& fields = fields_of(decoded).list;
  const bool is_one_run = fields.size() == 1 && fields[0].bytes_in_memory() == decoded.extent;
  std::vector<Field> all;
  for (std::int64_t done = 0; done < count; done += is_one_run ? count : 1) {
    for (Field field : fields) {
      field.offset += offset + done * decoded.extent;
      if (is_one_run) field.count *= count;
      append(all, field);
    }
  }
  return all;
}

void make_active_datatypes() {
  for (const ActiveType& active : kActiveTypes) {
    // With the element's size and alignment, MPI pads a struct of them as the compiler does.
    const auto bytes = static_cast<int>(Field{0, 1, active.kind}.bytes_in_memory());
    const int alignment = std::min(bytes & -bytes, static_cast<int>(tool().alignment));
    const int word = alignment >= 8 ? 8 : alignment >= 4 ? 4 : 1;
    MPI_Datatype filler = word == 8 ? MPI_DOUBLE : word == 4 ? MPI_FLOAT : MPI_BYTE;
    check(MPI_Type_create_hvector(1, bytes / word,
                                  core::marking_stride(static_cast<int>(active.kind)), filler,
                                  active.handle));
    check(MPI_Type_commit(active.handle));
  }
#ifdef ICC_HAS_FORTRAN
  // Fortran has no tool with elements of its own.
  active_types_ = {MPI_Type_c2f(MPI_DOUBLE_PRECISION), MPI_Type_c2f(MPI_REAL)};
#endif
}

void free_active_datatypes() {
  for (const ActiveType& active : kActiveTypes) check(MPI_Type_free(active.handle));
}

MPI_Datatype plain_type_of(MPI_Datatype type) {
  for (const ActiveType& active : kActiveTypes) {
    if (type != *active.handle || type == MPI_DATATYPE_NULL) continue;
    return active.kind == Kind::floats ? MPI_FLOAT : MPI_DOUBLE;
  }
  return type;
}

}  // namespace icc::ampi
