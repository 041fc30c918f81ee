// The windows of a transformed program. The forward calls are MPI's own.
//
// The puts of an epoch are reversed together where it closed, and each BW_AMPI_Put then adds its
// share. The gets are reversed where it opened, once each BW_AMPI_Get has named its adjoint. Either
// is an all-to-all run backwards.
#include "icc/adjoint/windows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ampi/ampi.h"
#include "icc/adjoint/exchange.h"
#include "icc/adjoint/source/stack.h"

namespace icc::ampi {
namespace {

struct Access {
  int target;
  std::vector<RealRun> target_runs;
  std::int64_t length;
  double* adjoints = nullptr;  // Those of its origin, while the epoch is being reversed.
};

// The gets or the puts of one epoch.
struct Accesses {
  void make_room();
  void reverse(const Window& window, bool are_puts);

  std::vector<Access> list;
  std::vector<const Access*> by_target;
  Words adjoints;
};

struct Epoch {
  std::int64_t fences_before = 0;
  Accesses gets;
  Accesses puts;
};

}  // namespace

struct WindowSweep {
  std::shared_ptr<Epoch> open;
  std::shared_ptr<Epoch> half_reversed;  // Its gets are still to be.
  std::int64_t fences_on_stack = 0;
};

namespace {

void Accesses::make_room() {
  std::vector<Access*> sorted;
  std::int64_t total = 0;
  for (Access& access : list) total += sorted.emplace_back(&access)->length;
  std::ranges::sort(sorted, {}, &Access::target);
  adjoints = Words(total);
  double* next = adjoints.data();
  for (Access* access : sorted) access->adjoints = std::exchange(next, next + access->length);
  by_target.assign(sorted.begin(), sorted.end());
}

void Accesses::reverse(const Window& window, bool are_puts) {
  struct RemoteRun {
    RealRun run;
    int origin;
  };
  const Communicator& comm = window.state->comm();
  std::vector<RemoteRun> runs;
  std::vector<long> run_counts(comm.size());
  Side origins{adjoints.data(), std::vector<long>(comm.size())};
  for (const Access* access : by_target) {
    for (const RealRun& run : access->target_runs) runs.push_back({run, comm.rank()});
    run_counts[access->target] += std::ssize(access->target_runs);
    origins.counts[access->target] += access->length;
  }
  runs = comm.alltoallv(runs, run_counts);

  void* const base = runs.empty() ? nullptr : adjoint_of(window.base, "the base of the window");
  RealArray touched;
  Side targets{nullptr, std::vector<long>(comm.size())};
  for (const auto& [run, origin] : runs) {
    touched.append(base, run);
    targets.counts[origin] += run.count;
  }
  const Exchange exchange{Collective::alltoallv};
  Words copy(are_puts ? 0 : touched.size());
  targets.data = are_puts ? const_cast<double*>(touched.read(copy)) : copy.data();
  exchange.backward(comm, are_puts ? targets : origins, are_puts ? origins : targets);
  are_puts ? touched.zero() : touched.add(copy.data());
}

struct WindowCall : ForwardCall {
  WindowCall(const CallSignature& call, const std::shared_ptr<Window>& its_window)
      : ForwardCall(call, its_window->state), window(its_window) {}

  std::shared_ptr<Window> window;
  AMPI_Win handle{};             // Of a window that was freed.
  std::shared_ptr<Epoch> epoch;  // That a fence closed, or that an active access belongs to.
  std::size_t index = 0;         // Of an access among the gets or the puts.
};

Argument window_argument(const AMPI_Win& handle) {
  return {"window", reinterpret_cast<std::intptr_t>(handle.idx)};
}

WindowSweep& sweep_of(Window& window) {
  if (window.sweep == nullptr) window.sweep = std::make_shared<WindowSweep>();
  WindowSweep& sweep = *window.sweep;
  // A plain fence has closed that epoch.
  if (sweep.open != nullptr && sweep.open->fences_before != window.fences) sweep.open = nullptr;
  return sweep;
}

[[noreturn]] void refuse_plain_fence() {
  throw UsageError(MPI_ERR_RMA_SYNC,
                   "a put needs FW_AMPI_Win_fence after it, and a get before it too, in the same "
                   "sweep; call that in place of AMPI_Win_fence");
}

void fence_forward(const CallSignature& signature, const std::shared_ptr<Window>& window,
                   int assertion) {
  WindowSweep& sweep = sweep_of(*window);
  if (sweep.half_reversed != nullptr) refuse_plain_fence();
  auto call = std::make_shared<WindowCall>(signature, window);
  window->fence(assertion);
  call->epoch = std::exchange(sweep.open, nullptr);
  ++sweep.fences_on_stack;
  push(std::move(call));
}

void fence_in_reverse(const WindowCall& call) {
  WindowSweep& sweep = sweep_of(*call.window);
  const std::shared_ptr<Epoch> opened = std::exchange(sweep.half_reversed, nullptr);
  const std::shared_ptr<Epoch>& closed = call.epoch;
  if (closed != nullptr) {
    closed->puts.make_room();
    closed->gets.make_room();
    if (!closed->gets.list.empty()) sweep.half_reversed = closed;
  }
  --sweep.fences_on_stack;
  std::array<int, 2> any = {opened != nullptr, closed != nullptr && !closed->puts.list.empty()};
  call.state->comm().allreduce(any, max);
  Accesses none;
  if (any[0] != 0) (opened != nullptr ? opened->gets : none).reverse(*call.window, false);
  if (any[1] != 0) (closed != nullptr ? closed->puts : none).reverse(*call.window, true);
}

CallSignature signature_of(const char* function, const OneSided& access, const AMPI_Win& handle) {
  return {function,
          {{window_argument(handle),
            {"count", access.origin.count},
            type_argument(*reals_of(access.origin.type)),
            {"target", access.target},
            {"displacement", access.place}}}};
}

Access checked(const OneSided& call, const Window& window) {
  const Reals& reals = *reals_of(call.type);
  const std::int64_t offset = call.target_offset(window);
  Access access{call.target, {}, call.count * reals.count};
  if (call.origin.bytes() != call.count * reals.size ||
      call.origin.count * reals_of(call.origin.type)->count != access.length)
    call.refuse_unequal_ends();
  reals.list(offset, access.length, access.target_runs);
  for (const RealRun& run : access.target_runs) call.check_range(window, run.offset, run.bytes());
  return access;
}

int access_forward(const char* function, OneSided access, const AMPI_Win& handle) {
  return on_window(function, &handle, [&](const std::shared_ptr<Window>& window) {
    access.origin.type = plain_numbers_type(access.origin.type);
    access.type = plain_numbers_type(access.type);
    auto call = std::make_shared<WindowCall>(signature_of(function, access, handle), window);
    Access kept = access.target != MPI_PROC_NULL ? checked(access, *window) : Access{};
    access.on_host(window->plain);
    if (kept.length > 0) {
      std::shared_ptr<Epoch>& epoch = sweep_of(*window).open;
      if (epoch == nullptr) epoch = std::make_shared<Epoch>(Epoch{window->fences, {}, {}});
      std::vector<Access>& list = (access.is_put ? epoch->puts : epoch->gets).list;
      call->epoch = epoch;
      call->index = list.size();
      list.push_back(std::move(kept));
    }
    push(std::move(call));
  });
}

int access_in_reverse(const char* function, OneSided access, const AMPI_Win& handle) {
  return in_reverse(function, [&] {
    access.origin.type = plain_numbers_type(access.origin.type);
    const CallSignature signature = signature_of(function, access, handle);
    const auto call = matching<WindowCall>(signature);
    if (call->epoch == nullptr) return pop();
    const Access& kept = (access.is_put ? call->epoch->puts : call->epoch->gets).list[call->index];
    const RealArray adjoints(access.origin);
    if (adjoints.size() != kept.length) refuse_mismatch(signature, "their datatypes differ");
    if (kept.adjoints == nullptr ||
        (!access.is_put && sweep_of(*call->window).fences_on_stack == 0))
      refuse_plain_fence();
    pop();
    if (access.is_put) return adjoints.add(kept.adjoints);
    adjoints.copy_to(kept.adjoints);
    adjoints.zero();
  });
}

CallSignature creation_signature(const char* function, const AMPI_Win& handle, MPI_Aint size,
                                 int unit) {
  return {function, {{window_argument(handle), {"size", size}, {"unit", unit}}}};
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int FW_AMPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                       AMPI_Win* win) {
  return collective(__func__, comm, [&, function = __func__](const auto& state) {
    const auto window = create_window(state, base, std::nullopt, size, disp_unit, info,
                                      required(win, "the window"));
    push(std::make_shared<WindowCall>(creation_signature(function, *win, size, disp_unit), window));
  });
}

int BW_AMPI_Win_create(void* /*base*/, MPI_Aint size, int disp_unit, MPI_Info /*info*/,
                       MPI_Comm comm, AMPI_Win* win) {
  return in_reverse(__func__, [&, function = __func__] {
    const auto call = matching<WindowCall>(
        creation_signature(function, required(win, "the window"), size, disp_unit), comm);
    pop();
    free_window(*call->window, *win);
  });
}

int FW_AMPI_Win_free(AMPI_Win* win) {
  return on_window(__func__, win, [&, function = __func__](const std::shared_ptr<Window>& window) {
    auto call = std::make_shared<WindowCall>(CallSignature{function}, window);
    call->handle = *win;
    free_window(*window, *win);
    push(std::move(call));
  });
}

int BW_AMPI_Win_free(AMPI_Win* win) {
  return in_reverse(__func__, [&, function = __func__] {
    const auto call = matching<WindowCall>({function});
    restore_window(call->window, required(win, "the window") = call->handle);
    pop();
  });
}

int FW_AMPI_Win_fence(int assertion, AMPI_Win win) {
  return on_window(__func__, &win, [&, function = __func__](const std::shared_ptr<Window>& window) {
    fence_forward({function, {window_argument(win)}}, window, assertion);
  });
}

int BW_AMPI_Win_fence(int /*assertion*/, AMPI_Win win) {
  return in_reverse(__func__, [&, function = __func__] {
    const auto call = matching<WindowCall>({function, {window_argument(win)}});
    call->state->run([&] { fence_in_reverse(*call); });
    pop();
  });
}

#define ICC_ONE_SIDED(Name, body, is_put)                                                        \
  int Name(void* origin, int origin_count, MPI_Datatype origin_type, int target, MPI_Aint place, \
           int count, MPI_Datatype type, AMPI_Win win) {                                         \
    return body(__func__,                                                                        \
                {is_put, {origin, origin_count, origin_type}, target, place, count, type}, win); \
  }

ICC_ONE_SIDED(FW_AMPI_Get, access_forward, false)
ICC_ONE_SIDED(BW_AMPI_Get, access_in_reverse, false)
ICC_ONE_SIDED(FW_AMPI_Put, access_forward, true)
ICC_ONE_SIDED(BW_AMPI_Put, access_in_reverse, true)
