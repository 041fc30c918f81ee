// Float arithmetic on vectors of 16-bit floating-point numbers, which are held as their bits.
//
// In each format, `in_float(left, right, combine)` widens the operands, combines them, and rounds
// to nearest even. It takes vectors of 16 to `kMaxWidth` bytes.
#pragma once

#include <cstdint>

#ifdef __F16C__
#include <immintrin.h>
#endif

#include "icc/ops/vector.h"

namespace icc::core {
namespace {

// Rounds unsigned lanes, to nearest even, so that the last `kDropped` bits can be cut off.
template <int kDropped, typename Words>
Words round_above(Words words) {
  return words + ((1U << (kDropped - 1)) - 1) + (words >> kDropped & 1);
}

// Converts in the upper half of each 32-bit lane, even elements and then odd ones, which needs no
// shuffles. `Format::narrow` may leave anything in the lower half.
template <typename Format>
struct ConvertedInLanes {
  static constexpr int kMaxWidth = 64;

  template <typename V>
  static V in_float(V left, V right, auto combine) {
    constexpr std::uint32_t kUpper = 0xffff'0000;
    const auto combine_upper = [&](auto left_words, auto right_words) {
      return Format::narrow(combine(Format::widen(left_words), Format::widen(right_words)));
    };
    const auto lefts = view_as<std::uint32_t>(left);
    const auto rights = view_as<std::uint32_t>(right);
    const auto lower = combine_upper(lefts << 16, rights << 16) >> 16;
    const auto upper = combine_upper(lefts & kUpper, rights & kUpper) & kUpper;
    return __builtin_bit_cast(V, lower | upper);
  }
};

struct BFloat16Format : ConvertedInLanes<BFloat16Format> {
  static constexpr std::int16_t kInfinity = 0x7f80;
  static constexpr std::int16_t kQuietNan = 0x7fc0;

  static auto widen(auto words) { return view_as<float>(words); }

  // A NaN computed from bfloat16 operands has a zero lower half, so rounding leaves it alone.
  static auto narrow(auto floats) { return round_above<16>(view_as<std::uint32_t>(floats)); }
};

struct SoftwareFloat16Format : ConvertedInLanes<SoftwareFloat16Format> {
  static constexpr std::int16_t kInfinity = 0x7c00;
  static constexpr std::int16_t kQuietNan = 0x7e00;

  static constexpr std::uint32_t kSign = 0x8000'0000;
  static constexpr int kDropped = 13;
  // As the bits of a float. An exponent of all ones is rebiased twice.
  static constexpr std::int32_t kRebias = (127 - 15) << 23;
  static constexpr std::int32_t kLowestNormal = __builtin_bit_cast(std::int32_t, 0x1p-14F);
  static constexpr std::int32_t kOverflow = __builtin_bit_cast(std::int32_t, 0x1p16F);
  static constexpr std::int32_t kFloatInfinity = kOverflow + kRebias;

  static auto widen(auto words) {
    using Floats = decltype(view_as<float>(words));
    const auto magnitude = bits_of((words & ~kSign) >> (16 - kDropped));
    const auto rebiased = magnitude + kRebias;
    const auto normal = rebiased + ((rebiased >= kOverflow) & kRebias);
    const auto subnormal = bits_of(__builtin_convertvector(magnitude, Floats) * 0x1p-37F);
    return view_as<float>((rebiased < kLowestNormal ? subnormal : normal) | bits_of(words & kSign));
  }

  // Every float operation here is exact or truncates, so the rounding mode plays no part. The NaNs
  // that arithmetic gives are already quiet.
  template <typename Floats>
  static auto narrow(Floats floats) {
    using Integers = decltype(bits_of(floats));
    const auto words = view_as<std::uint32_t>(floats);
    const Integers magnitude = bits_of(words & ~kSign);
    const Integers is_subnormal = magnitude < kLowestNormal;

    const Floats units = view_as<float>(magnitude & is_subnormal) * 0x1p24F;
    const Integers whole = __builtin_convertvector(units, Integers);
    const Integers rest = bits_of(units - __builtin_convertvector(whole, Floats));
    const Integers rounds_up = rest + (whole & 1) > __builtin_bit_cast(std::int32_t, 0.5F);

    const Integers clamped = magnitude > kOverflow ? Integers{} + kOverflow : magnitude;
    const Integers rebiased =
        (magnitude > kFloatInfinity ? magnitude - kRebias : clamped) - kRebias;
    const auto normal = round_above<kDropped>(view_as<std::uint32_t>(rebiased)) << (16 - kDropped);
    const auto subnormal = view_as<std::uint32_t>(whole - rounds_up) << 16;
    return (is_subnormal ? subnormal : normal) | (words & kSign);
  }
};

#ifdef __F16C__
struct Float16Format : SoftwareFloat16Format {
  using Narrow = Vector<std::int16_t, 16>;

  static Narrow in_float(Narrow left, Narrow right, auto combine) {
    const auto result = combine(view_as<float>(_mm256_cvtph_ps(view_as<long long>(left))),
                                view_as<float>(_mm256_cvtph_ps(view_as<long long>(right))));
    return view_as<std::int16_t>(_mm256_cvtps_ph(result, _MM_FROUND_TO_NEAREST_INT));
  }

#ifdef __AVX512F__
  static constexpr int kMaxWidth = 32;
  using Wide = Vector<std::int16_t, 32>;

  // The forms without a mask draw a false warning from GCC 12.
  static Wide in_float(Wide left, Wide right, auto combine) {
    constexpr __mmask16 kAll = 0xffff;
    const auto result =
        combine(view_as<float>(_mm512_maskz_cvtph_ps(kAll, view_as<long long>(left))),
                view_as<float>(_mm512_maskz_cvtph_ps(kAll, view_as<long long>(right))));
    return view_as<std::int16_t>(_mm512_maskz_cvtps_ph(kAll, result, _MM_FROUND_TO_NEAREST_INT));
  }
#else
  static constexpr int kMaxWidth = 16;
#endif
};
#else
using Float16Format = SoftwareFloat16Format;
#endif

}  // namespace
}  // namespace icc::core
