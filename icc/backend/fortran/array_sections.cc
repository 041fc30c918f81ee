// The blocking collectives of Open MPI 6's mpi_f08, whose names end in _f08ts. Their buffers are
// the compiler's array descriptors, and may be sections with gaps. Only gfortran's are known here.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "icc/backend/fortran/arguments.h"
#include "icc/runtime/collective_table.h"

#if defined(ICC_FORTRAN_FOR_OPEN_MPI) && defined(ICC_HOST_USES_GFORTRAN) && OMPI_MAJOR_VERSION >= 6

// As gfortran 8 and later lay it out. Only the first `rank` axes exist.
struct ArrayDescriptor {
  struct Axis {
    std::int64_t length() const { return upper - lower + 1; }
    std::int64_t stride, lower, upper;
  };

  std::byte* first;
  std::int64_t offset;
  std::int64_t element_bytes;
  int version;
  std::int8_t rank, type;
  std::int16_t attribute;
  std::int64_t span;  // The bytes in a stride of 1.
  std::array<Axis, 15> axes;
};

namespace {

// An array of assumed size has no gaps, and no known length along its last axis.
bool has_gaps(const ArrayDescriptor& array) {
  std::int64_t packed = array.element_bytes;
  bool has_gap = false;
  for (int index = 0; index < array.rank; ++index) {
    const auto& axis = array.axes[index];
    if (axis.length() <= 0) return false;
    has_gap |= axis.length() > 1 && axis.stride * array.span != packed;
    packed *= axis.length();
  }
  return has_gap;
}

template <typename Visit>
void for_each_element(const ArrayDescriptor& array, int rank, std::byte* first, Visit& visit) {
  if (rank == 0) return visit(first);
  const auto& axis = array.axes[rank - 1];
  for (std::int64_t index = 0; index < axis.length(); ++index)
    for_each_element(array, rank - 1, first + index * axis.stride * array.span, visit);
}

// Passes for the array without its gaps, until the end of the call.
class Contiguous {
 public:
  Contiguous(const ArrayDescriptor& array, bool is_output) : array_(array), is_output_(is_output) {
    if (!has_gaps(array)) return;
    auto pack = [&](std::byte* element) {
      copy_.insert(copy_.end(), element, element + array.element_bytes);
    };
    for_each_element(array, array.rank, array.first, pack);
  }
  ~Contiguous() {
    if (!is_output_ || copy_.empty()) return;
    auto unpack = [&, next = copy_.data()](std::byte* element) mutable {
      std::memcpy(element, next, array_.element_bytes);
      next += array_.element_bytes;
    };
    for_each_element(array_, array_.rank, array_.first, unpack);
  }
  Contiguous(const Contiguous&) = delete;
  Contiguous& operator=(const Contiguous&) = delete;

  operator void*() { return copy_.empty() ? to_c(array_.first) : copy_.data(); }

 private:
  const ArrayDescriptor& array_;
  bool is_output_;
  std::vector<std::byte> copy_;
};

}  // namespace

template <typename Integer>
struct LargeIntegers {
  Integer first;
};

static Contiguous to_c(const ArrayDescriptor* array) { return {*array, false}; }
static Contiguous to_c(ArrayDescriptor* array) { return {*array, true}; }
static MPI_Count to_c(const MPI_Count* count) { return *count; }

template <typename Integer>
static const Integer* to_c(const LargeIntegers<Integer>* array) {
  return &array->first;
}

template <typename Function, typename... Arguments>
static int call_c(CommHandle comm, Function function, Arguments... arguments) try {
  return function(to_c(arguments)...);
} catch (const std::bad_alloc&) {
  PMPI_Comm_call_errhandler(to_c(comm), MPI_ERR_NO_MEM);
  return MPI_ERR_NO_MEM;
}

#define ICC_WITH_SECTIONS(symbol, function, parameters, arguments)        \
  ICC_FORTRAN_EXPORT void symbol(ICC_LIST parameters, MPI_Fint* ierror) { \
    const int result = call_c(comm, function, ICC_LIST arguments);        \
    if (ierror != nullptr) *ierror = result;                              \
  }
#define ICC_INT_FORM(Name, name, NAME, parameters, arguments, ...) \
  ICC_WITH_SECTIONS(mpi_##name##_f08ts_, MPI_##Name, parameters, arguments)
#define ICC_LARGE_FORM(Name, name, NAME, parameters, arguments, ...) \
  ICC_WITH_SECTIONS(mpi_##name##_c_f08ts_, MPI_##Name##_c, parameters, arguments)

using SendBuffer = const ArrayDescriptor*;
using ReceiveBuffer = ArrayDescriptor*;

namespace int_forms {
using Count = const MPI_Fint*;
using Counts = const FortranIntegers*;
using Displacements = const FortranIntegers*;
ICC_COUNTED_COLLECTIVES(ICC_INT_FORM, ICC_INT_FORM)
}  // namespace int_forms

namespace large_forms {
using Count = const MPI_Count*;
using Counts = const LargeIntegers<MPI_Count>*;
using Displacements = const LargeIntegers<MPI_Aint>*;
ICC_COUNTED_COLLECTIVES(ICC_LARGE_FORM, ICC_LARGE_FORM)
}  // namespace large_forms

#endif
