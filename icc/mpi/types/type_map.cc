#include "icc/mpi/types/type_map.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

#include "icc/ops/copy.h"

namespace icc::core {
namespace {

// Maps up to this deep are walked by recursion, which is quicker and allocates nothing.
constexpr int kDeepestRecursion = 16;

// A list of at least this many runs of unequal lengths is cut into equal pieces, if that takes only
// a few for each run. Copying those has no branch for the processor to mispredict.
constexpr std::int64_t kFewestRunsToCut = 16;
constexpr std::int64_t kMostPiecesPerRun = 5;
constexpr std::int64_t kLongestPiece = 32;

TypeMap list_of(const PartList& parts, std::int64_t size, PartLists& lists) {
  int depth = 0;
  for (const TypeMap& part : parts.maps) depth = std::max(depth, part.depth);
  return {.stride = size,
          .unit_size = size,
          .parts = std::construct_at(lists.allocate<PartList>(1), parts),
          .depth = depth + 1};
}

// Calls visit(run), having merged the blocks that touch and left out the empty ones.
template <typename Visit>
void for_each_merged(const RunBlocks blocks, Visit visit) {
  Range run{0, 0};
  const std::int64_t* length = blocks.lengths;
  for (const std::int64_t displacement : blocks.displacements) {
    const Range block{displacement * blocks.displacement_unit, *length * blocks.item_size};
    length += blocks.lengths_differ ? 1 : 0;
    if (block.length == 0) continue;
    if (block.offset == run.end()) {
      run.length += block.length;
      continue;
    }
    if (run.length != 0) visit(run);
    run = block;
  }
  if (run.length != 0) visit(run);
}

// Rounds down, as an offset may be negative.
std::int64_t unit_at(const TypeMap& map, std::int64_t offset) {
  return offset / map.unit_size - (offset % map.unit_size < 0 ? 1 : 0);
}

// The map that holds a packed byte of a list.
const TypeMap* part_at(const PartList& list, std::int64_t offset) {
  return &*(std::ranges::upper_bound(list.maps, offset, {}, &TypeMap::packed_start) - 1);
}

// Calls visit(part, range of the part, bytes before that) for a range of one unit of a list.
template <typename Visit>
void for_each_part(const TypeMap& map, Range range, Visit visit) {
  const TypeMap* part = part_at(*map.parts, range.offset);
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
  copy_bytes(packed, spread, bytes, is_too_long_for_cache(bytes));
}
void copy_run(std::byte* spread, const std::byte* packed, std::int64_t bytes) {
  copy_bytes(spread, packed, bytes, is_too_long_for_cache(bytes));
}

// Copies kWidth to 2 * kWidth bytes with two moves, and no call.
template <int kWidth, typename Spread, typename Packed>
void copy_ends(Spread* spread, Packed* packed, std::int64_t bytes) {
  copy(spread, packed, kWidth);
  copy(displaced(spread, bytes - kWidth), packed + bytes - kWidth, kWidth);
}

template <typename Spread, typename Packed>
[[gnu::always_inline]] inline void move_run(Spread* spread, Packed* packed, std::int64_t bytes) {
  if (bytes > 64) return copy_run(spread, packed, bytes);
  if (bytes > 32) return copy_ends<32>(spread, packed, bytes);
  if (bytes > 16) return copy_ends<16>(spread, packed, bytes);
  if (bytes >= 8) return copy_ends<8>(spread, packed, bytes);
  if (bytes >= 4) return copy_ends<4>(spread, packed, bytes);
  if (bytes >= 2) return copy_ends<2>(spread, packed, bytes);
  copy(spread, packed, 1);
}

template <int kWidth, typename Place, typename Packed>
void move_short_runs(Place place, std::int64_t size, std::int64_t count, Packed* packed) {
  if (size == kWidth) {
    for (std::int64_t i = 0; i < count; ++i) copy(place(i), packed + i * kWidth, kWidth);
  } else {
    for (std::int64_t i = 0; i < count; ++i) copy_ends<kWidth>(place(i), packed + i * size, size);
  }
}

// Moves runs of one size, where place(i) is the address of each.
template <typename Place, typename Packed>
[[gnu::always_inline]] inline void move_equal_runs(Place place, std::int64_t size,
                                                   std::int64_t count, Packed* packed) {
  if (size < 2) return move_short_runs<1>(place, size, count, packed);
  if (size < 4) return move_short_runs<2>(place, size, count, packed);
  if (size < 8) return move_short_runs<4>(place, size, count, packed);
  if (size < 16) return move_short_runs<8>(place, size, count, packed);
  if (size < 32) return move_short_runs<16>(place, size, count, packed);
  if (size < 64) return move_short_runs<32>(place, size, count, packed);
  if (size <= 128) return move_short_runs<64>(place, size, count, packed);
  for (std::int64_t i = 0; i < count; ++i) copy_run(place(i), packed + i * size, size);
}

template <typename Spread, typename Packed>
[[gnu::always_inline]] inline void move_runs(Spread* at, std::int64_t stride, std::int64_t size,
                                             std::int64_t count, Packed* packed) {
  move_equal_runs([=](std::int64_t i) { return displaced(at, i * stride); }, size, count, packed);
}

// Moves the runs [first, end) of a list that has no maps.
template <typename Spread, typename Packed>
[[gnu::always_inline]] inline void move_listed_runs(const PartList& list, Spread* at,
                                                    std::int64_t first, std::int64_t end,
                                                    Packed* packed) {
  const std::int64_t* const places = list.run_displacements.data() + first;
  const auto place = [=](std::int64_t i) { return displaced(at, places[i]); };
  if (list.run_length != 0) return move_equal_runs(place, list.run_length, end - first, packed);
  const std::int64_t* const starts = list.packed_starts + first;
  for (std::int64_t i = 0; i < end - first; ++i) {
    const std::int64_t bytes = starts[i + 1] - starts[i];
    move_run(place(i), packed, bytes);
    packed += bytes;
  }
}

// The run that holds a packed byte, or the number of runs if that is the end.
std::int64_t run_at(const PartList& list, std::int64_t offset) {
  if (list.run_length != 0) return offset / list.run_length;
  const std::span ends(list.packed_starts + 1, list.run_displacements.size());
  return std::ranges::upper_bound(ends, offset) - ends.begin();
}

template <typename Spread, typename Packed>
void move_within_listed_runs(const PartList& list, Spread* at, Range range, Packed* packed) {
  std::int64_t first = run_at(list, range.offset);
  const std::int64_t last = run_at(list, range.end());
  if (const std::int64_t skipped = range.offset - list.packed_start(first); skipped != 0) {
    const std::int64_t head = std::min(range.length, list.packed_start(first + 1) - range.offset);
    copy_run(displaced(at, list.run_displacements[first] + skipped), packed, head);
    if (first++ == last) return;
  }
  move_listed_runs(list, at, first, last, packed + (list.packed_start(first) - range.offset));
  if (const std::int64_t tail = range.end() - list.packed_start(last); tail != 0)
    copy_run(displaced(at, list.run_displacements[last]), packed + range.length - tail, tail);
}

// Moves whole units, of which the first is at `at`.
template <typename Spread, typename Packed>
void move_units(const TypeMap& map, Spread* at, std::int64_t count, Packed* packed) {
  if (map.parts == nullptr) return move_runs(at, map.stride, map.unit_size, count, packed);
  const PartList list = *map.parts;
  if (list.maps.empty()) {
    for (std::int64_t i = 0; i < count; ++i) {
      move_listed_runs(list, displaced(at, i * map.stride), 0, std::ssize(list.run_displacements),
                       packed + i * map.unit_size);
    }
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    for (const TypeMap& part : list.maps) {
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
  if (map.parts->maps.empty())
    return move_within_listed_runs(*map.parts, at, {offset, length}, packed);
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
  if (whole != 0) move_units(map, at, whole, packed);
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

std::byte* PartLists::allocate_on_heap(std::size_t bytes) {
  return heap_.emplace_front(std::make_unique_for_overwrite<std::byte[]>(bytes)).get();
}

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
  if (map.count > 1) {
    const TypeMap* const only = std::construct_at(lists.allocate<TypeMap>(1), map);
    map = list_of({.maps = {only, 1}}, map.size(), lists);
  }
  map.count = count;
  map.stride = stride;
  return map;
}

void TypeMapList::append(TypeMap map) {
  if (map.size() == 0) return;
  map.packed_start = size_;
  size_ += map.size();
  if (count_ > 0 && parts_[count_ - 1].is_run() && map.is_run()) {
    TypeMap& last = parts_[count_ - 1];
    if (last.displacement + last.unit_size == map.displacement && last.mark == map.mark) {
      last.unit_size += map.unit_size;
      last.stride = last.unit_size;
      return;
    }
  }
  std::construct_at(parts_ + count_++, map);
}

TypeMap TypeMapList::finish() const {
  if (count_ == 0) return {};
  if (count_ == 1) return parts_[0];
  return list_of({.maps = {parts_, count_}}, size_, lists_);
}

TypeMap joined_runs(const RunBlocks& blocks, PartLists& lists) {
  std::int64_t runs = 0;
  std::int64_t size = 0;
  std::int64_t bits_in_any = 0;  // Of the lengths.
  std::int64_t bits_in_all = -1;
  Range last{0, 0};
  for_each_merged(blocks, [&](Range run) {
    ++runs;
    size += run.length;
    bits_in_any |= run.length;
    bits_in_all &= run.length;
    last = run;
  });
  if (runs == 0) return {};
  if (runs == 1) return shifted(run_of(size), last.offset);

  const bool are_equal = bits_in_any == bits_in_all;
  const std::int64_t piece =
      are_equal ? last.length : std::min(bits_in_any & -bits_in_any, kLongestPiece);
  if (are_equal || (runs >= kFewestRunsToCut && size / piece <= kMostPiecesPerRun * runs)) {
    auto* const places = lists.allocate<std::int64_t>(size / piece);
    std::int64_t* next = places;
    for_each_merged(blocks, [&](Range run) {
      for (std::int64_t at = run.offset; at < run.end(); at += piece) *next++ = at;
    });
    return list_of({.run_displacements = {places, next}, .run_length = piece}, size, lists);
  }
  auto* const places = lists.allocate<std::int64_t>(2 * runs + 1);
  std::int64_t* const starts = places + runs;
  std::int64_t index = 0;
  starts[0] = 0;
  for_each_merged(blocks, [&](Range run) {
    places[index] = run.offset;
    starts[index + 1] = starts[index] + run.length;
    ++index;
  });
  return list_of({.run_displacements = {places, starts}, .packed_starts = starts}, size, lists);
}

Runs first_runs_of(const TypeMap& whole, Range range) {
  std::int64_t at = 0;
  for (const TypeMap* map = &whole;;) {
    at += map->displacement;
    if (map->is_run()) return {at + range.offset, range.length};
    const std::int64_t unit = unit_at(*map, range.offset);
    at += unit * map->stride;
    range.offset -= unit * map->unit_size;
    if (map->parts == nullptr && range.offset == 0 && range.length >= map->unit_size)
      return {at, map->unit_size, map->stride, range.length / map->unit_size};
    range.length = std::min(range.length, map->unit_size - range.offset);
    if (map->parts == nullptr) return {at + range.offset, range.length};

    const PartList& list = *map->parts;
    if (list.maps.empty()) {
      const std::int64_t run = run_at(list, range.offset);
      return {at + list.run_displacements[run] + range.offset - list.packed_start(run),
              std::min(range.length, list.packed_start(run + 1) - range.offset)};
    }
    map = part_at(list, range.offset);
    range.offset -= map->packed_start;
    range.length = std::min(range.length, map->size() - range.offset);
  }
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
