// The constructor and the arguments that made an MPI datatype.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace icc::mpi {

// These throw HostFailure.
bool is_predefined(MPI_Datatype type);
std::int64_t size_of(MPI_Datatype type);

class TypeConstructor {
 public:
  explicit TypeConstructor(MPI_Datatype type);  // A predefined type has no numbers, and no parts.
  ~TypeConstructor();
  TypeConstructor(const TypeConstructor&) = delete;
  TypeConstructor& operator=(const TypeConstructor&) = delete;

  MPI_Datatype handle;
  int combiner = MPI_COMBINER_NAMED;
  bool is_predefined = false;
  std::vector<std::int64_t> numbers;          // In the order in which the constructor takes them.
  std::vector<MPI_Datatype> value_and_index;  // Of a pair from MPI_Type_get_value_index.
  std::vector<MPI_Datatype> parts;            // They last while both this and the type itself do.

 private:
  bool owns_parts_ = false;
};

// The same without allocating, for a derived type whose constructor has few arguments.
class ShortConstructor {
 public:
  static constexpr int kMostNumbers = 129;  // An indexed type of 64 blocks.
  static constexpr int kMostParts = 8;

  explicit ShortConstructor(MPI_Datatype type);  // Any other type has no parts.
  ~ShortConstructor();
  ShortConstructor(const ShortConstructor&) = delete;
  ShortConstructor& operator=(const ShortConstructor&) = delete;

  int combiner = MPI_COMBINER_NAMED;
  std::span<const std::int64_t> numbers;
  std::span<MPI_Datatype> parts;

 private:
  bool owns_parts_ = false;
  std::array<std::int64_t, kMostNumbers> numbers_;
  std::array<MPI_Datatype, kMostParts> parts_;
};

}  // namespace icc::mpi
