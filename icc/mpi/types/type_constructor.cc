#include "icc/mpi/types/type_constructor.h"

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

}  // namespace

bool is_predefined(MPI_Datatype type) { return TypeEnvelope(type).is_predefined(); }

std::int64_t size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  check(PMPI_Type_size_x(type, &size));
  return size;
}

TypeConstructor::TypeConstructor(MPI_Datatype type) : handle(type) {
  const TypeEnvelope sizes(type);
  combiner = sizes.combiner;
  is_predefined = sizes.is_predefined();
  if (sizes.is_value_index()) value_and_index = Contents(type, sizes).parts;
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

TypeConstructor::~TypeConstructor() {
  if (!owns_parts_) return;
  for (MPI_Datatype& part : parts) {
    if (!mpi::is_predefined(part)) PMPI_Type_free(&part);
  }
}

}  // namespace icc::mpi
