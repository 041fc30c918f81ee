// More control over ADOL-C as the AD tool than a program gets by including it with ampi/ampi.h.
#pragma once

#include <adolc/adolc.h>
#include <adolc/adolc_fatalerror.h>

#include <cstdint>
#include <memory>

#include "adolc_tool.h"
#include "ampi.h"

namespace icc::adjoint::adolc {
namespace detail {

struct SerialRange {
  std::uint64_t first, end;
};

struct FreeActions {
  void operator()(const SerialRange* range) const {
    adjoint::detail::adolc_support().release(range->first, range->end);
    delete range;
  }
};

}  // namespace detail

// Makes adouble the element of AMPI_ADOUBLE and of AMPI_AFLOAT in place of any other tool's, so
// call it before deriving types from those. Returns an MPI code.
inline int attach() {
  const AMPI_Tool tool = adjoint::detail::AdolcTool<adouble>::make();
  return AMPI_Tool_attach(&tool);
}

// Owns the communication of a tape, and frees it when destroyed, reset or assigned to.
using Actions = std::unique_ptr<const detail::SerialRange, detail::FreeActions>;

// Hands over the actions recorded since the last call: make it after trace_off. ADOL-C does not say
// when a tape is replaced or removed, so actions that nobody takes last until the program ends.
[[nodiscard]] inline Actions take_actions() {
  auto range = std::make_unique<detail::SerialRange>();
  adjoint::detail::adolc_support().take(&range->first, &range->end);
  return Actions(range.release());
}

}  // namespace icc::adjoint::adolc
