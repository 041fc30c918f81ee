// A program's own operator on elements that are longer than a FIFO's slot, or than a whole FIFO.
#include <cstdint>
#include <tuple>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr int kColumns = 250;
constexpr std::uint32_t kGap = 0xabababab;

struct Tile {
  int rows;
  int stride;

  int extent() const { return rows * stride; }
  bool holds(std::size_t word) const { return static_cast<int>(word % stride) < kColumns; }
};
Tile tile;

// A word is the map x -> high * x + low on 16 bits. Composing these does not commute.
std::uint32_t compose(std::uint32_t left, std::uint32_t right) {
  const std::uint32_t factor = left >> 16;
  return (factor * (right >> 16)) << 16 | ((factor * right + left) & 0xffff);
}

std::uint32_t add(std::uint32_t left, std::uint32_t right) { return left + right; }

template <auto kCombine>
void apply(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  for (int row = 0; row < *count * tile.rows; ++row) {
    const auto* const left = static_cast<const std::uint32_t*>(in) + row * tile.stride;
    auto* const right = static_cast<std::uint32_t*>(inout) + row * tile.stride;
    for (int at = 0; at < kColumns; ++at) right[at] = kCombine(left[at], right[at]);
  }
}

// The rows of a tile, their stride, and whether the operator commutes.
class LongElements : public DropIn, public testing::WithParamInterface<std::tuple<int, int, bool>> {
 protected:
  LongElements() {
    tile = {std::get<0>(GetParam()), std::get<1>(GetParam())};
    MPI_Datatype rows = MPI_DATATYPE_NULL;
    MPI_Type_vector(tile.rows, kColumns, tile.stride, MPI_UINT32_T, &rows);
    MPI_Type_create_resized(rows, 0, MPI_Aint{4} * tile.extent(), &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&rows);
    MPI_Op_create(commutes ? apply<add> : apply<compose>, commutes ? 1 : 0, &op);
  }
  ~LongElements() override {
    MPI_Op_free(&op);
    MPI_Type_free(&type);
  }

  // The reduction over the ranks [begin, end) of `count` tiles, from the one numbered `first`.
  Words reduced(int begin, int end, int count, int first = 0) const {
    Words words(static_cast<std::size_t>(count) * tile.extent(), kGap);
    for (std::size_t word = 0; word < words.size(); ++word) {
      for (int from = begin; from < end && tile.holds(word); ++from) {
        const auto place = static_cast<std::uint32_t>(word + first * tile.extent());
        const std::uint32_t value = (place * 8 + from + 1) * 2654435761U | 1 << 16;
        words[word] = from == begin ? value : (commutes ? add : compose)(words[word], value);
      }
    }
    return words;
  }

  const bool commutes = std::get<2>(GetParam());
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
};

TEST_P(LongElements, GiveTheSerialResultAndSpareTheGaps) {
  for (const int count : {1, size}) {
    const Words own = reduced(rank, rank + 1, count);
    const Words all = reduced(0, size, count);
    const Words prefix = reduced(0, rank + 1, count);
    const Words block = reduced(0, size, 1, rank);
    for (const bool in_place : {false, true}) {
      SCOPED_TRACE(testing::Message() << count << " tiles, in place: " << in_place);
      Words input = own;
      Words result;
      const auto prepare = [&](bool has_result = true) {
        result = in_place ? own : Words(own.size(), kGap);
        return in_place && has_result ? MPI_IN_PLACE : input.data();
      };
      const void* from = prepare();
      EXPECT_EQ(MPI_Allreduce(from, result.data(), count, type, op, comm), MPI_SUCCESS);
      EXPECT_TRUE(result == all);

      from = prepare(rank == last);
      EXPECT_EQ(MPI_Reduce(from, result.data(), count, type, op, last, comm), MPI_SUCCESS);
      EXPECT_TRUE(rank != last || result == all);

      from = prepare();
      EXPECT_EQ(MPI_Scan(from, result.data(), count, type, op, comm), MPI_SUCCESS);
      EXPECT_TRUE(result == prefix);

      if (count == size) {
        from = prepare();
        EXPECT_EQ(MPI_Reduce_scatter_block(from, result.data(), 1, type, op, comm), MPI_SUCCESS);
        result.resize(block.size());
        EXPECT_TRUE(result == block);
      }
      EXPECT_TRUE(input == own);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Tiles, LongElements,
                         testing::Combine(testing::Values(33, 270),
                                          testing::Values(kColumns, kColumns + 7),
                                          testing::Bool()));

}  // namespace
}  // namespace icc::test
