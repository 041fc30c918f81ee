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

  std::int64_t size() const { return count * unit_size; }
  bool is_run() const { return count == 1 && parts == nullptr; }
};

// Owns the parts of some maps, which share them freely.
using PartLists = std::forward_list<std::vector<TypeMap>>;

TypeMap run_of(std::int64_t bytes);
TypeMap shifted(TypeMap map, std::int64_t bytes);
TypeMap repeated(TypeMap map, std::int64_t count, std::int64_t stride, PartLists& lists);

// Joins maps in packing order, merging runs that touch.
class TypeMapList {
 public:
  void append(TypeMap map);
  TypeMap finish(PartLists& lists) &&;

 private:
  std::vector<TypeMap> parts_;
  std::int64_t size_ = 0;
};

// Move a range of packed bytes. The outermost count is no limit: the copies go on both ways.
void pack_type_map(const TypeMap& map, const std::byte* base, std::int64_t offset,
                   std::int64_t length, std::byte* packed);
void unpack_type_map(const TypeMap& map, std::byte* base, std::int64_t offset, std::int64_t length,
                     const std::byte* packed);

}  // namespace icc::core
