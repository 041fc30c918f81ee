#include "icc/ops/builtin.h"

#include <algorithm>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "icc/ops/kernel_table.h"

namespace icc::core {
namespace {

#ifdef __x86_64__
// Older versions of Clang do not know this feature in __builtin_cpu_supports.
bool has_f16c() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
}
#endif

InstructionSet detect_instruction_set() {
#ifdef __x86_64__
  if (!has_f16c()) return InstructionSet::portable;
  __builtin_cpu_init();  // The caller may be a static initialiser.
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2")) return InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

const KernelTable& kernels_for([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return kAvx512Kernels;
  if (set == InstructionSet::avx2) return kAvx2Kernels;
#endif
  return kPortableKernels;
}

}  // namespace

InstructionSet best_instruction_set() {
  static const InstructionSet best = detect_instruction_set();
  return best;
}

InstructionSet instruction_set_for(Element element) {
  const bool converts = element == Element::float16 || element == Element::bfloat16;
  return converts ? best_instruction_set() : std::min(best_instruction_set(), InstructionSet::avx2);
}

std::optional<Reduction> builtin_reduction(Element element, Operator op) {
  return builtin_reduction(element, op, instruction_set_for(element));
}

std::optional<Reduction> builtin_reduction(Element element, Operator op, InstructionSet set) {
  if (set > best_instruction_set()) return std::nullopt;
  const ElementKernels& row = kernels_for(set)[static_cast<int>(element)];
  const Kernel kernel = row.by_operator[static_cast<int>(op)];
  if (kernel == nullptr) return std::nullopt;
  return Reduction{.kernel = kernel,
                   .element_size = row.element_size,
                   .exact = row.is_integer || op == Operator::min || op == Operator::max};
}

}  // namespace icc::core
