#include "icc/ops/exact_sum.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace icc::core {
namespace {

constexpr int kDigitBits = 32;
constexpr std::int64_t kDigitMask = 0xffff'ffff;

// How a float or a double is laid out. Its head is its sign and exponent.
template <typename Float>
struct Format {
  using Limits = std::numeric_limits<Float>;
  using Bits = std::conditional_t<sizeof(Float) == 8, std::uint64_t, std::uint32_t>;

  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr Bits kLeadingOne = Bits{1} << kFractionBits;
  static constexpr Bits kSign = std::bit_cast<Bits>(Float{-0.0});
  static constexpr Bits kInfinity = std::bit_cast<Bits>(Limits::infinity());
  static constexpr std::size_t kExponentCount = kSign >> kFractionBits;
  static constexpr std::size_t kHeadCount = 2 * kExponentCount;
  // Of the smallest subnormal, in the accumulator.
  static constexpr int kLowestPosition = Limits::min_exponent - Limits::digits + 1074;

  static Bits bits(Float value) { return std::bit_cast<Bits>(value); }
  static std::size_t head(Float value) { return bits(value) >> kFractionBits; }
  static bool is_negative(std::size_t head) { return head >= kExponentCount; }
  static bool is_finite(std::size_t head) { return head % kExponentCount != kExponentCount - 1; }

  // Of the significand's last bit.
  static int position(std::size_t head) {
    return kLowestPosition + std::max(static_cast<int>(head % kExponentCount), 1) - 1;
  }

  // The minimum drops the leading one from zeros and subnormals without a branch.
  static std::uint64_t significand(Float value) {
    return std::min<Bits>(bits(value) & ~kSign, (bits(value) & (kLeadingOne - 1)) | kLeadingOne);
  }
};

// The bits of the `Float` nearest to a number whose digits are all in range, but for the last.
template <typename Float>
std::uint64_t round_magnitude(std::span<const std::int64_t> digits) {
  using F = Format<Float>;
  if (digits.back() != 0) return F::kInfinity;
  int top = static_cast<int>(digits.size()) - 1;
  while (top > 0 && digits[top] == 0) --top;
  const auto digit = [&](int index) -> std::uint64_t { return index <= top ? digits[index] : 0; };
  const auto bits_from = [&](int position) {
    const int index = position / kDigitBits;
    const int shift = position % kDigitBits;
    return digit(index) >> shift | (digit(index + 1) | digit(index + 2) << kDigitBits)
                                       << (kDigitBits - shift);
  };
  const auto any_bit_below = [&](int position) {
    const int index = position / kDigitBits;
    return digit(index) % (std::uint64_t{1} << position % kDigitBits) != 0 ||
           std::ranges::any_of(digits.first(index), [](std::int64_t lower) { return lower != 0; });
  };

  const int width = top * kDigitBits + static_cast<int>(std::bit_width(digit(top)));
  const int last = std::max(width - F::Limits::digits, F::kLowestPosition);
  // The leading one, and any carry from rounding, go on into the exponent.
  std::uint64_t bits =
      (static_cast<std::uint64_t>(last - F::kLowestPosition) << F::kFractionBits) + bits_from(last);
  const bool half_or_more = last > 0 && bits_from(last - 1) % 2 != 0;
  if (half_or_more && (bits % 2 != 0 || any_bit_below(last - 1))) ++bits;
  return std::min<std::uint64_t>(bits, F::kInfinity);
}

}  // namespace

// Leaves every digit in [0, 2^32) but the last, which takes the sign.
void ExactSum::carry() {
  std::int64_t carried = 0;
  for (int index = 0; index < kDigitCount - 1; ++index) {
    carried += words_[index];
    words_[index] = carried & kDigitMask;
    carried >>= kDigitBits;
  }
  words_[kDigitCount - 1] += carried;
  deposits_until_carry_ = kDepositsPerCarry;
}

inline void ExactSum::deposit(std::uint64_t magnitude, int position, bool negative) {
  if (deposits_until_carry_ == 0) carry();
  --deposits_until_carry_;
  const int index = position / kDigitBits;
  const int shift = position % kDigitBits;
  const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(negative);
  const std::uint64_t upper = magnitude >> (kDigitBits - shift);
  words_[index] += sign * static_cast<std::int64_t>(magnitude << shift & kDigitMask);
  words_[index + 1] += sign * static_cast<std::int64_t>(upper & kDigitMask);
  words_[index + 2] += sign * static_cast<std::int64_t>(upper >> kDigitBits);
}

template <typename Float>
void ExactSum::add_one_by_one(std::span<const Float> values) {
  using F = Format<Float>;
  for (const Float value : values) {
    const std::size_t head = F::head(value);
    if (F::is_finite(head)) {
      deposit(F::significand(value), F::position(head), F::is_negative(head));
    } else if (F::significand(value) != F::kLeadingOne) {
      words_[nan] = 1;
    } else {
      words_[F::is_negative(head) ? minus_infinity : plus_infinity] = 1;
    }
  }
}

// Values with the same head need no shifting, so their significands first gather in a bin.
template <typename Float>
void ExactSum::add_through_bins(std::span<const Float> values) {
  using F = Format<Float>;
  // Neighbours take different copies, or values of like size would each wait for the last one's
  // store.
  constexpr std::size_t kCopies = 2;
  constexpr std::size_t kStep = 4;
  std::array<std::array<std::uint64_t, kCopies>, F::kHeadCount> bins{};
  bool all_finite = true;
  const auto spill = [&](std::size_t head, std::uint64_t magnitude, int shift) {
    all_finite = all_finite && F::is_finite(head);
    if (F::is_finite(head)) deposit(magnitude, F::position(head) + shift, F::is_negative(head));
  };

  std::size_t done = 0;
  for (; done + kStep <= values.size(); done += kStep) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kStep; ++i) {
      const Float value = values[done + i];
      std::uint64_t& bin = bins[F::head(value)][i % kCopies];
      if (__builtin_add_overflow(bin, F::significand(value), &bin)) [[unlikely]] {
        spill(F::head(value), std::uint64_t{1} << kDigitBits, 64 - kDigitBits);
      }
    }
  }
  add_one_by_one(values.subspan(done));
  for (std::size_t head = 0; head < F::kHeadCount; ++head) {
    if ((bins[head][0] | bins[head][1]) == 0) [[likely]]
      continue;
    for (const std::uint64_t bin : bins[head]) spill(head, bin, 0);
  }
  if (all_finite) return;
  // A bin cannot tell infinities from NaNs.
  for (const Float& value : values) {
    if (!F::is_finite(F::head(value))) add_one_by_one(std::span(&value, 1));
  }
}

template <typename Float>
void ExactSum::add_values(std::span<const Float> values) {
  using F = Format<Float>;
  if (values.empty()) return;
  words_[any_value] = 1;
  if (std::ranges::any_of(values, [](Float value) { return F::bits(value) != F::kSign; })) {
    words_[other_than_minus_zero] = 1;
  }
  // Clearing and scanning the bins pays only for so many values.
  if (values.size() < F::kHeadCount / 2) {
    add_one_by_one(values);
  } else {
    add_through_bins(values);
  }
}

template <typename Float>
Float ExactSum::rounded() const {
  using F = Format<Float>;
  const auto seen = [&](Seen what) { return words_[what] != 0; };
  if (seen(nan) || (seen(plus_infinity) && seen(minus_infinity))) return F::Limits::quiet_NaN();
  if (seen(plus_infinity)) return F::Limits::infinity();
  if (seen(minus_infinity)) return -F::Limits::infinity();
  if (seen(any_value) && !seen(other_than_minus_zero)) return Float{-0.0};

  ExactSum magnitude = *this;
  magnitude.carry();
  const auto digits = std::span(magnitude.words_).template first<kDigitCount>();
  const bool negative = digits.back() < 0;
  if (negative) {
    for (std::int64_t& digit : digits) digit = -digit;
    magnitude.carry();
  }
  const auto bits = static_cast<typename F::Bits>(round_magnitude<Float>(digits));
  return std::bit_cast<Float>(negative ? bits | F::kSign : bits);
}

void ExactSum::add(std::span<const double> values) { add_values(values); }
void ExactSum::add(std::span<const float> values) { add_values(values); }

std::span<std::int64_t> ExactSum::words() {
  carry();
  for (std::int64_t& seen : std::span(words_).subspan(kDigitCount)) seen = seen != 0 ? 1 : 0;
  deposits_until_carry_ = 0;  // Merging may use up all the room in the words.
  return words_;
}

double ExactSum::to_double() const { return rounded<double>(); }
float ExactSum::to_float() const { return rounded<float>(); }

}  // namespace icc::core
