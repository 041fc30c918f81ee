#include "icc/adjoint/action.h"

#include <array>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <utility>

#include "icc/adjoint/active_types.h"
#include "icc/adjoint/errors.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

constinit std::optional<AMPI_Tool> attached;
constinit std::optional<AMPI_Tool> on_offer;
constinit const AMPI_Tool* default_tool = &kPlainNumbers;
constinit std::int64_t live_actions = 0;

void adapt_datatypes() {
  if (running == nullptr) return;
  free_active_datatypes();
  make_active_datatypes();
}

template <typename Body>
int sweep(const char* kind, AMPI_Action* action, int width, Body body) {
  Diagnosis diagnosis;
  try {
    required(action, "the action");
    session();
    if (width < 1)
      throw UsageError(MPI_ERR_ARG, "the width is " + std::to_string(width) + "; pass 1 or more");
    body();
    return MPI_SUCCESS;
  } catch (...) {
    std::array<char, 64> where{};
    std::snprintf(where.data(), where.size(), "the %s of %s", kind,
                  action != nullptr ? name_of(action->code) : "an action");
    diagnosis = diagnose(where.data(), MPI_COMM_WORLD);
  }
  return diagnosis.raise();
}

}  // namespace

const AMPI_Tool& tool() { return attached ? *attached : *default_tool; }

void set_default_tool(const AMPI_Tool& fallback) {
  if (std::exchange(default_tool, &fallback) != &fallback && !attached) adapt_datatypes();
}

void offer_tool(const AMPI_Tool* offered) { on_offer = *offered; }

void attach_offered_tool() {
  if (&tool() == &kPlainNumbers) attached = on_offer;
}

const char* name_of(AMPI_CallCode code) {
  static constexpr std::array<const char*, AMPI_WIN_FREE + 1> kNames = {
      "AMPI_Recv",     "AMPI_Send",       "AMPI_Irecv",   "AMPI_Irecv",      "AMPI_Isend",
      "AMPI_Isend",    "AMPI_Bsend",      "AMPI_Rsend",   "AMPI_Isend",      "AMPI_Irecv",
      "AMPI_Wait",     "AMPI_Gather",     "AMPI_Scatter", "AMPI_Allgather",  "AMPI_Gatherv",
      "AMPI_Scatterv", "AMPI_Allgatherv", "AMPI_Bcast",   "AMPI_Reduce",     "AMPI_Allreduce",
      "AMPI_Barrier",  "AMPI_Get",        "AMPI_Put",     "AMPI_Win_create", "AMPI_Win_fence",
      "AMPI_Win_free"};
  return kNames.at(code);
}

}  // namespace icc::ampi

using namespace icc::ampi;

AMPI_Action_S::AMPI_Action_S(AMPI_CallCode call) : code(call) { ++live_actions; }

AMPI_Action_S::~AMPI_Action_S() { --live_actions; }

int AMPI_Tool_attach(const AMPI_Tool* tool) {
  return guarded(__func__, MPI_COMM_WORLD, [&] {
    if (tool != nullptr && !(tool->double_size > 0 && tool->float_size > 0 && tool->alignment > 0 &&
                             tool->is_recording && tool->read && tool->write && tool->record &&
                             tool->construct && tool->destroy)) {
      throw UsageError(MPI_ERR_ARG, "the tool lacks a size or a callback; set every field");
    }
    attached = tool != nullptr ? std::optional(*tool) : std::nullopt;
    adapt_datatypes();
  });
}

int AMPI_Action_reverse(AMPI_Action* action, int width, const double* output_adjoints,
                        double* input_increments) {
  return sweep("adjoint", action, width,
               [&] { action->reverse(width, output_adjoints, input_increments); });
}

int AMPI_Action_tangent(AMPI_Action* action, int width, const double* input_tangents,
                        double* output_tangents) {
  return sweep("tangent", action, width,
               [&] { action->tangent(width, input_tangents, output_tangents); });
}

int AMPI_Action_replay(AMPI_Action* action, const double* input_values, double* output_values) {
  return sweep("replay", action, 1, [&] { action->replay(input_values, output_values); });
}

void AMPI_Action_free(AMPI_Action* action) {
  delete action;
  if (live_actions == 0) guarded(__func__, MPI_COMM_WORLD, on_last_action_freed);
}
