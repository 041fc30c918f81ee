#include "icc/addon/type_recipe.h"

#include "icc/addon/errors.h"

namespace icc::addon {
namespace {

struct TypeEnvelope {
  explicit TypeEnvelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
    check(MPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner));
#else
    check(MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
#endif
  }

#if MPI_VERSION >= 4
  MPI_Count integers = 0, addresses = 0, large_counts = 0, types = 0;
#else
  int integers = 0, addresses = 0, large_counts = 0, types = 0;
#endif
  int combiner = MPI_COMBINER_NAMED;
};

// The arguments are the number of dimensions, the sizes, the subsizes, the starts and the order.
void for_each_row(const std::vector<int>& arguments, std::int64_t extent,
                  const TypeRecipe::Visit& visit) {
  const int dimensions = arguments[0];
  // Argument `list` of the dimension that varies `level`-th slowest.
  const auto of = [&](int list, int level) -> std::int64_t {
    return arguments[1 + list * dimensions +
                     (arguments.back() == MPI_ORDER_C ? level : dimensions - 1 - level)];
  };
  const int last = dimensions - 1;
  const std::int64_t stride = of(0, last) * extent;
  const std::int64_t start = of(2, last) * extent;
  const std::int64_t length = of(1, last);
  if (last == 0) return visit(0, start, length);
  const std::function<void(int, std::int64_t)> descend = [&](int level, std::int64_t outer) {
    const std::int64_t first = outer * of(0, level) + of(2, level);
    for (std::int64_t index = first, end = first + of(1, level); index < end; ++index) {
      if (level + 1 < last) {
        descend(level + 1, index);
      } else {
        visit(0, index * stride + start, length);
      }
    }
  };
  descend(0, 0);
}

}  // namespace

bool is_predefined(MPI_Datatype type) {
  const int combiner = TypeEnvelope(type).combiner;
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_INTEGER || combiner == MPI_COMBINER_F90_COMPLEX;
}

TypeRecipe::TypeRecipe(MPI_Datatype type) {
  if (is_predefined(type)) return;
  const TypeEnvelope sizes(type);
  combiner = sizes.combiner;
  has_large_counts = sizes.large_counts > 0;
  integers.resize(sizes.integers);
  addresses.resize(sizes.addresses);
  types.resize(sizes.types);
#if MPI_VERSION >= 4
  std::vector<MPI_Count> large_counts(sizes.large_counts);
  check(MPI_Type_get_contents_c(type, sizes.integers, sizes.addresses, sizes.large_counts,
                                sizes.types, integers.data(), addresses.data(), large_counts.data(),
                                types.data()));
#else
  check(MPI_Type_get_contents(type, sizes.integers, sizes.addresses, sizes.types, integers.data(),
                              addresses.data(), types.data()));
#endif
}

TypeRecipe::~TypeRecipe() {
  for (MPI_Datatype& part : types) {
    if (!is_predefined(part)) MPI_Type_free(&part);
  }
}

void TypeRecipe::for_each_block(std::int64_t extent, const Visit& visit) const {
  if (!has_blocks()) {
    throw Failure(MPI_ERR_TYPE,
                  "a type with active elements was made by darray or with large counts; use "
                  "another constructor");
  }
  if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED) return visit(0, 0, 1);
  if (combiner == MPI_COMBINER_CONTIGUOUS) return visit(0, 0, integers[0]);
  if (combiner == MPI_COMBINER_SUBARRAY) return for_each_row(integers, extent, visit);
  const int blocks = integers[0];
  for (int block = 0; block < blocks; ++block) {
    if (combiner == MPI_COMBINER_VECTOR) visit(0, extent * integers[2] * block, integers[1]);
    if (combiner == MPI_COMBINER_HVECTOR) visit(0, addresses[0] * block, integers[1]);
    if (combiner == MPI_COMBINER_INDEXED)
      visit(0, extent * integers[1 + blocks + block], integers[1 + block]);
    if (combiner == MPI_COMBINER_HINDEXED) visit(0, addresses[block], integers[1 + block]);
    if (combiner == MPI_COMBINER_INDEXED_BLOCK) visit(0, extent * integers[2 + block], integers[1]);
    if (combiner == MPI_COMBINER_HINDEXED_BLOCK) visit(0, addresses[block], integers[1]);
    if (combiner == MPI_COMBINER_STRUCT) visit(block, addresses[block], integers[1 + block]);
  }
}

}  // namespace icc::addon
