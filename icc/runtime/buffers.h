// How a collective's arguments describe its send buffer or its receive buffer.
#pragma once

#include <cstdint>

#include "icc/base/memory.h"
#include "icc/base/range.h"

namespace icc::core {

inline constexpr std::int64_t kUnknownCapacity = -1;

// One vector, or with kForEachRank a block of `count` elements for each rank. Only C++ knows how
// many elements the buffer has.
template <typename Type, bool kForEachRank>
struct Elements {
  const void* address;
  std::int64_t count;
  Type type;
  std::int64_t capacity;
};

// A block for each rank, of any lengths. Without displacements they are packed in rank order.
template <typename Type, typename Count, typename Displacement>
struct ListedBlocks {
  const void* address;
  const Count* counts;
  const Displacement* displacements;
  Type type;
  bool expects_displacements;
};

// This rank's block of such a list.
template <typename Type, typename Count>
struct OwnBlock {
  const void* address;
  const Count* counts;
  Type type;
};

template <typename Type>
Elements<Type, false> elements(const void* address, std::int64_t count, Type type,
                               std::int64_t capacity = kUnknownCapacity) {
  return {address, count, type, capacity};
}
template <typename Type>
Elements<Type, true> equal_blocks(const void* address, std::int64_t count, Type type,
                                  std::int64_t capacity = kUnknownCapacity) {
  return {address, count, type, capacity};
}
template <typename Type, typename Count, typename Displacement>
ListedBlocks<Type, Count, Displacement> listed_blocks(const void* address, const Count* counts,
                                                      const Displacement* displacements,
                                                      Type type) {
  return {address, counts, displacements, type, true};
}
template <typename Type, typename Count>
ListedBlocks<Type, Count, Count> packed_blocks(const void* address, const Count* counts,
                                               Type type) {
  return {address, counts, nullptr, type, false};
}
template <typename Type, typename Count>
OwnBlock<Type, Count> own_block(const void* address, const Count* counts, Type type) {
  return {address, counts, type};
}

// A buffer that has been checked. The ranges are of packed bytes.
template <typename Type>
struct BufferView {
  const void* address;  // As the program gave it.
  const Type* type;     // Null in an alltoallw.
  Range hull;           // From the first byte of any block to the last.
  Range own;            // This rank's block.
};

inline Range addresses_of(Memory memory, Range range) {
  return {reinterpret_cast<std::int64_t>(displaced(memory.base, range.offset)), range.length};
}

inline bool overlap(Range first, Range second) {
  return first.offset < second.end() && second.offset < first.end();
}

}  // namespace icc::core
