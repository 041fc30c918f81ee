// The sweeps of ADOL-C's external functions, and the actions that its tapes name.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ampi/adolc_tool.h"
#include "icc/adjoint/action.h"

namespace icc::adjoint::detail {
namespace {

// A tape names an action by a serial number that is never used again.
using Serial = std::uint64_t;

// A call's spare output holds `point`, and so tells a reverse sweep which point was kept.
struct Call {
  AMPI_Action* action;
  double point;  // Counts the action's replays.
};

struct State {
  std::terminate_handler terminate = nullptr;
  std::unordered_map<Serial, Call> calls;
  Serial first_untaken = 0, next = 0;
};

// Never destroyed: at exit MPI may have gone first.
State& state() {
  static State& instance = *new State;
  return instance;
}

void complain(const char* message) {
  int rank = -1, finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::fprintf(stderr, "icc: ADOL-C on rank %d: %s\n", rank, message);
  if (finalized == 0) MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_ARG);
}

// ADOL-C's higher-order sweeps (hos_*, hov_*) never call back. They print "no such operation" and
// throw, so the only chance to say why comes when nobody catches that.
[[noreturn]] void explain_and_terminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    if (std::strstr(error.what(), "function=ho") != nullptr) {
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

Call* find_call(const int* serial) {
  const auto found = state().calls.find(Serial{static_cast<std::uint32_t>(serial[0])} << 32U |
                                        static_cast<std::uint32_t>(serial[1]));
  if (found != state().calls.end()) return &found->second;
  complain("this tape's actions were freed; keep the result of take_actions(), or tape again");
  return nullptr;
}

// Many programs ignore what a driver returns, so a failure spoils the results too.
int conclude(bool succeeded, double* results, std::size_t count) {
  if (!succeeded) std::fill_n(results, count, kNoAnswer);
  return succeeded ? kSucceeded : kFailed;
}

int replay(Call* call, const double* x, int m, double* y) {
  if (call == nullptr) return conclude(false, y, m);
  y[m - 1] = ++call->point;
  return conclude(AMPI_Action_replay(call->action, x, y) == MPI_SUCCESS, y, m - 1);
}

std::vector<double> flatten(double* const* rows, int count, int width) {
  std::vector<double> flat;
  flat.reserve(static_cast<std::size_t>(count) * width);
  for (int i = 0; i < count; ++i) flat.insert(flat.end(), rows[i], rows[i] + width);
  return flat;
}

int zos_forward(int /*length*/, int* serial, int /*n*/, double* x, int m, double* y) {
  return replay(find_call(serial), x, m, y);
}

int forward(const int* serial, const double* x, int width, const double* x_tangents, int m,
            double* y, double* y_tangents) {
  Call* const call = find_call(serial);
  const bool succeeded =
      replay(call, x, m, y) == kSucceeded &&
      AMPI_Action_tangent(call->action, width, x_tangents, y_tangents) == MPI_SUCCESS;
  return conclude(succeeded, y_tangents, static_cast<std::size_t>(m - 1) * width);
}

int fos_forward(int /*length*/, int* serial, int /*n*/, double* x, double* x_tangents, int m,
                double* y, double* y_tangents) {
  return forward(serial, x, 1, x_tangents, m, y, y_tangents);
}

int fov_forward(int /*length*/, int* serial, int n, double* x, int width, double** x_tangents,
                int m, double* y, double** y_tangents) {
  std::vector<double> flat(static_cast<std::size_t>(m) * width);
  const int code =
      forward(serial, x, width, flatten(x_tangents, n, width).data(), m, y, flat.data());
  const double* next = flat.data();
  for (int i = 0; i < m; ++i, next += width) std::copy_n(next, width, y_tangents[i]);
  return code;
}

// ADOL-C zeroes the outputs' adjoints, and the staged inputs have no others to add to.
int reverse(const int* serial, int width, const double* y_adjoints, int n, double* x_adjoints,
            double kept_point) {
  const Call* const call = find_call(serial);
  const bool is_kept = call != nullptr && call->point == kept_point;
  if (call != nullptr && !is_kept) {
    complain("a reverse sweep needs keep = 1 in the latest forward sweep of its tape");
  }
  const bool succeeded =
      is_kept && AMPI_Action_reverse(call->action, width, y_adjoints, x_adjoints) == MPI_SUCCESS;
  return conclude(succeeded, x_adjoints, static_cast<std::size_t>(n - 1) * width);
}

int fos_reverse(int /*length*/, int* serial, int m, double* y_adjoints, int n, double* x_adjoints,
                double* /*x*/, double* y) {
  return reverse(serial, 1, y_adjoints, n, x_adjoints, y[m - 1]);
}

// There is a row for each element, though ADOL-C's header says one for each direction.
int fov_reverse(int /*length*/, int* serial, int m, int width, double** y_adjoints, int n,
                double** x_adjoints, double* /*x*/, double* y) {
  std::vector<double> flat(static_cast<std::size_t>(n) * width);
  const int code =
      reverse(serial, width, flatten(y_adjoints, m, width).data(), n, flat.data(), y[m - 1]);
  const double* next = flat.data();
  for (int i = 0; i < n; ++i, next += width) std::copy_n(next, width, x_adjoints[i]);
  return code;
}

// While taping, the library has already communicated.
int do_nothing(int /*length*/, int* /*serial*/, int /*n*/, double* /*x*/, int /*m*/,
               double* /*y*/) {
  return kSucceeded;
}

void keep(AMPI_Action* action, std::size_t elements, int* serial) {
  if (elements > std::numeric_limits<int>::max()) {
    complain("a call has 2^31 or more active elements, too many for ADOL-C; split it");
    MPI_Abort(MPI_COMM_WORLD, MPI_ERR_COUNT);
  }
  State& shared = state();
  if (shared.next == 0) shared.terminate = std::set_terminate(explain_and_terminate);
  shared.calls.emplace(shared.next, Call{action, 0});
  serial[0] = static_cast<int>(shared.next >> 32U);
  serial[1] = static_cast<int>(shared.next++);
}

void take(Serial* first, Serial* end) {
  *end = state().next;
  *first = std::exchange(state().first_untaken, *end);
}

void release(Serial first, Serial end) {
  for (Serial serial = first; serial != end; ++serial)
    AMPI_Action_free(state().calls.extract(serial).mapped().action);
}

}  // namespace

const AdolcSupport& adolc_support() {
  static constexpr AdolcSupport kSupport = {ampi::offer_tool, keep,        take,        release,
                                            do_nothing,       zos_forward, fos_forward, fov_forward,
                                            fos_reverse,      fov_reverse};
  return kSupport;
}

}  // namespace icc::adjoint::detail
