// A sum of floating-point numbers that is kept exactly and rounded only when it is read.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace icc::core {

// Uses integer arithmetic alone, so the rounding mode and flush-to-zero make no difference.
class ExactSum {
 public:
  // Thousands of values at once take 64 KiB of stack.
  void add(std::span<const double> values);
  void add(std::span<const float> values);

  // The whole state, always of the same length. Adding the words of up to 2^31 accumulators
  // elementwise, in place and in any order, merges them. Call it again after any add().
  std::span<std::int64_t> words();

  // Rounded once, to nearest even. A NaN, or infinities of both signs, give the standard quiet NaN.
  // An exact zero is -0.0 only if there were values and all of them were -0.0.
  double to_double() const;
  float to_float() const;

 private:
  // The sum is a fixed-point number in base 2^32, whose unit is the smallest double. It has room
  // for 2^64 of the largest. Each digit has a word to itself, so that carries can wait.
  static constexpr int kDigitCount = 68;
  static constexpr int kDepositsPerCarry = 1 << 16;

  // The words after the digits. Each is positive if such a value was added.
  enum Seen : std::uint8_t {
    nan = kDigitCount,
    plus_infinity,
    minus_infinity,
    any_value,
    other_than_minus_zero,
  };

  template <typename Float>
  void add_values(std::span<const Float> values);
  template <typename Float>
  void add_one_by_one(std::span<const Float> values);
  template <typename Float>
  void add_through_bins(std::span<const Float> values);
  template <typename Float>
  Float rounded() const;

  // Adds or subtracts magnitude * 2^position units.
  void deposit(std::uint64_t magnitude, int position, bool negative);
  void carry();

  std::array<std::int64_t, other_than_minus_zero + 1> words_{};
  int deposits_until_carry_ = kDepositsPerCarry;
};

}  // namespace icc::core
