// A step's stream over strided pieces, against lists of the bytes that they stand for.
#include "icc/transport/payload.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace icc::core {
namespace {

constexpr Place kIn{Buffer::input};
constexpr Place kOut{Buffer::output};
constexpr int kLength = 13;
const std::array<Piece, 3> kPieces{{{0, 2, kIn + 1, kOut + 30, 3, 5, -4},
                                    {6, 3, kIn + 16, kOut},
                                    {9, 1, kIn + 29, kOut + 5, 4, -2, 3}}};
constexpr std::array<int, kLength> kSources{1, 2, 6, 7, 11, 12, 16, 17, 18, 29, 27, 25, 23};
constexpr std::array<int, kLength> kDestinations{30, 31, 26, 27, 22, 23, 0, 1, 2, 5, 8, 11, 14};

using Bytes = std::vector<std::byte>;

void check_part(Range part) {
  Bytes input(32);
  for (int index = 0; index < 32; ++index) input[index] = static_cast<std::byte>(100 + index);
  Bytes expected_stream;
  Bytes expected_output(32);
  for (std::int64_t at = part.offset; at < part.end(); ++at) {
    expected_stream.push_back(input[kSources[at]]);
    expected_output[kDestinations[at]] = input[kSources[at]];
  }

  Bytes output(32);
  Operands operands;
  operands.buffers = {Memory(input.data()), Memory(output.data()), Memory()};
  const Step step{.action = Action::receive, .length = kLength};
  const Payload payload(step, kPieces, operands);
  Bytes stream(part.length);
  payload.read(part, stream.data());
  EXPECT_EQ(stream, expected_stream);
  payload.deliver(part, stream.data());
  EXPECT_EQ(output, expected_output);

  const int first = kSources[part.offset];
  bool lies_together = true;
  for (int at = 0; at < part.length; ++at)
    lies_together &= kSources[part.offset + at] == first + at;
  EXPECT_EQ(payload.source(part), lies_together ? &input[first] : nullptr);
}

TEST(Payload, EveryPartOfStridedPieces) {
  for (int offset = 0; offset < kLength; ++offset) {
    for (int length = 1; offset + length <= kLength; ++length) check_part({offset, length});
  }
}

TEST(Payload, OneStridedPieceIsNotContiguous) {
  Operands operands;
  const Step strided{.action = Action::send, .length = 6};
  EXPECT_FALSE(Payload(strided, std::span(kPieces).first(1), operands).is_contiguous());
  const Step plain{.action = Action::send, .length = 3};
  const Piece piece{0, 3, kIn, kOut};
  EXPECT_TRUE(Payload(plain, {&piece, 1}, operands).is_contiguous());
}

}  // namespace
}  // namespace icc::core
