#include "icc/adjoint/message_buffer.h"

#include <array>
#include <limits>

#include "icc/adjoint/errors.h"

namespace icc::ampi {
namespace {

constexpr std::int64_t kMostElements = std::numeric_limits<int>::max();

MPI_Datatype joined(const Typed& first, const Typed& second) {
  std::array lengths = {first.count, second.count};
  std::array types = {first.type, second.type};
  std::array<MPI_Aint, 2> addresses{};
  check(MPI_Get_address(first.buffer, addresses.data()));
  check(MPI_Get_address(second.buffer, &addresses[1]));
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(MPI_Type_create_struct(2, lengths.data(), addresses.data(), types.data(), &type));
  check(MPI_Type_commit(&type));
  return type;
}

}  // namespace

// As bytes, a receive can take passive data of any length, and name that mistake.
MessageBuffer::MessageBuffer(const Words& words) {
  const std::int64_t bytes = words.byte_count();
  if (bytes <= kMostElements) {
    buffer = words.data();
    count = static_cast<int>(bytes);
  } else if (words.size() <= kMostElements) {
    type = joined({words.data(), static_cast<int>(bytes / 8), MPI_DOUBLE},
                  {words.data() + bytes / 8, static_cast<int>(bytes % 8), MPI_BYTE});
  } else {
    throw UsageError(MPI_ERR_COUNT,
                     "a message with its derivatives exceeds 16 GiB; send it in parts");
  }
}

MessageBuffer::MessageBuffer(const void* header, int header_bytes, const Typed& data)
    : type(joined({const_cast<void*>(header), header_bytes, MPI_BYTE}, data)) {}

MessageBuffer::~MessageBuffer() {
  if (type != MPI_BYTE) MPI_Type_free(&type);
}

}  // namespace icc::ampi
