// A recorded call, and the AD tool that keeps it.
#pragma once

#include <memory>
#include <span>

#include "ampi/tool.h"

// As it stands, an action with no inputs and no outputs that does nothing.
struct AMPI_Action_S {
  explicit AMPI_Action_S(AMPI_CallCode call);
  virtual ~AMPI_Action_S();
  AMPI_Action_S(const AMPI_Action_S&) = delete;
  AMPI_Action_S& operator=(const AMPI_Action_S&) = delete;

  virtual void reverse(int /*width*/, const double* /*outputs*/, double* /*inputs*/) {}
  virtual void tangent(int /*width*/, const double* /*inputs*/, double* /*outputs*/) {}

  // A linear action treats values as it does tangents.
  virtual void replay(const double* inputs, double* outputs) { tangent(1, inputs, outputs); }

  // Its request has not been waited for, so reverse() fails without communicating.
  virtual bool is_pending() const { return false; }

  AMPI_CallCode code;
};

namespace icc::ampi {

using Action = AMPI_Action;

const AMPI_Tool& tool();
extern const AMPI_Tool kPlainNumbers;

void set_default_tool(const AMPI_Tool& fallback);  // For when none is attached.

// The offered tool is attached when the library starts, unless there is another by then.
void offer_tool(const AMPI_Tool* offered);
void attach_offered_tool();

inline bool is_recording() { return tool().is_recording() != 0; }

inline void record(std::unique_ptr<Action> action, AMPI_Elements inputs = {},
                   AMPI_Elements outputs = {}, const double* values = nullptr) {
  tool().record(action.release(), inputs, outputs, values);
}

// Calls visit(span) for each run, as a tool's Floats or Doubles.
template <typename Float, typename Double, typename Visit>
void for_each_span(AMPI_Elements elements, Visit visit) {
  for (const AMPI_Run& run : std::span(elements.runs, elements.run_count)) {
    if (run.is_float != 0) {
      visit(std::span(static_cast<Float*>(run.first), run.count));
    } else {
      visit(std::span(static_cast<Double*>(run.first), run.count));
    }
  }
}

const char* name_of(AMPI_CallCode code);  // Of the function that records it.

}  // namespace icc::ampi
