// Makes ADOL-C the AD tool of Adjoinable MPI: each action is an external function on its tape.
// All of it is in this header, so only programs that include it need to link with -ladolc.
#pragma once

#include <adolc/adolc.h>
#include <adolc/adolc_fatalerror.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <limits>
#include <memory>
#include <new>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ampi.h"

namespace icc::adjoint::adolc {
namespace detail {

// A tape names an action by a serial number that is never used again.
using Serial = std::uint64_t;
constexpr int kSerialInts = 2;

// ADOL-C takes no empty argument, so each call has one spare element after its inputs and one after
// its outputs. The spare output holds `point`, and so tells a reverse sweep which point was kept.
struct Call {
  AMPI_Action* action;
  double point;  // Counts the action's replays.
};

struct State {
  ext_diff_fct* function = nullptr;
  std::terminate_handler terminate = nullptr;
  std::unordered_map<Serial, Call> calls;
  Serial first_untaken = 0, next = 0;

  // An external function's arguments must have neighbouring locations, so they are copied here.
  std::vector<adouble> staging;

  // ADOL-C's own work arrays are too short unless all calls have the same shape.
  std::vector<double> numbers;
  std::vector<double*> rows;
};

// Never destroyed: at exit ADOL-C and MPI may have gone first.
[[gnu::visibility("default")]] inline State& state() {
  static State& instance = *new State;
  return instance;
}

inline void complain(const char* message) {
  int rank = -1, finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::fprintf(stderr, "icc: ADOL-C on rank %d: %s\n", rank, message);
  if (finalized == 0) MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_ARG);
}

// ADOL-C's higher-order sweeps (hos_*, hov_*) never call back. They print "no such operation" and
// throw, so the only chance to say why comes when nobody catches that.
[[noreturn]] inline void explain_and_terminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const FatalError& error) {
    if (state().next != 0 && std::strstr(error.what(), "function=ho") != nullptr) {
      std::fputs("icc: ADOL-C has only first-order drivers for a tape that communicates\n", stderr);
    }
  } catch (...) {  // Any other is for the earlier handler to describe.
  }
  state().terminate();
  std::abort();
}

// ---- Sweeps. As in ADOL-C, x holds n inputs and y holds m outputs, the spares included.

// A driver returns the least of its steps' codes.
constexpr int kSucceeded = 3, kFailed = -1;
constexpr double kNoAnswer = std::numeric_limits<double>::quiet_NaN();

inline Call* find_call(const int* serial) {
  const auto found = state().calls.find(Serial{static_cast<std::uint32_t>(serial[0])} << 32U |
                                        static_cast<std::uint32_t>(serial[1]));
  if (found != state().calls.end()) return &found->second;
  complain("this tape's actions were freed; keep the result of take_actions(), or tape again");
  return nullptr;
}

// Many programs ignore what a driver returns, so a failure spoils the results too.
inline int conclude(bool succeeded, double* results, std::size_t count) {
  if (!succeeded) std::fill_n(results, count, kNoAnswer);
  return succeeded ? kSucceeded : kFailed;
}

inline int replay(Call* call, const double* x, int m, double* y) {
  if (call == nullptr) return conclude(false, y, m);
  y[m - 1] = ++call->point;
  return conclude(AMPI_Action_replay(call->action, x, y) == MPI_SUCCESS, y, m - 1);
}

inline std::vector<double> flatten(double* const* rows, int count, int width) {
  std::vector<double> flat;
  flat.reserve(static_cast<std::size_t>(count) * width);
  for (int i = 0; i < count; ++i) flat.insert(flat.end(), rows[i], rows[i] + width);
  return flat;
}

inline int zos_forward(int /*length*/, int* serial, int /*n*/, double* x, int m, double* y) {
  return replay(find_call(serial), x, m, y);
}

inline int forward(const int* serial, const double* x, int width, const double* x_tangents, int m,
                   double* y, double* y_tangents) {
  Call* const call = find_call(serial);
  const bool succeeded =
      replay(call, x, m, y) == kSucceeded &&
      AMPI_Action_tangent(call->action, width, x_tangents, y_tangents) == MPI_SUCCESS;
  return conclude(succeeded, y_tangents, static_cast<std::size_t>(m - 1) * width);
}

inline int fos_forward(int /*length*/, int* serial, int /*n*/, double* x, double* x_tangents, int m,
                       double* y, double* y_tangents) {
  return forward(serial, x, 1, x_tangents, m, y, y_tangents);
}

inline int fov_forward(int /*length*/, int* serial, int n, double* x, int width,
                       double** x_tangents, int m, double* y, double** y_tangents) {
  std::vector<double> flat(static_cast<std::size_t>(m) * width);
  const int code =
      forward(serial, x, width, flatten(x_tangents, n, width).data(), m, y, flat.data());
  const double* next = flat.data();
  for (int i = 0; i < m; ++i, next += width) std::copy_n(next, width, y_tangents[i]);
  return code;
}

// ADOL-C zeroes the outputs' adjoints, and the staged inputs have no others to add to.
inline int reverse(const int* serial, int width, const double* y_adjoints, int n,
                   double* x_adjoints, double kept_point) {
  const Call* const call = find_call(serial);
  const bool is_kept = call != nullptr && call->point == kept_point;
  if (call != nullptr && !is_kept) {
    complain("a reverse sweep needs keep = 1 in the latest forward sweep of its tape");
  }
  const bool succeeded =
      is_kept && AMPI_Action_reverse(call->action, width, y_adjoints, x_adjoints) == MPI_SUCCESS;
  return conclude(succeeded, x_adjoints, static_cast<std::size_t>(n - 1) * width);
}

inline int fos_reverse(int /*length*/, int* serial, int m, double* y_adjoints, int n,
                       double* x_adjoints, double* /*x*/, double* y) {
  return reverse(serial, 1, y_adjoints, n, x_adjoints, y[m - 1]);
}

// There is a row for each element, though ADOL-C's header says one for each direction.
inline int fov_reverse(int /*length*/, int* serial, int m, int width, double** y_adjoints, int n,
                       double** x_adjoints, double* /*x*/, double* y) {
  std::vector<double> flat(static_cast<std::size_t>(n) * width);
  const int code =
      reverse(serial, width, flatten(y_adjoints, m, width).data(), n, flat.data(), y[m - 1]);
  const double* next = flat.data();
  for (int i = 0; i < n; ++i, next += width) std::copy_n(next, width, x_adjoints[i]);
  return code;
}

// ---- Recording

// Calls visit(element, position).
template <typename Visit>
void for_each(AMPI_Elements elements, Visit visit) {
  std::size_t position = 0;
  for (const AMPI_Run* run = elements.runs; run != elements.runs + elements.run_count; ++run) {
    auto* const first = static_cast<adouble*>(run->first);
    for (std::size_t i = 0; i < run->count; ++i) visit(first[i], position++);
  }
}

// Makes room for this many inputs and outputs together.
inline void reserve(std::size_t count) {
  State& shared = state();
  if (count <= shared.staging.size()) return;
  const std::size_t size = std::max(count, 2 * shared.staging.size());
  shared.staging.clear();
  ensureContiguousLocations(size);
  shared.staging.resize(size);

  // No sweep needs both tangents and adjoints, so they share their arrays.
  shared.numbers.resize(4 * size);
  shared.rows.resize(2 * size);
  ext_diff_fct& function = *shared.function;
  function.dp_x = shared.numbers.data();
  function.dp_y = function.dp_x + size;
  function.dp_X = function.dp_Z = function.dp_y + size;
  function.dp_Y = function.dp_U = function.dp_X + size;
  function.dpp_X = function.dpp_Z = shared.rows.data();
  function.dpp_Y = function.dpp_U = function.dpp_X + size;
}

// While taping, the library has already communicated.
inline int do_nothing(int /*length*/, int* /*serial*/, int /*n*/, double* /*x*/, int /*m*/,
                      double* /*y*/) {
  return kSucceeded;
}

inline void record(AMPI_Action* action, AMPI_Elements inputs, AMPI_Elements outputs,
                   const double* values) {
  const std::size_t n = inputs.element_count + 1, m = outputs.element_count + 1;
  if (n + m > std::numeric_limits<int>::max()) {
    complain("a call has 2^31 or more active elements, too many for ADOL-C; split it");
    MPI_Abort(MPI_COMM_WORLD, MPI_ERR_COUNT);
  }
  State& shared = state();
  const Serial serial = shared.next++;
  shared.calls.emplace(serial, Call{action, 0});
  std::array<int, kSerialInts> halves = {static_cast<int>(serial >> 32U), static_cast<int>(serial)};

  reserve(n + m);
  adouble* const x = shared.staging.data();
  adouble* const y = x + n;
  for_each(inputs, [&](const adouble& input, std::size_t i) { x[i] = input; });
  call_ext_fct(shared.function, kSerialInts, halves.data(), static_cast<int>(n), x,
               static_cast<int>(m), y);
  y[m - 1].setValue(0);
  for_each(outputs, [&](adouble& output, std::size_t i) {
    y[i].setValue(values[i]);
    output = y[i];
  });
}

inline ext_diff_fct* register_function() {
  ext_diff_fct* const function = reg_ext_fct(do_nothing);
  function->zos_forward_iArr = zos_forward;
  function->fos_forward_iArr = fos_forward;
  function->fov_forward_iArr = fov_forward;
  function->fos_reverse_iArr = fos_reverse;
  function->fov_reverse_iArr = fov_reverse;
  function->user_allocated_mem = 1;
  function->nestedAdolc = 0;  // Or each call would copy every live variable.
  function->dp_x_changes = 0;
  function->dp_y_priorRequired = 1;  // Staged outputs overwrite values that a reverse sweep reads.
  return function;
}

struct SerialRange {
  Serial first, end;
};

struct FreeActions {
  void operator()(const SerialRange* range) const {
    for (Serial serial = range->first; serial != range->end; ++serial) {
      AMPI_Action_free(state().calls.extract(serial).mapped().action);
    }
    delete range;
  }
};

}  // namespace detail

// Makes adouble the element of AMPI_ADOUBLE and of AMPI_AFLOAT, so call it before deriving types
// from those. Returns an MPI code.
inline int attach() {
  using detail::for_each;
  if (detail::State& shared = detail::state(); shared.function == nullptr) {
    shared.function = detail::register_function();
    shared.terminate = std::set_terminate(detail::explain_and_terminate);
  }
  AMPI_Tool tool = {};
  tool.double_size = tool.float_size = sizeof(adouble);
  tool.alignment = alignof(adouble);
  tool.is_recording = [] { return isTaping() ? 1 : 0; };
  tool.read = [](AMPI_Elements elements, double* values) {
    for_each(elements, [&](const adouble& a, std::size_t i) { values[i] = a.getValue(); });
  };
  tool.write = [](AMPI_Elements elements, const double* values) {
    for_each(elements, [&](adouble& a, std::size_t i) { a = values[i]; });
  };
  tool.record = detail::record;
  tool.construct = [](AMPI_Elements elements) {
    for_each(elements, [](adouble& a, std::size_t) { ::new (&a) adouble(); });
  };
  tool.destroy = [](AMPI_Elements elements) {
    for_each(elements, [](adouble& a, std::size_t) { a.~adouble(); });
  };
  return AMPI_Tool_attach(&tool);
}

// Owns the communication of a tape, and frees it when destroyed, reset or assigned to.
using Actions = std::unique_ptr<const detail::SerialRange, detail::FreeActions>;

// Hands over the actions recorded since the last call: make it after trace_off. ADOL-C does not say
// when a tape is replaced or removed, so actions that nobody takes last until the program ends.
[[nodiscard]] inline Actions take_actions() {
  detail::State& shared = detail::state();
  return Actions(
      new detail::SerialRange{std::exchange(shared.first_untaken, shared.next), shared.next});
}

}  // namespace icc::adjoint::adolc
