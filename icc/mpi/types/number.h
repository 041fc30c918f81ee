// What the elements of a predefined datatype mean to a predefined operator.
#pragma once

#include <cstdint>

namespace icc::core {

enum class Family : std::uint8_t {
  none,  // No predefined operator applies.
  c_signed,
  c_unsigned,
  fortran_integer,  // Also MPI_AINT, MPI_OFFSET and MPI_COUNT, which take the same operators.
  byte,
  boolean,
  fortran_logical,
  real,
  long_real,  // C's long double, which a Fortran real of the same size need not be.
  complex,
  long_complex,
};

struct Number {
  bool operator==(const Number&) const = default;

  Family family = Family::none;
  int size = 0;
};

// A number, or the value and index that MPI_MINLOC and MPI_MAXLOC take.
struct Meaning {
  Number value{};
  Number index{};

  bool is_pair() const { return index.family != Family::none; }

  bool is_integer() const {
    return !is_pair() && value.family >= Family::c_signed && value.family <= Family::byte;
  }

  // Where a C struct of the two has its index.
  int aligned_index_offset() const {
    return (value.size + index.size - 1) / index.size * index.size;
  }
};

}  // namespace icc::core
