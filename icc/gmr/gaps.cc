#include "icc/gmr/gaps.h"

#include <cstdint>
#include <cstring>

#include "icc/addon/packing.h"
#include "icc/mpi/types/type_recipe.h"

namespace icc::gmr {
namespace {

void copy_row(std::byte* to, const std::byte* from, std::int64_t bytes) {
  // A column of numbers is common, and each would cost a call.
  if (bytes == sizeof(double)) {
    std::memcpy(to, from, sizeof(double));
  } else {
    iCC_detail_copy(to, from, bytes, bytes);
  }
}

// Calls copy(address, place in the packed data, bytes) for each row, or returns false.
template <typename Copy>
bool copy_rows(const Operand& operand, std::byte* buffer, Copy copy) {
  const TypeFacts& type = operand.type();
  if (type.is_dense) {
    copy(buffer, 0, operand.bytes());
    return true;
  }
  if (operand.count != 1 || type.element == nullptr || !type.element->is_dense) return false;
  const mpi::TypeRecipe recipe(type.handle);
  if (!recipe.has_blocks() || recipe.parts.size() != 1 || recipe.parts[0] != type.element->handle)
    return false;
  std::int64_t done = 0;
  recipe.for_each_block(type.element->size, [&](int, std::int64_t offset, std::int64_t count) {
    copy(addon::displaced(buffer, offset), done, count * type.element->size);
    done += count * type.element->size;
  });
  return true;
}

}  // namespace

void pack_operand(const Operand& operand, std::byte* buffer, std::byte* packed) {
  const auto copy = [&](const std::byte* row, std::int64_t place, std::int64_t bytes) {
    copy_row(packed + place, row, bytes);
  };
  if (copy_rows(operand, buffer, copy)) return;
  addon::pack(buffer, operand.count, operand.type().handle, packed, operand.bytes());
}

void unpack_operand(const Operand& operand, std::byte* buffer, const std::byte* packed) {
  const auto copy = [&](std::byte* row, std::int64_t place, std::int64_t bytes) {
    copy_row(row, packed + place, bytes);
  };
  if (copy_rows(operand, buffer, copy)) return;
  addon::unpack(buffer, operand.count, operand.type().handle, packed, operand.bytes());
}

}  // namespace icc::gmr
