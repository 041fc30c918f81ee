// Datatypes made of 32-bit words, each with a description that does not rely on MPI.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace icc::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;

struct Layout {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  std::vector<int> places;  // Of an element's words, in signature order.
  int extent = 0;           // In words.

  [[nodiscard]] int width() const { return static_cast<int>(places.size()); }

  // Where a buffer of this type keeps the word with this index.
  [[nodiscard]] int place(int index) const {
    return index / width() * extent + places[index % width()];
  }
};

// No layout reaches further than this many words outside its extent.
constexpr int kOverhang = 8;

// Every layout's width divides this.
constexpr int kCommonWidth = 6;

inline Layout scattered(const std::vector<int>& places, int extent) {
  Layout layout{.places = places, .extent = extent};
  MPI_Datatype unsized = MPI_DATATYPE_NULL;
  MPI_Type_create_indexed_block(layout.width(), 1, places.data(), MPI_UNSIGNED, &unsized);
  MPI_Type_create_resized(unsized, 0, extent * MPI_Aint{sizeof(Word)}, &layout.type);
  MPI_Type_free(&unsized);
  MPI_Type_commit(&layout.type);
  return layout;
}

inline Layout strided(int runs, int length, int stride) {
  Layout layout;
  for (int i = 0; i < runs * length; ++i) layout.places.push_back(i / length * stride + i % length);
  layout.extent = layout.places.back() + 1;
  MPI_Type_vector(runs, length, stride, MPI_UNSIGNED, &layout.type);
  MPI_Type_commit(&layout.type);
  return layout;
}

// The first is the predefined type.
inline const std::vector<Layout>& layouts() {
  static const std::vector<Layout> all = {
      {MPI_UNSIGNED, {0}, 1},  scattered({0}, 2),  // A gap after each word.
      scattered({3}, 1),                           // Dense, but it starts late.
      strided(1, 2, 2),                            // Dense.
      strided(2, 1, 2),                            // A gap inside.
      scattered({1, 0}, 2),                        // Dense, but out of order.
      scattered({-2, 1}, 4),                       // It starts before the buffer's address.
      scattered({4, 0, 2}, 6),                     // Its width divides no segment's.
      strided(3, 2, 3),
  };
  return all;
}

}  // namespace icc::test
