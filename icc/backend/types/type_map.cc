#include "icc/backend/types/type_map.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "icc/transport/memory.h"

namespace icc::core {
namespace {

TypeMap list_of(std::vector<TypeMap> parts, std::int64_t size) {
  return {.stride = size,
          .unit_size = size,
          .parts = std::make_shared<const std::vector<TypeMap>>(std::move(parts))};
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
void move_units(const TypeMap& map, Spread* at, std::int64_t count, Packed* packed) {
  if (map.parts == nullptr) return move_runs(at, map.stride, map.unit_size, count, packed);
  for (std::int64_t i = 0; i < count; ++i) {
    for (const TypeMap& part : *map.parts) {
      Spread* first = displaced(at, i * map.stride + part.displacement);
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
void move_range(const TypeMap& map, Spread* base, std::int64_t offset, std::int64_t length,
                Packed* packed);

// Moves some of the unit at `at`.
template <typename Spread, typename Packed>
void move_within_unit(const TypeMap& map, Spread* at, std::int64_t offset, std::int64_t length,
                      Packed* packed) {
  if (map.parts == nullptr) return copy(displaced(at, offset), packed, length);
  auto part = std::ranges::upper_bound(*map.parts, offset, {}, &TypeMap::packed_start) - 1;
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
void move_range(const TypeMap& map, Spread* base, std::int64_t offset, std::int64_t length,
                Packed* packed) {
  if (length == 0) return;
  const std::int64_t unit = map.unit_size;
  const std::int64_t first = offset / unit - (offset % unit < 0 ? 1 : 0);
  Spread* at = displaced(base, map.displacement + first * map.stride);
  if (const std::int64_t skipped = offset - first * unit; skipped != 0) {
    const std::int64_t head = std::min(length, unit - skipped);
    move_within_unit(map, at, skipped, head, packed);
    at = displaced(at, map.stride);
    packed += head;
    length -= head;
  }
  const std::int64_t whole = length / unit;
  move_units(map, at, whole, packed);
  if (const std::int64_t tail = length % unit; tail != 0) {
    move_within_unit(map, displaced(at, whole * map.stride), 0, tail, packed + whole * unit);
  }
}

}  // namespace

TypeMap run_of(std::int64_t bytes) {
  return {.stride = bytes, .unit_size = bytes, .parts = nullptr};
}

TypeMap shifted(TypeMap map, std::int64_t bytes) {
  map.displacement += bytes;
  return map;
}

TypeMap repeated(TypeMap map, std::int64_t count, std::int64_t stride) {
  if (count == 0 || map.size() == 0) return {};
  if (count == 1) return map;
  if (map.is_run() && stride == map.unit_size) {
    return shifted(run_of(count * stride), map.displacement);
  }
  if (map.count > 1 && map.count * map.stride == stride) {
    map.count *= count;
    return map;
  }
  if (map.count > 1) map = list_of({map}, map.size());
  map.count = count;
  map.stride = stride;
  return map;
}

void TypeMapList::append(TypeMap map) {
  if (map.size() == 0) return;
  map.packed_start = size_;
  size_ += map.size();
  if (!parts_.empty() && parts_.back().is_run() && map.is_run()) {
    TypeMap& last = parts_.back();
    if (last.displacement + last.unit_size == map.displacement) {
      last.unit_size += map.unit_size;
      last.stride = last.unit_size;
      return;
    }
  }
  parts_.push_back(std::move(map));
}

TypeMap TypeMapList::finish() && {
  if (parts_.empty()) return {};
  if (parts_.size() == 1) return std::move(parts_.front());
  return list_of(std::move(parts_), size_);
}

void pack_type_map(const TypeMap& map, const std::byte* base, std::int64_t offset,
                   std::int64_t length, std::byte* packed) {
  move_range(map, base, offset, length, packed);
}

void unpack_type_map(const TypeMap& map, std::byte* base, std::int64_t offset, std::int64_t length,
                     const std::byte* packed) {
  move_range(map, base, offset, length, packed);
}

}  // namespace icc::core
