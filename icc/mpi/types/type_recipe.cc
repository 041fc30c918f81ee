#include "icc/mpi/types/type_recipe.h"

#include <type_traits>

#include "icc/mpi/host_failure.h"

// Open MPI's MPI_Type_get_contents copies each part whole, as often as it is named, and so hides
// which parts are the same. This function, on which it is built, gives the parts themselves.
#if defined(OMPI_MAJOR_VERSION) && (OMPI_MAJOR_VERSION == 4 || OMPI_MAJOR_VERSION == 5)
#define ICC_BORROWS_PARTS
extern "C" [[gnu::weak, gnu::visibility("default")]] int ompi_datatype_get_args(
    MPI_Datatype type, int which, int* integer_count, int* integers, int* address_count,
    MPI_Aint* addresses, int* part_count, MPI_Datatype* parts, int* combiner);
#endif

namespace icc::mpi {
namespace {

struct TypeEnvelope {
  explicit TypeEnvelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
    check(PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &parts, &combiner));
#else
    check(PMPI_Type_get_envelope(type, &integers, &addresses, &parts, &combiner));
#endif
  }

  bool is_value_index() const {
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    return combiner == MPI_COMBINER_VALUE_INDEX;
#else
    return false;
#endif
  }

  bool is_predefined() const {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_INTEGER ||
           combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_COMPLEX ||
           is_value_index();
  }

  using Count = std::conditional_t<MPI_VERSION >= 4, MPI_Count, int>;
  Count integers = 0;
  Count addresses = 0;
  Count large_counts = 0;
  Count parts = 0;
  int combiner = MPI_COMBINER_NAMED;
};

struct Contents {
  Contents(MPI_Datatype type, TypeEnvelope sizes)
      : integers(sizes.integers),
        addresses(sizes.addresses),
        large_counts(sizes.large_counts),
        parts(sizes.parts) {
#ifdef ICC_BORROWS_PARTS
    constexpr int kValues = 1;  // As against their counts.
    are_borrowed = ompi_datatype_get_args != nullptr;
    if (are_borrowed) {
      check(ompi_datatype_get_args(type, kValues, &sizes.integers, integers.data(),
                                   &sizes.addresses, addresses.data(), &sizes.parts, parts.data(),
                                   &sizes.combiner));
      return;
    }
#endif
#if MPI_VERSION >= 4
    check(PMPI_Type_get_contents_c(type, sizes.integers, sizes.addresses, sizes.large_counts,
                                   sizes.parts, integers.data(), addresses.data(),
                                   large_counts.data(), parts.data()));
#else
    check(PMPI_Type_get_contents(type, sizes.integers, sizes.addresses, sizes.parts,
                                 integers.data(), addresses.data(), parts.data()));
#endif
  }

  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Count> large_counts;
  std::vector<MPI_Datatype> parts;
  bool are_borrowed = false;
};

// The numbers are how many dimensions there are, the sizes, the subsizes, the starts and the order.
void for_each_row(const std::vector<std::int64_t>& numbers, std::int64_t extent,
                  const TypeRecipe::Visit& visit) {
  const std::int64_t dimensions = numbers[0];
  // Argument `list` of the dimension that varies `level`-th slowest.
  const auto of = [&](int list, std::int64_t level) {
    return numbers[1 + list * dimensions +
                   (numbers.back() == MPI_ORDER_C ? level : dimensions - 1 - level)];
  };
  const std::int64_t last = dimensions - 1;
  const std::int64_t stride = of(0, last) * extent;
  const std::int64_t start = of(2, last) * extent;
  const std::int64_t length = of(1, last);
  if (last == 0) return visit(0, start, length);
  std::int64_t planes = 1;
  for (std::int64_t level = 0; level + 1 < last; ++level) planes *= of(1, level);
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    std::int64_t first = of(2, last - 1);
    std::int64_t rows = of(0, last - 1);
    for (std::int64_t level = last - 2, rest = plane; level >= 0; rest /= of(1, level--)) {
      first += (of(2, level) + rest % of(1, level)) * rows;
      rows *= of(0, level);
    }
    for (std::int64_t row = first, end = first + of(1, last - 1); row < end; ++row) {
      visit(0, row * stride + start, length);
    }
  }
}

}  // namespace

bool is_predefined(MPI_Datatype type) { return TypeEnvelope(type).is_predefined(); }

std::vector<MPI_Datatype> value_and_index_of(MPI_Datatype type) {
  const TypeEnvelope sizes(type);
  if (!sizes.is_value_index()) return {};
  return Contents(type, sizes).parts;
}

TypeRecipe::TypeRecipe(MPI_Datatype type) : handle(type) {
  const TypeEnvelope sizes(type);
  combiner = sizes.combiner;
  is_predefined = sizes.is_predefined();
  if (is_predefined) return;
  numbers.reserve(sizes.integers + sizes.addresses + sizes.large_counts);
  Contents contents(type, sizes);
  parts = std::move(contents.parts);
  owns_parts_ = !contents.are_borrowed;
  numbers.assign(contents.integers.begin(), contents.integers.end());
  numbers.insert(numbers.end(), contents.addresses.begin(), contents.addresses.end());
  // Only the two array constructors take plain integers ahead of their large counts.
  const int ahead = combiner == MPI_COMBINER_SUBARRAY ? 1 : combiner == MPI_COMBINER_DARRAY ? 3 : 0;
  numbers.insert(numbers.begin() + ahead, contents.large_counts.begin(),
                 contents.large_counts.end());
}

TypeRecipe::~TypeRecipe() {
  if (!owns_parts_) return;
  for (MPI_Datatype& part : parts) {
    if (!mpi::is_predefined(part)) PMPI_Type_free(&part);
  }
}

void TypeRecipe::for_each_block(std::int64_t extent, const Visit& visit) const {
  if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED) return visit(0, 0, 1);
  if (combiner == MPI_COMBINER_CONTIGUOUS) return visit(0, 0, numbers[0]);
  if (combiner == MPI_COMBINER_SUBARRAY) return for_each_row(numbers, extent, visit);
  const std::int64_t blocks = numbers[0];
  const bool is_struct = combiner == MPI_COMBINER_STRUCT;
  const bool is_strided = combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_HVECTOR;
  const bool lengths_differ =
      is_struct || combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED;
  const bool counts_elements = combiner == MPI_COMBINER_VECTOR ||
                               combiner == MPI_COMBINER_INDEXED ||
                               combiner == MPI_COMBINER_INDEXED_BLOCK;
  const std::int64_t* const places = numbers.data() + 1 + (lengths_differ ? blocks : 1);
  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t place = is_strided ? block * places[0] : places[block];
    visit(is_struct ? static_cast<int>(block) : 0, counts_elements ? place * extent : place,
          numbers[lengths_differ ? 1 + block : 1]);
  }
}

}  // namespace icc::mpi
