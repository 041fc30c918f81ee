// Where the bytes of a datatype lie, as a graph no larger than the arguments that made the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <vector>

namespace icc::core {

// `count` copies of a unit, `stride` apart. The unit is a run of bytes, or else a list of parts.
struct TypeMap {
  std::int64_t displacement = 0;
  std::int64_t count = 1;
  std::int64_t stride = 0;
  std::int64_t unit_size = 0;
  const std::vector<TypeMap>* parts = nullptr;  // Null for a run. No part is empty.
  std::int64_t packed_start = 0;                // Within the unit that this is a part of.
  int depth = 0;                                // How many lists deep its deepest run lies.
  std::uint8_t mark = 0;  // Of a run. Runs with different marks are never merged.

  std::int64_t size() const { return count * unit_size; }
  bool is_run() const { return count == 1 && parts == nullptr; }
};

// An hvector of one block has no use for its stride, so these strides give all its bytes a mark.
// Unlike a handle or a name, that survives in every type that is derived from it.
inline constexpr int kMarks = 2;
constexpr std::int64_t marking_stride(int mark) { return 0x414d5000 + 8 * mark; }

// Owns the parts of some maps, which share them freely.
using PartLists = std::forward_list<std::vector<TypeMap>>;

inline TypeMap run_of(std::int64_t bytes) {
  return {.stride = bytes, .unit_size = bytes, .parts = nullptr};
}

inline TypeMap shifted(TypeMap map, std::int64_t bytes) {
  map.displacement += bytes;
  return map;
}

TypeMap repeated(TypeMap map, std::int64_t count, std::int64_t stride, PartLists& lists);

// Joins maps in packing order, merging runs that touch.
class TypeMapList {
 public:
  explicit TypeMapList(std::int64_t most) { parts_.reserve(most); }

  void append(TypeMap map) {
    if (map.size() == 0) return;
    map.packed_start = size_;
    size_ += map.size();
    if (!parts_.empty() && parts_.back().is_run() && map.is_run()) {
      TypeMap& last = parts_.back();
      if (last.displacement + last.unit_size == map.displacement && last.mark == map.mark) {
        last.unit_size += map.unit_size;
        last.stride = last.unit_size;
        return;
      }
    }
    parts_.push_back(map);
  }

  TypeMap finish(PartLists& lists) &&;

 private:
  std::vector<TypeMap> parts_;
  std::int64_t size_ = 0;
};

// Calls visit(offset, bytes, mark) for each run, in packing order.
template <typename Visit>
void for_each_run(const TypeMap& whole, Visit visit) {
  struct Cursor {
    const TypeMap* map;
    std::int64_t base;
    std::int64_t copy;
  };
  if (whole.size() == 0) return;
  for (std::vector<Cursor> stack = {{&whole, 0, 0}}; !stack.empty();) {
    const auto [map, base, copy] = stack.back();
    if (++stack.back().copy == map->count) stack.pop_back();
    const std::int64_t at = base + map->displacement + copy * map->stride;
    if (map->parts == nullptr) {
      visit(at, map->unit_size, map->mark);
    } else {
      for (auto part = map->parts->rbegin(); part != map->parts->rend(); ++part)
        stack.push_back({&*part, at, 0});
    }
  }
}

// Move a range of packed bytes. The outermost count is no limit: the copies go on both ways.
void pack_type_map(const TypeMap& map, const std::byte* base, std::int64_t offset,
                   std::int64_t length, std::byte* packed);
void unpack_type_map(const TypeMap& map, std::byte* base, std::int64_t offset, std::int64_t length,
                     const std::byte* packed);

}  // namespace icc::core
