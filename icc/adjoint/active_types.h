// The active datatypes, and where a type that is derived from them has its active elements.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "icc/mpi/types/bridged.h"

namespace icc::ampi {

using bridged::HostType;

// The values are the marks on the runs of a type map.
enum class Kind : std::uint8_t { passive, floats, doubles };

// Neighbouring active elements, or passive bytes.
struct Field {
  std::int64_t offset;
  std::int64_t count;
  Kind kind;

  std::int64_t bytes_in_memory() const;
  std::int64_t packed_bytes() const { return count * unit(kind); }

  static std::int64_t unit(Kind kind) {
    return kind == Kind::passive ? 1 : kind == Kind::floats ? 4 : 8;
  }
};

struct Reals;

struct Fields {
  std::vector<Field> list;  // In the order in which they travel.
  std::int64_t packed_bytes = 0;
  mutable std::shared_ptr<const Reals> reals;  // Found when a transformed program first asks.
};

const HostType& unnamed_type(MPI_Datatype type);

// These two last as long as the type.
inline const HostType& type_of(MPI_Datatype type) {
  // A call asks about the same type several times.
  static constinit const HostType* latest = nullptr;
  if (latest != nullptr && latest->handle == type) return *latest;
  latest = bridged::find_named(type);
  return latest != nullptr ? *latest : unnamed_type(type);
}
const Fields& fields_of(const HostType& type);  // None unless it is active.

inline bool is_active(MPI_Datatype type) { return type_of(type).has_marks; }

inline std::int64_t packed_size(const HostType& type) {
  return type.has_marks ? fields_of(type).packed_bytes : type.size;
}

// The fields of `count` elements at `offset`, with those that touch joined.
std::vector<Field> fields_of_array(MPI_Datatype type, std::int64_t offset, std::int64_t count);

// Set AMPI_ADOUBLE and its like, for the current tool.
void make_active_datatypes();
void free_active_datatypes();

// MPI_DOUBLE for AMPI_ADOUBLE and so on. Other types stay as they are.
MPI_Datatype plain_type_of(MPI_Datatype type);

}  // namespace icc::ampi
