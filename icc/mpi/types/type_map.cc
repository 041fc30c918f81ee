#include "icc/mpi/types/type_map.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/ops/copy.h"

namespace icc::core {
namespace {

// Maps up to this deep are walked by recursion, which is quicker and allocates nothing.
constexpr int kDeepestRecursion = 16;

TypeMap list_of(std::vector<TypeMap> parts, std::int64_t size, PartLists& lists) {
  const int depth = std::ranges::max(parts, {}, &TypeMap::depth).depth + 1;
  return {.stride = size,
          .unit_size = size,
          .parts = &lists.emplace_front(std::move(parts)),
          .depth = depth};
}

// Rounds down, as an offset may be negative.
std::int64_t unit_at(const TypeMap& map, std::int64_t offset) {
  return offset / map.unit_size - (offset % map.unit_size < 0 ? 1 : 0);
}

// Calls visit(part, range of the part, bytes before that) for a range of one unit of a list.
template <typename Visit>
void for_each_part(const TypeMap& map, Range range, Visit visit) {
  auto part = std::ranges::upper_bound(*map.parts, range.offset, {}, &TypeMap::packed_start) - 1;
  for (std::int64_t done = 0; done < range.length; ++part) {
    const std::int64_t skipped = range.offset + done - part->packed_start;
    const std::int64_t bytes = std::min(range.length - done, part->size() - skipped);
    visit(*part, Range{skipped, bytes}, done);
    done += bytes;
  }
}

// The direction follows from which side is constant.
void copy(const std::byte* spread, std::byte* packed, std::int64_t bytes) {
  std::memcpy(packed, spread, bytes);
}
void copy(std::byte* spread, const std::byte* packed, std::int64_t bytes) {
  std::memcpy(spread, packed, bytes);
}

void copy_run(const std::byte* spread, std::byte* packed, std::int64_t bytes) {
  copy_bytes(packed, spread, bytes, bytes >= kTooLongForCache);
}
void copy_run(std::byte* spread, const std::byte* packed, std::int64_t bytes) {
  copy_bytes(spread, packed, bytes, bytes >= kTooLongForCache);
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
  for (std::int64_t i = 0; i < count; ++i)
    copy_run(displaced(at, i * stride), packed + i * size, size);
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
  for_each_part(map, {offset, length}, [&](const TypeMap& part, Range range, std::int64_t before) {
    if (range.length == part.size()) {
      move_units(part, displaced(at, part.displacement), part.count, packed + before);
    } else {
      move_range(part, at, range.offset, range.length, packed + before);
    }
  });
}

template <typename Spread, typename Packed>
void move_range(const TypeMap& map, Spread* base, std::int64_t offset, std::int64_t length,
                Packed* packed) {
  if (length == 0) return;
  const std::int64_t unit = map.unit_size;
  const std::int64_t first = unit_at(map, offset);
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

// Takes a deep map apart with a stack of its own, until the parts are shallow.
template <typename Spread, typename Packed>
void move_at_any_depth(const TypeMap& map, Spread* base, Range range, Packed* packed) {
  if (map.is_run())
    return copy_run(displaced(base, map.displacement + range.offset), packed, range.length);
  if (map.depth <= kDeepestRecursion || range.length == 0)
    return move_range(map, base, range.offset, range.length, packed);
  struct Task {
    const TypeMap* map;
    Spread* base;
    Range range;
    Packed* packed;
  };
  for (std::vector<Task> tasks = {{&map, base, range, packed}}; !tasks.empty();) {
    const Task task = tasks.back();
    tasks.pop_back();
    const TypeMap& list = *task.map;
    const std::int64_t unit = unit_at(list, task.range.offset);
    const std::int64_t skipped = task.range.offset - unit * list.unit_size;
    const std::int64_t bytes = std::min(task.range.length, list.unit_size - skipped);
    if (bytes < task.range.length) {
      const Range rest{task.range.offset + bytes, task.range.length - bytes};
      tasks.push_back({&list, task.base, rest, task.packed + bytes});
    }
    Spread* const at = displaced(task.base, list.displacement + unit * list.stride);
    for_each_part(list, {skipped, bytes}, [&](const TypeMap& part, Range its, std::int64_t before) {
      if (part.depth > kDeepestRecursion)
        return tasks.push_back({&part, at, its, task.packed + before});
      move_range(part, at, its.offset, its.length, task.packed + before);
    });
  }
}

}  // namespace

TypeMap repeated(TypeMap map, std::int64_t count, std::int64_t stride, PartLists& lists) {
  if (count == 0 || map.size() == 0) return {};
  if (count == 1) return map;
  if (map.is_run() && stride == map.unit_size) {
    map.stride = map.unit_size = count * stride;
    return map;
  }
  if (map.count > 1 && map.count * map.stride == stride) {
    map.count *= count;
    return map;
  }
  map.packed_start = 0;
  if (map.count > 1) map = list_of({map}, map.size(), lists);
  map.count = count;
  map.stride = stride;
  return map;
}

TypeMap TypeMapList::finish(PartLists& lists) && {
  if (parts_.empty()) return {};
  if (parts_.size() == 1) return parts_.front();
  return list_of(std::move(parts_), size_, lists);
}

void pack_type_map(const TypeMap& map, const std::byte* base, std::int64_t offset,
                   std::int64_t length, std::byte* packed) {
  move_at_any_depth(map, base, {offset, length}, packed);
}

void unpack_type_map(const TypeMap& map, std::byte* base, std::int64_t offset, std::int64_t length,
                     const std::byte* packed) {
  move_at_any_depth(map, base, {offset, length}, packed);
}

}  // namespace icc::core
