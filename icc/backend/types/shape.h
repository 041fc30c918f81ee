// Where the bytes of a datatype lie, as a tree no larger than the arguments that made the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace icc::core {

// `count` copies of a unit, `stride` apart. The unit is a run of bytes, or else a list of parts.
struct Shape {
  std::int64_t displacement = 0;
  std::int64_t count = 1;
  std::int64_t stride = 0;
  std::int64_t unit_size = 0;
  std::shared_ptr<const std::vector<Shape>> parts;  // Null for a run. No part is empty.
  std::int64_t packed_start = 0;                    // Within the unit that this is a part of.

  std::int64_t size() const { return count * unit_size; }
  bool is_run() const { return count == 1 && parts == nullptr; }
};

Shape run_of(std::int64_t bytes);
Shape shifted(Shape shape, std::int64_t bytes);
Shape repeated(Shape shape, std::int64_t count, std::int64_t stride);

// Joins shapes in packing order, merging runs that touch.
class ShapeList {
 public:
  void append(Shape shape);
  Shape finish() &&;

 private:
  std::vector<Shape> parts_;
  std::int64_t size_ = 0;
};

// Move a range of packed bytes. The outermost count is no limit: the copies go on both ways.
void pack_shape(const Shape& shape, const std::byte* base, std::int64_t offset, std::int64_t length,
                std::byte* packed);
void unpack_shape(const Shape& shape, std::byte* base, std::int64_t offset, std::int64_t length,
                  const std::byte* packed);

}  // namespace icc::core
