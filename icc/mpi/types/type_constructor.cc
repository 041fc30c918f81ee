#include "icc/mpi/types/type_constructor.h"

#include <algorithm>
#include <type_traits>

#include "icc/mpi/host_failure.h"
#include "icc/mpi/large_counts.h"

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

  std::int64_t numbers() const { return std::int64_t{integers} + addresses + large_counts; }

  using Count = std::conditional_t<MPI_VERSION >= 4, MPI_Count, int>;
  Count integers = 0;
  Count addresses = 0;
  Count large_counts = 0;
  Count parts = 0;
  int combiner = MPI_COMBINER_NAMED;
};

// Each array has room for what the envelope counts.
struct Contents {
  // Returns whether the caller owns the parts.
  bool read(MPI_Datatype type, TypeEnvelope sizes) const {
#ifdef ICC_BORROWS_PARTS
    constexpr int kValues = 1;  // As against their counts.
    if (ompi_datatype_get_args != nullptr) {
      check(ompi_datatype_get_args(type, kValues, &sizes.integers, integers, &sizes.addresses,
                                   addresses, &sizes.parts, parts, &sizes.combiner));
      return false;
    }
#endif
#if MPI_VERSION >= 4
    check(PMPI_Type_get_contents_c(type, sizes.integers, sizes.addresses, sizes.large_counts,
                                   sizes.parts, integers, addresses, large_counts, parts));
#else
    check(PMPI_Type_get_contents(type, sizes.integers, sizes.addresses, sizes.parts, integers,
                                 addresses, parts));
#endif
    return true;
  }

  // Puts them in the order in which the constructor takes them.
  void merge_numbers(const TypeEnvelope& sizes, std::int64_t* numbers) const {
    // Only the two array constructors take plain integers ahead of their large counts.
    const int combiner = sizes.large_counts > 0 ? sizes.combiner : MPI_COMBINER_NAMED;
    const int ahead = combiner == MPI_COMBINER_SUBARRAY ? 1
                      : combiner == MPI_COMBINER_DARRAY ? 3
                                                        : 0;
    numbers = std::copy_n(integers, ahead, numbers);
    numbers = std::copy_n(large_counts, sizes.large_counts, numbers);
    numbers = std::copy_n(integers + ahead, sizes.integers - ahead, numbers);
    std::copy_n(addresses, sizes.addresses, numbers);
  }

  int* integers;
  MPI_Aint* addresses;
  MPI_Count* large_counts;
  MPI_Datatype* parts;
};

void free_parts(std::span<MPI_Datatype> parts) {
  for (MPI_Datatype& part : parts) {
    if (!TypeEnvelope(part).is_predefined()) PMPI_Type_free(&part);
  }
}

}  // namespace

bool is_predefined(MPI_Datatype type) { return TypeEnvelope(type).is_predefined(); }

std::int64_t size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  check(ICC_WITH_LARGE_COUNT(PMPI_Type_size)(type, &size));
  return size;
}

TypeConstructor::TypeConstructor(MPI_Datatype type) : handle(type) {
  const TypeEnvelope sizes(type);
  combiner = sizes.combiner;
  is_predefined = sizes.is_predefined();
  if (is_predefined && !sizes.is_value_index()) return;
  std::vector<int> integers(sizes.integers);
  std::vector<MPI_Aint> addresses(sizes.addresses);
  std::vector<MPI_Count> large_counts(sizes.large_counts);
  std::vector<MPI_Datatype>& handles = is_predefined ? value_and_index : parts;
  handles.resize(sizes.parts);
  numbers.resize(sizes.numbers());
  const Contents contents{integers.data(), addresses.data(), large_counts.data(), handles.data()};
  owns_parts_ = contents.read(type, sizes);
  contents.merge_numbers(sizes, numbers.data());
}

TypeConstructor::~TypeConstructor() {
  if (owns_parts_) free_parts(parts);
}

ShortConstructor::ShortConstructor(MPI_Datatype type) {
  const TypeEnvelope sizes(type);
  if (sizes.is_predefined() || sizes.parts > kMostParts || sizes.numbers() > kMostNumbers) return;
  std::array<int, kMostNumbers> integers;
  std::array<MPI_Aint, kMostNumbers> addresses;
  std::array<MPI_Count, kMostNumbers> large_counts;
  const Contents contents{integers.data(), addresses.data(), large_counts.data(), parts_.data()};
  owns_parts_ = contents.read(type, sizes);
  contents.merge_numbers(sizes, numbers_.data());
  combiner = sizes.combiner;
  numbers = std::span(numbers_).first(sizes.numbers());
  parts = std::span(parts_).first(sizes.parts);
}

ShortConstructor::~ShortConstructor() {
  if (owns_parts_) free_parts(parts);
}

}  // namespace icc::mpi
