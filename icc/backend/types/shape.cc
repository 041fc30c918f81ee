#include "icc/backend/types/shape.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "icc/transport/memory.h"

namespace icc::core {
namespace {

Shape list_of(std::vector<Shape> parts, std::int64_t size) {
  return {.stride = size,
          .unit_size = size,
          .parts = std::make_shared<const std::vector<Shape>>(std::move(parts))};
}

// The direction follows from which side is constant.
void copy(const std::byte* spread, std::byte* packed, std::int64_t bytes) {
  std::memcpy(packed, spread, bytes);
}
void copy(std::byte* spread, const std::byte* packed, std::int64_t bytes) {
  std::memcpy(spread, packed, bytes);
}

// Copies runs of kWidth to 2 * kWidth bytes with one or two moves each, and no call.
template <int kWidth, typename Spread, typename Packed>
void move_short_runs(Spread* at, std::int64_t stride, std::int64_t size, std::int64_t count,
                     Packed* packed) {
  const std::int64_t tail = size - kWidth;
  if (tail == 0) {
    for (std::int64_t i = 0; i < count; ++i) {
      copy(displaced(at, i * stride), packed + i * kWidth, kWidth);
    }
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    copy(displaced(at, i * stride), packed + i * size, kWidth);
    copy(displaced(at, i * stride + tail), packed + i * size + tail, kWidth);
  }
}

template <typename Spread, typename Packed>
[[gnu::always_inline]] inline void move_runs(Spread* at, std::int64_t stride, std::int64_t size,
                                             std::int64_t count, Packed* packed) {
  if (size < 2) return move_short_runs<1>(at, stride, size, count, packed);
  if (size < 4) return move_short_runs<2>(at, stride, size, count, packed);
  if (size < 8) return move_short_runs<4>(at, stride, size, count, packed);
  if (size < 16) return move_short_runs<8>(at, stride, size, count, packed);
  if (size < 32) return move_short_runs<16>(at, stride, size, count, packed);
  if (size <= 64) return move_short_runs<32>(at, stride, size, count, packed);
  for (std::int64_t i = 0; i < count; ++i) copy(displaced(at, i * stride), packed + i * size, size);
}

// Moves whole units, of which the first is at `at`.
template <typename Spread, typename Packed>
void move_units(const Shape& shape, Spread* at, std::int64_t count, Packed* packed) {
  if (shape.parts == nullptr) return move_runs(at, shape.stride, shape.unit_size, count, packed);
  for (std::int64_t i = 0; i < count; ++i) {
    for (const Shape& part : *shape.parts) {
      Spread* first = displaced(at, i * shape.stride + part.displacement);
      if (part.parts == nullptr) {
        move_runs(first, part.stride, part.unit_size, part.count, packed);
      } else {
        move_units(part, first, part.count, packed);
      }
      packed += part.size();
    }
  }
}

template <typename Spread, typename Packed>
void move_range(const Shape& shape, Spread* base, std::int64_t offset, std::int64_t length,
                Packed* packed);

// Moves some of the unit at `at`.
template <typename Spread, typename Packed>
void move_within_unit(const Shape& shape, Spread* at, std::int64_t offset, std::int64_t length,
                      Packed* packed) {
  if (shape.parts == nullptr) return copy(displaced(at, offset), packed, length);
  auto part = std::ranges::upper_bound(*shape.parts, offset, {}, &Shape::packed_start) - 1;
  for (std::int64_t done = 0; done < length; ++part) {
    const std::int64_t skipped = offset + done - part->packed_start;
    const std::int64_t bytes = std::min(length - done, part->size() - skipped);
    if (bytes == part->size()) {
      move_units(*part, displaced(at, part->displacement), part->count, packed + done);
    } else {
      move_range(*part, at, skipped, bytes, packed + done);
    }
    done += bytes;
  }
}

template <typename Spread, typename Packed>
void move_range(const Shape& shape, Spread* base, std::int64_t offset, std::int64_t length,
                Packed* packed) {
  if (length == 0) return;
  const std::int64_t unit = shape.unit_size;
  const std::int64_t first = offset / unit - (offset % unit < 0 ? 1 : 0);
  Spread* at = displaced(base, shape.displacement + first * shape.stride);
  if (const std::int64_t skipped = offset - first * unit; skipped != 0) {
    const std::int64_t head = std::min(length, unit - skipped);
    move_within_unit(shape, at, skipped, head, packed);
    at = displaced(at, shape.stride);
    packed += head;
    length -= head;
  }
  const std::int64_t whole = length / unit;
  move_units(shape, at, whole, packed);
  if (const std::int64_t tail = length % unit; tail != 0) {
    move_within_unit(shape, displaced(at, whole * shape.stride), 0, tail, packed + whole * unit);
  }
}

}  // namespace

Shape run_of(std::int64_t bytes) { return {.stride = bytes, .unit_size = bytes, .parts = nullptr}; }

Shape shifted(Shape shape, std::int64_t bytes) {
  shape.displacement += bytes;
  return shape;
}

Shape repeated(Shape shape, std::int64_t count, std::int64_t stride) {
  if (count == 0 || shape.size() == 0) return {};
  if (count == 1) return shape;
  if (shape.is_run() && stride == shape.unit_size) {
    return shifted(run_of(count * stride), shape.displacement);
  }
  if (shape.count > 1 && shape.count * shape.stride == stride) {
    shape.count *= count;
    return shape;
  }
  if (shape.count > 1) shape = list_of({shape}, shape.size());
  shape.count = count;
  shape.stride = stride;
  return shape;
}

void ShapeList::append(Shape shape) {
  if (shape.size() == 0) return;
  shape.packed_start = size_;
  size_ += shape.size();
  if (!parts_.empty() && parts_.back().is_run() && shape.is_run()) {
    Shape& last = parts_.back();
    if (last.displacement + last.unit_size == shape.displacement) {
      last.unit_size += shape.unit_size;
      last.stride = last.unit_size;
      return;
    }
  }
  parts_.push_back(std::move(shape));
}

Shape ShapeList::finish() && {
  if (parts_.empty()) return {};
  if (parts_.size() == 1) return std::move(parts_.front());
  return list_of(std::move(parts_), size_);
}

void pack_shape(const Shape& shape, const std::byte* base, std::int64_t offset, std::int64_t length,
                std::byte* packed) {
  move_range(shape, base, offset, length, packed);
}

void unpack_shape(const Shape& shape, std::byte* base, std::int64_t offset, std::int64_t length,
                  const std::byte* packed) {
  move_range(shape, base, offset, length, packed);
}

}  // namespace icc::core
