// The two 16-bit floating-point formats. They store numbers; arithmetic on them happens in float.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace icc {
namespace detail {

// A sign, `kExponentBits` of exponent and the rest as fraction, laid out as in IEEE 754.
template <int kExponentBits>
class ShortFloat {
 public:
  ShortFloat() = default;

  // Rounds once, to nearest even, whatever the rounding mode. A NaN becomes a quiet NaN.
  constexpr explicit ShortFloat(float value) noexcept : bits_(narrow<std::uint32_t>(value)) {}

  template <typename Number>
  requires std::is_arithmetic_v<Number>
  constexpr explicit ShortFloat(Number value) noexcept
      : bits_(narrow<std::uint64_t>(round_to_odd(value))) {}

  // Exact.
  constexpr operator float() const noexcept {
    constexpr int kShift = 23 - kFractionBits;
    if constexpr (kExponentBits == 8) {
      return std::bit_cast<float>(std::uint32_t{bits_} << kShift);
    } else {
      constexpr std::uint32_t kRebias = std::uint32_t{127 - kBias} << 23;
      constexpr float kSmallest = 1.0F / (1 << (kBias - 1 + kFractionBits));
      const std::uint32_t magnitude = bits_ & 0x7fffU;
      const std::uint32_t normal =
          (magnitude << kShift) + (magnitude >= kInfinity ? 2 * kRebias : kRebias);
      const auto subnormal =
          std::bit_cast<std::uint32_t>(static_cast<float>(bits_ & 0x7fff) * kSmallest);
      const std::uint32_t is_normal = magnitude >> kFractionBits != 0 ? ~0U : 0U;
      return std::bit_cast<float>((bits_ & 0x8000U) << 16 | (normal & is_normal) |
                                  (subnormal & ~is_normal));
    }
  }

  [[nodiscard]] constexpr std::uint16_t bits() const noexcept { return bits_; }

  [[nodiscard]] static constexpr ShortFloat from_bits(std::uint16_t bits) noexcept {
    ShortFloat result{};
    result.bits_ = bits;
    return result;
  }

 private:
  static constexpr int kFractionBits = 15 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr std::uint32_t kInfinity = ((1U << kExponentBits) - 1) << kFractionBits;
  static constexpr std::uint32_t kQuietNan = kInfinity | 1U << (kFractionBits - 1);

  // A double whose last bit is set if any bits were lost, so that it rounds as `value` would.
  template <typename Number>
  static constexpr double round_to_odd(Number value) {
    if constexpr (std::numeric_limits<Number>::digits <= std::numeric_limits<double>::digits) {
      return static_cast<double>(value);
    } else if constexpr (std::is_integral_v<Number>) {
      constexpr Number kHighest = Number{1} << 53;
      constexpr Number kLowest = std::is_signed_v<Number> ? -kHighest : 0;
      double scale = 1;
      // Shifting rounds down for either sign, and then the lost bits make the result odd.
      for (; value != std::clamp(value, kLowest, kHighest); scale *= 4096) {
        value = value >> 12 | ((value & 4095) != 0 ? 1 : 0);
      }
      return static_cast<double>(value) * scale;
    } else {
      const auto near = static_cast<double>(value);
      const auto bits = std::bit_cast<std::uint64_t>(near);
      const auto back = static_cast<Number>(near);
      if (!(back < value || back > value)) return near;
      const bool went_outwards = value < 0 ? back < value : back > value;
      return std::bit_cast<double>((went_outwards ? bits - 1 : bits) | 1);
    }
  }

  template <typename Bits, typename Float>
  static constexpr std::uint16_t narrow(Float value) {
    using Limits = std::numeric_limits<Float>;
    constexpr Bits kWideFractionBits = Limits::digits - 1;
    constexpr Bits kDropped = kWideFractionBits - kFractionBits;
    constexpr Bits kLowestNormal = Limits::max_exponent - kBias;  // As an exponent of `Float`.
    const auto bits = std::bit_cast<Bits>(value);
    const Bits magnitude = bits << 1 >> 1;
    // Below the lowest normal exponent, only the significand remains and more of it is dropped.
    const Bits exponent = std::clamp<Bits>(magnitude >> kWideFractionBits, 1, kLowestNormal);
    const Bits rebiased = magnitude - ((exponent - 1) << kWideFractionBits);
    const Bits shift = std::min<Bits>(kDropped + kLowestNormal - exponent, kWideFractionBits + 2);
    const Bits nudge = (Bits{1} << (shift - 1)) - 1 + (rebiased >> shift & 1);
    const Bits rounded = std::min<Bits>((rebiased + nudge) >> shift, kInfinity);
    const Bits nan = kQuietNan | (magnitude >> kDropped & 0x7fff);
    const Bits sign = bits >> (8 * sizeof(Bits) - 1) << 15;
    const bool is_nan = magnitude > std::bit_cast<Bits>(Limits::infinity());
    return static_cast<std::uint16_t>(sign | (is_nan ? nan : rounded));
  }

  std::uint16_t bits_;
};

}  // namespace detail

// IEEE 754 binary16: 11 significant bits, and finite values up to 65,504.
using Float16 = detail::ShortFloat<5>;

// bfloat16: 8 significant bits, and the range of a float.
using BFloat16 = detail::ShortFloat<8>;

}  // namespace icc
