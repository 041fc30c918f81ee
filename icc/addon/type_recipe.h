// The constructor and the arguments that made an MPI datatype.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace icc::addon {

bool is_predefined(MPI_Datatype type);

struct TypeRecipe {
  explicit TypeRecipe(MPI_Datatype type);
  ~TypeRecipe();
  TypeRecipe(const TypeRecipe&) = delete;
  TypeRecipe& operator=(const TypeRecipe&) = delete;

  // Whether for_each_block knows the constructor.
  bool has_blocks() const { return !has_large_counts && combiner != MPI_COMBINER_DARRAY; }

  // Visits, in order, each block of `count` elements of types[part] at `offset` bytes. `extent` is
  // that of types[0].
  using Visit = std::function<void(int part, std::int64_t offset, std::int64_t count)>;
  void for_each_block(std::int64_t extent, const Visit& visit) const;

  int combiner = MPI_COMBINER_NAMED;
  bool has_large_counts = false;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Datatype> types;
};

}  // namespace icc::addon
