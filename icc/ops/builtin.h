// The built-in reductions: every operator on every fixed-width number.
#pragma once

#include <cstdint>
#include <optional>

#include "icc/ops/reduction.h"

namespace icc::core {

enum class Element : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  float16,
  bfloat16,
};
inline constexpr int kElementCount = static_cast<int>(Element::bfloat16) + 1;

// Integers wrap. The bitwise and logical operators take integers only; the logical ones give 0
// or 1. Floating-point min and max put -0.0 below +0.0, and give the standard quiet NaN if either
// operand is a NaN. When sum or prod meets two NaNs, the left one's payload survives. The 16-bit
// formats compute in float and round each result to nearest even.
enum class Operator : std::uint8_t { sum, prod, min, max, band, bor, bxor, land, lor, lxor };
inline constexpr int kOperatorCount = static_cast<int>(Operator::lxor) + 1;

// From slowest to fastest. All give the same bits.
enum class InstructionSet : std::uint8_t { portable, avx2, avx512 };

// The fastest that this processor runs. It runs the slower ones too.
InstructionSet best_instruction_set();

// The one that reductions use. After a 512-bit instruction many Intel cores run slower for a while,
// and the program pays for that. Only the 16-bit formats compute enough to be worth it.
InstructionSet instruction_set_for(Element element);

// Empty if the operator does not apply to the element.
std::optional<Reduction> builtin_reduction(Element element, Operator op);

// Also empty if this processor lacks the instruction set.
std::optional<Reduction> builtin_reduction(Element element, Operator op, InstructionSet set);

}  // namespace icc::core
