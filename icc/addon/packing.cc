#include "icc/addon/packing.h"

#include <limits>
#include <string>

#include "icc/addon/errors.h"

namespace icc::addon {
namespace {

// Calls use(buffer, count, type) with the same bytes, but never with a null buffer.
template <typename Use>
void anchored(void* buffer, int count, MPI_Datatype type, Use use) {
  if (buffer != MPI_BOTTOM) return check(use(buffer, count, type));
  static char anchor = 0;
  const MPI_Aint back_to_bottom = -reinterpret_cast<MPI_Aint>(&anchor);
  MPI_Datatype shifted = MPI_DATATYPE_NULL;
  check(MPI_Type_create_hindexed(1, &count, &back_to_bottom, type, &shifted));
  MPI_Type_commit(&shifted);
  const int code = use(&anchor, 1, shifted);
  MPI_Type_free(&shifted);
  check(code);
}

}  // namespace

int packed_length(std::int64_t bytes) {
  if (bytes <= std::numeric_limits<int>::max()) return static_cast<int>(bytes);
  throw Failure(MPI_ERR_COUNT, "data with gaps has " + std::to_string(bytes) +
                                   " bytes; move it in parts of less than 2 GiB");
}

void pack(void* buffer, int count, MPI_Datatype type, std::byte* packed, std::int64_t bytes) {
  const int length = packed_length(bytes);
  anchored(buffer, count, type, [&](void* base, int elements, MPI_Datatype layout) {
    int position = 0;
    return MPI_Pack(base, elements, layout, packed, length, &position, MPI_COMM_WORLD);
  });
}

void unpack(void* buffer, int count, MPI_Datatype type, const std::byte* packed,
            std::int64_t bytes) {
  const int length = packed_length(bytes);
  anchored(buffer, count, type, [&](void* base, int elements, MPI_Datatype layout) {
    int position = 0;
    return MPI_Unpack(packed, length, &position, base, elements, layout, MPI_COMM_WORLD);
  });
}

}  // namespace icc::addon
