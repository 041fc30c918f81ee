// The constructor and the arguments that made an MPI datatype.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace icc::mpi {

// These throw HostFailure.
bool is_predefined(MPI_Datatype type);

class TypeRecipe {
 public:
  explicit TypeRecipe(MPI_Datatype type);  // A predefined type has no numbers, and no parts.
  ~TypeRecipe();
  TypeRecipe(const TypeRecipe&) = delete;
  TypeRecipe& operator=(const TypeRecipe&) = delete;

  // Whether for_each_block knows the constructor.
  bool has_blocks() const { return combiner != MPI_COMBINER_DARRAY; }

  // Visits, in order, each block of `count` elements of parts[part] at `offset` bytes. `extent` is
  // that of parts[0].
  using Visit = std::function<void(int part, std::int64_t offset, std::int64_t count)>;
  void for_each_block(std::int64_t extent, const Visit& visit) const;

  MPI_Datatype handle;
  int combiner = MPI_COMBINER_NAMED;
  bool is_predefined = false;
  std::vector<std::int64_t> numbers;  // In the order in which the constructor takes them.
  std::vector<MPI_Datatype> parts;    // They last while both this and the type itself do.

 private:
  bool owns_parts_ = false;
};

// The value and the index of a pair from MPI_Type_get_value_index. Empty for any other type.
std::vector<MPI_Datatype> value_and_index_of(MPI_Datatype type);

}  // namespace icc::mpi
