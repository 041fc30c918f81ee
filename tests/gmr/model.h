// A serial model of MPI's predefined operators, and random datatypes whose elements' places are
// known.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "tests/gmr/fixture.h"

namespace icc::test {

// A linear congruential generator, which unlike the standard ones is quick without optimisation.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ ^ (state_ >> 32);
  }
  int between(int low, int high) { return low + static_cast<int>(bits() % (high - low + 1)); }

 private:
  std::uint64_t state_;
};

template <typename T>
struct Located {
  bool operator==(const Located&) const = default;

  T value;
  int index;
};

template <typename T>
T combined(MPI_Op op, T held, T given) {
  if (op == MPI_NO_OP) return held;
  if (op == MPI_REPLACE) return given;
  if constexpr (std::is_arithmetic_v<T>) {
    if (op == MPI_MIN) return given < held ? given : held;
    if (op == MPI_MAX) return given > held ? given : held;
  }
  if constexpr (std::is_integral_v<T>) {
    const auto a = static_cast<std::uint64_t>(held);  // Overflow wraps.
    const auto b = static_cast<std::uint64_t>(given);
    if (op == MPI_LAND) return a != 0 && b != 0;
    if (op == MPI_LOR) return a != 0 || b != 0;
    if (op == MPI_LXOR) return (a != 0) != (b != 0);
    if (op == MPI_BAND) return static_cast<T>(a & b);
    if (op == MPI_BOR) return static_cast<T>(a | b);
    if (op == MPI_BXOR) return static_cast<T>(a ^ b);
    return static_cast<T>(op == MPI_SUM ? a + b : a * b);
  } else if constexpr (requires { held.index; }) {
    if (held.value == given.value) return held.index < given.index ? held : given;
    return (held.value < given.value) == (op == MPI_MINLOC) ? held : given;
  } else {
    return op == MPI_SUM ? held + given : held * given;
  }
}

// Floating-point values are small whole numbers, so no result depends on rounding.
template <typename T>
T drawn(Random& random) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random.between(0, 3) == 0 ? 0 : random.bits());
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(random.between(-3, 3));
  } else if constexpr (requires(T pair) { pair.index; }) {
    return {static_cast<decltype(T::value)>(random.between(-2, 2)), random.between(0, 9)};
  } else {
    return T(random.between(-2, 2), random.between(-2, 2));
  }
}

struct Element {
  MPI_Datatype type;
  std::vector<MPI_Op> ops;
  long extent;
  void (*draw)(Random&, void* value);
  void (*combine)(MPI_Op, void* held, const void* given);
  bool (*equal)(const void*, const void*);  // Ignores padding, and the sign of zero.
};

template <typename T>
Element element(MPI_Datatype type, std::vector<MPI_Op> ops) {
  ops.insert(ops.end(), {MPI_REPLACE, MPI_NO_OP});
  return {type,
          ops,
          sizeof(T),
          [](Random& random, void* value) { *static_cast<T*>(value) = drawn<T>(random); },
          [](MPI_Op op, void* held, const void* given) {
            T& value = *static_cast<T*>(held);
            value = combined(op, value, *static_cast<const T*>(given));
          },
          [](const void* a, const void* b) {
            return std::memcmp(a, b, sizeof(T)) == 0 ||
                   *static_cast<const T*>(a) == *static_cast<const T*>(b);
          }};
}

struct Shape {
  int count, blocks, length;

  int elements() const { return count * blocks * length; }

  // No layout of this shape or a smaller one spans more elements, its address included.
  int reach() const { return count * (blocks + 1) * (length + 3) + 32; }
};

enum class Kind { kPlain, kVector, kSubarray, kIndexed, kStruct };

// One side of a transfer.
class Layout {
 public:
  Layout(Kind kind, Shape shape, const Element& element, Random& random) : element_(element) {
    if (kind == Kind::kPlain) shape = {shape.elements(), 1, 1};
    count = shape.count;
    const std::vector<int> starts = make_type(kind, shape, random);
    MPI_Aint bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(type, &bound, &extent);
    places.resize(shape.elements());
    long* place = places.data();
    const int* start = starts.data();
    for (int copy = 0; copy < count; ++copy) {
      for (int block = 0; block < shape.blocks; ++block) {
        for (int i = 0; i < shape.length; ++i, ++place) {
          *place = copy * extent + (start[block] + i) * element.extent;
          if (*place < lowest) lowest = *place;
          if (*place > highest) highest = *place;
        }
      }
    }
  }
  Layout(const Layout&) = delete;
  ~Layout() { replace_type(MPI_DATATYPE_NULL); }

  // Moves the address into the datatype, for use with MPI_BOTTOM.
  void* from_bottom(MPI_Aint address) {
    replace_type(displaced(address, count, type));
    count = 1;
    return MPI_BOTTOM;
  }

  MPI_Datatype type = MPI_DATATYPE_NULL;
  int count = 0;
  std::vector<long> places;      // Of each element, in bytes from the address.
  long lowest = 0, highest = 0;  // Among the places and the address.

 private:
  void replace_type(MPI_Datatype replacement) {
    if (type != element_.type) MPI_Type_free(&type);
    type = replacement;
  }

  // Returns where each block starts, in elements.
  std::vector<int> make_type(Kind kind, Shape shape, Random& random) {
    const auto [copies, blocks, length] = shape;
    std::vector<int> starts(blocks);
    const auto space = [&](int first, int stride) {
      for (int i = 0; i < shape.blocks; ++i) starts[i] = first + i * stride;
    };
    const int pitch = length + random.between(0, 3);
    const std::vector<int> lengths(blocks, length);
    type = element_.type;
    if (kind == Kind::kPlain) return starts;
    if (kind == Kind::kVector) {
      // Open MPI takes a stride of -1 byte to mean +1.
      const int stride = random.between(0, 1) == 0 || pitch * element_.extent == 1 ? pitch : -pitch;
      space(0, stride);
      MPI_Type_vector(blocks, length, stride, element_.type, &type);
    } else if (kind == Kind::kSubarray) {
      const int whole[] = {blocks + 1, pitch};
      const int part[] = {blocks, length};
      const int corner[] = {random.between(0, 1), random.between(0, pitch - length)};
      space(corner[0] * pitch + corner[1], pitch);
      MPI_Type_create_subarray(2, whole, part, corner, MPI_ORDER_C, element_.type, &type);
    } else {
      space(random.between(-16, 16), pitch);
      std::swap(starts[0], starts[random.between(0, blocks - 1)]);
      if (kind == Kind::kIndexed) {
        MPI_Type_indexed(blocks, lengths.data(), starts.data(), element_.type, &type);
      } else {
        make_struct(starts, lengths, blocks * pitch);
      }
    }
    MPI_Type_commit(&type);
    return starts;
  }

  // Its declared lower bound is not its true one.
  void make_struct(const std::vector<int>& starts, const std::vector<int>& lengths, int extent) {
    std::vector<MPI_Aint> offsets;
    for (const int start : starts) offsets.push_back(start * element_.extent);
    const std::vector<MPI_Datatype> types(starts.size(), element_.type);
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(static_cast<int>(starts.size()), lengths.data(), offsets.data(),
                           types.data(), &inner);
    MPI_Type_create_resized(inner, -5 * element_.extent, extent * element_.extent, &type);
    MPI_Type_free(&inner);
  }

  const Element& element_;
};

}  // namespace icc::test
