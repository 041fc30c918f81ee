// Where the bytes of a datatype lie, as a graph no larger than the arguments that made the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <span>
#include <vector>

#include "icc/base/memory.h"
#include "icc/base/range.h"

namespace icc::core {

struct PartList;

// `count` copies of a unit, `stride` apart. The unit is a run of bytes, or else a list of parts.
struct TypeMap {
  std::int64_t displacement = 0;
  std::int64_t count = 1;
  std::int64_t stride = 0;
  std::int64_t unit_size = 0;
  const PartList* parts = nullptr;  // Null for a run. No part is empty.
  std::int64_t packed_start = 0;    // Within the unit that this is a part of.
  int depth = 0;                    // How many lists deep its deepest run lies.
  std::uint8_t mark = 0;            // Of a run. Runs with different marks are never merged.

  std::int64_t size() const { return count * unit_size; }
  bool is_run() const { return count == 1 && parts == nullptr; }
};

// Either maps or, more compactly, runs that have no mark.
struct PartList {
  std::int64_t packed_start(std::int64_t run) const {
    return run_length != 0 ? run * run_length : packed_starts[run];
  }

  std::span<const TypeMap> maps{};
  std::span<const std::int64_t> run_displacements{};
  std::int64_t run_length = 0;  // Of every run, or 0 if they differ.
  const std::int64_t* packed_starts =
      nullptr;  // If they differ. One more gives the last one's end.
};

// An hvector of one block has no use for its stride, so these strides give all its bytes a mark.
// Unlike a handle or a name, that survives in every type that is derived from it.
inline constexpr int kMarks = 2;
constexpr std::int64_t marking_stride(int mark) { return 0x414d5000 + 8 * mark; }

// Holds the parts of some maps, which share them freely. It fills `room` before it allocates.
class PartLists {
 public:
  PartLists() = default;
  explicit PartLists(std::span<std::byte> room) : room_(room) {}

  // Uninitialised.
  template <typename T>
  T* allocate(std::int64_t count) {
    static_assert(alignof(T) <= alignof(TypeMap) && sizeof(T) % alignof(TypeMap) == 0);
    const std::size_t bytes = count * sizeof(T);
    if (bytes > room_.size()) return reinterpret_cast<T*>(allocate_on_heap(bytes));
    T* const first = reinterpret_cast<T*>(room_.data());
    room_ = room_.subspan(bytes);
    return first;
  }

  bool has_allocated() const { return !heap_.empty(); }

 private:
  std::byte* allocate_on_heap(std::size_t bytes);

  std::span<std::byte> room_;
  std::forward_list<std::unique_ptr<std::byte[]>> heap_;
};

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
  TypeMapList(std::int64_t most, PartLists& lists)
      : lists_(lists), parts_(lists.allocate<TypeMap>(most)) {}

  void append(TypeMap map);
  TypeMap finish() const;

 private:
  PartLists& lists_;
  TypeMap* parts_;
  std::size_t count_ = 0;
  std::int64_t size_ = 0;
};

// Blocks of one item that is a run, in packing order.
struct RunBlocks {
  std::span<const std::int64_t> displacements;
  std::int64_t displacement_unit;
  const std::int64_t* lengths;  // In items. Just one if they are all equal.
  bool lengths_differ;
  std::int64_t item_size;
};

// Also merges runs that touch.
TypeMap joined_runs(const RunBlocks& blocks, PartLists& lists);

// Calls visit(offset, bytes) for each run of a list that has no maps, and joins those that touch.
template <typename Visit>
void for_each_listed_run(const PartList& list, Visit visit) {
  const std::span<const std::int64_t> places = list.run_displacements;
  for (std::int64_t first = 0, end = 1; first < std::ssize(places); ++end) {
    const std::int64_t bytes = list.packed_start(end) - list.packed_start(first);
    if (end < std::ssize(places) && places[end] == places[first] + bytes) continue;
    visit(places[first], bytes);
    first = end;
  }
}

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
    } else if (const std::span<const TypeMap> maps = map->parts->maps; maps.empty()) {
      for_each_listed_run(*map->parts, [&](std::int64_t offset, std::int64_t bytes) {
        visit(at + offset, bytes, 0);
      });
    } else {
      for (auto part = maps.rbegin(); part != maps.rend(); ++part) stack.push_back({&*part, at, 0});
    }
  }
}

// Move a range of packed bytes. The outermost count is no limit: the copies go on both ways.
void pack_type_map(const TypeMap& map, const std::byte* base, std::int64_t offset,
                   std::int64_t length, std::byte* packed);
void unpack_type_map(const TypeMap& map, std::byte* base, std::int64_t offset, std::int64_t length,
                     const std::byte* packed);
Runs first_runs_of(const TypeMap& whole, Range range);

class TypeMapPacker : public Packer {
 public:
  TypeMapPacker() = default;
  explicit TypeMapPacker(const TypeMap& array) : array_(array) {}

  void pack(const std::byte* base, std::int64_t offset, std::int64_t length,
            std::byte* packed) const final {
    pack_type_map(array_, base, offset, length, packed);
  }
  void unpack(std::byte* base, std::int64_t offset, std::int64_t length,
              const std::byte* packed) const final {
    unpack_type_map(array_, base, offset, length, packed);
  }
  Runs first_runs(std::int64_t offset, std::int64_t length) const final {
    return first_runs_of(array_, {offset, length});
  }

 protected:
  TypeMap array_;
};

}  // namespace icc::core
