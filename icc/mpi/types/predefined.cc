#include "icc/mpi/types/predefined.h"

#include <initializer_list>
#include <type_traits>

namespace icc::core {
namespace {

class Catalogue {
 public:
  void add(Family family, std::initializer_list<MPI_Datatype> handles) {
    for (MPI_Datatype handle : handles) {
      if (const int size = size_of(handle); size > 0) types.push_back({handle, {{family, size}}});
    }
  }

  void add_pair(MPI_Datatype handle, Number value, Number index) {
    if (size_of(handle) > 0) types.push_back({handle, {value, index}});
  }

  void add_twins(MPI_Datatype handle, Family family) {
    const Number half{family, size_of(handle) / 2};
    add_pair(handle, half, half);
  }

  std::vector<NamedType> types;

 private:
  // Zero for a type that the host names but lacks.
  static int size_of(MPI_Datatype handle) {
    int size = 0;
    if (handle != MPI_DATATYPE_NULL) PMPI_Type_size(handle, &size);
    return size;
  }
};

void add_c_types(Catalogue& all) {
  // The standard reduces no MPI_CHAR, but the hosts do and programs rely on it.
  all.add(std::is_signed_v<char> ? Family::c_signed : Family::c_unsigned, {MPI_CHAR});
  all.add(Family::c_signed, {MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG,
                             MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T});
  all.add(Family::c_unsigned,
          {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
           MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T});
  all.add(Family::fortran_integer, {MPI_AINT, MPI_OFFSET, MPI_COUNT});
  all.add(Family::byte, {MPI_BYTE});
  all.add(Family::none, {MPI_PACKED, MPI_WCHAR});
  all.add(Family::boolean, {MPI_C_BOOL});
  all.add(Family::real, {MPI_FLOAT, MPI_DOUBLE});
  all.add(Family::long_real, {MPI_LONG_DOUBLE});
  all.add(Family::complex, {MPI_C_COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX});
  all.add(Family::long_complex, {MPI_C_LONG_DOUBLE_COMPLEX});
#ifndef SMPI_H  // SimGrid's header misspells these.
  all.add(Family::boolean, {MPI_CXX_BOOL});
  all.add(Family::complex, {MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX});
  all.add(Family::long_complex, {MPI_CXX_LONG_DOUBLE_COMPLEX});
#endif

  constexpr Number kInt{Family::c_signed, sizeof(int)};
  all.add_pair(MPI_SHORT_INT, {Family::c_signed, sizeof(short)}, kInt);
  all.add_pair(MPI_2INT, kInt, kInt);
  all.add_pair(MPI_LONG_INT, {Family::c_signed, sizeof(long)}, kInt);
  all.add_pair(MPI_FLOAT_INT, {Family::real, sizeof(float)}, kInt);
  all.add_pair(MPI_DOUBLE_INT, {Family::real, sizeof(double)}, kInt);
  all.add_pair(MPI_LONG_DOUBLE_INT, {Family::long_real, sizeof(long double)}, kInt);
}

void add_fortran_types(Catalogue& all) {
  all.add(Family::none, {MPI_CHARACTER});
  all.add(Family::fortran_integer, {MPI_INTEGER});
  all.add(Family::fortran_logical, {MPI_LOGICAL});
  all.add(Family::real, {MPI_REAL, MPI_DOUBLE_PRECISION});
  all.add(Family::complex, {MPI_COMPLEX, MPI_DOUBLE_COMPLEX});
  all.add_twins(MPI_2INTEGER, Family::fortran_integer);
  all.add_twins(MPI_2REAL, Family::real);
  all.add_twins(MPI_2DOUBLE_PRECISION, Family::real);
}

// A host need not name these.
void add_sized_fortran_types(Catalogue& all) {
#ifdef MPI_INTEGER1
  all.add(Family::fortran_integer, {MPI_INTEGER1});
#endif
#ifdef MPI_INTEGER2
  all.add(Family::fortran_integer, {MPI_INTEGER2});
#endif
#ifdef MPI_INTEGER4
  all.add(Family::fortran_integer, {MPI_INTEGER4});
#endif
#ifdef MPI_INTEGER8
  all.add(Family::fortran_integer, {MPI_INTEGER8});
#endif
#ifdef MPI_INTEGER16
  all.add(Family::fortran_integer, {MPI_INTEGER16});
#endif
#ifdef MPI_LOGICAL1
  all.add(Family::fortran_logical, {MPI_LOGICAL1});
#endif
#ifdef MPI_LOGICAL2
  all.add(Family::fortran_logical, {MPI_LOGICAL2});
#endif
#ifdef MPI_LOGICAL4
  all.add(Family::fortran_logical, {MPI_LOGICAL4});
#endif
#ifdef MPI_LOGICAL8
  all.add(Family::fortran_logical, {MPI_LOGICAL8});
#endif
#ifdef MPI_LOGICAL16
  all.add(Family::fortran_logical, {MPI_LOGICAL16});
#endif
#ifdef MPI_REAL2
  all.add(Family::real, {MPI_REAL2});
#endif
#ifdef MPI_REAL4
  all.add(Family::real, {MPI_REAL4});
#endif
#ifdef MPI_REAL8
  all.add(Family::real, {MPI_REAL8});
#endif
#ifdef MPI_REAL16
  all.add(Family::real, {MPI_REAL16});
#endif
#ifdef MPI_COMPLEX4
  all.add(Family::complex, {MPI_COMPLEX4});
#endif
#ifdef MPI_COMPLEX8
  all.add(Family::complex, {MPI_COMPLEX8});
#endif
#ifdef MPI_COMPLEX16
  all.add(Family::complex, {MPI_COMPLEX16});
#endif
#ifdef MPI_COMPLEX32
  all.add(Family::complex, {MPI_COMPLEX32});
#endif
}

}  // namespace

std::vector<NamedType> named_types() {
  Catalogue all;
  add_c_types(all);
  add_fortran_types(all);
  add_sized_fortran_types(all);
  return all.types;
}

}  // namespace icc::core
