#include "icc/adjoint/windows.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "ampi/ampi.h"
#include "icc/adjoint/bookkeeping.h"

namespace icc::ampi {
namespace {

using std::to_string;

// By AMPI_Win::idx, which is never used twice. Exit handlers may still need them.
auto& windows() {
  static auto& instance = *new std::unordered_map<void*, std::shared_ptr<Window>>;
  return instance;
}

void expose(Window& window, Exposure own, MPI_Info info) {
  window.plain.create(*window.state, window.base, own, info);
  window.activity = {};
  window.activity.open(window.state->host());
  window.state->comm().barrier();
}

std::int64_t actives_in(const std::vector<Field>& fields) {
  std::int64_t total = 0;
  for (const Field& field : fields) total += field.kind == Kind::passive ? 0 : field.count;
  return total;
}

}  // namespace

std::shared_ptr<Window> create_window(const std::shared_ptr<CommState>& state, void* base,
                                      const std::optional<void*>& tangents, MPI_Aint size, int unit,
                                      MPI_Info info, AMPI_Win& handle) {
  static std::int64_t made = 0;
  auto window = std::make_shared<Window>();
  window->state = state;
  window->base = base;
  expose(*window, {size, unit}, info);
  if (tangents) window->tangents.create(*state, *tangents, {size, unit}, info);
  void* const key = displaced(nullptr, ++made);
  windows()[key] = window;
  handle = {&window->base,          base, key,           size, &window->access_epoch,
            &window->plain_address, 0,    state->host(), unit};
  BK_AMPI_put_AMPI_Win(&handle);
  return window;
}

void free_window(Window& window, AMPI_Win& handle) {
  if (!window.access_epoch.accesses.empty()) {
    throw UsageError(MPI_ERR_RMA_SYNC, "an access to rank " +
                                           to_string(window.access_epoch.accesses[0].target) +
                                           " has not taken effect; call AMPI_Win_fence first");
  }
  forget_stored_window(&window.plain.handle);
  if (window.tangents.handle != MPI_WIN_NULL) check(MPI_Win_free(&window.tangents.handle));
  if (window.plain.handle != MPI_WIN_NULL) {
    check(MPI_Win_free(&window.plain.handle));
    window.activity.close();
  }
  windows().erase(handle.idx);
  handle = {};
  handle.comm = MPI_COMM_NULL;
}

// Its memory may be gone, so MPI is told of it only if the program goes on to use it.
void restore_window(const std::shared_ptr<Window>& window, const AMPI_Win& handle) {
  windows()[handle.idx] = window;
}

std::shared_ptr<Window> find_window(const AMPI_Win* handle) {
  const auto found = handle != nullptr ? windows().find(handle->idx) : windows().end();
  return found != windows().end() ? found->second : nullptr;
}

void Window::fence(int assertion) {
  if (plain.handle == MPI_WIN_NULL)
    expose(*this, plain.exposures[state->comm().rank()], MPI_INFO_NULL);
  ++fences;
  activity.before_fence(!access_epoch.accesses.empty(), static_cast<int>(plain.exposures.size()));
  check(MPI_Win_fence(assertion, plain.handle));
  if (tangents.handle != MPI_WIN_NULL) check(MPI_Win_fence(assertion, tangents.handle));
  if (activity.after_fence()) state->run([&] { access_epoch.close(state, base); });
}

void OneSided::on_host(const HostWindow& window) const {
  const auto [buffer, length, own_type] = origin;
  const MPI_Aint at = window.displacement(target, place);
  check(is_put ? MPI_Put(buffer, length, own_type, target, at, count, type, window.handle)
               : MPI_Get(buffer, length, own_type, target, at, count, type, window.handle));
}

std::int64_t OneSided::target_offset(const Window& window) const {
  if (target < 0 || target >= std::ssize(window.plain.exposures)) {
    throw UsageError(MPI_ERR_RANK, "the target is rank " + to_string(target) +
                                       "; pass one from 0 to " +
                                       to_string(window.plain.exposures.size() - 1));
  }
  const auto [size, unit, padding] = window.plain.exposures[target];
  if (place >= 0 && place <= size / unit) return place * unit;
  throw UsageError(MPI_ERR_RMA_RANGE,
                   "the displacement " + to_string(place) + " lies outside the " + to_string(size) +
                       " bytes of rank " + to_string(target) + "'s window; pass a smaller one");
}

void OneSided::check_range(const Window& window, std::int64_t first, std::int64_t bytes) const {
  const std::int64_t size = window.plain.exposures[target].size;
  if (first >= 0 && first + bytes <= size) return;
  throw UsageError(MPI_ERR_RMA_RANGE, "bytes " + to_string(first) + " to " +
                                          to_string(first + bytes) + " lie outside the " +
                                          to_string(size) + " of rank " + to_string(target) +
                                          "'s window; access less");
}

void OneSided::refuse_unequal_ends() const {
  throw UsageError(MPI_ERR_TYPE,
                   "the data here and at rank " + to_string(target) +
                       " differ in size or in active elements; pass matching counts and types");
}

void OneSided::log(Window& window) const {
  if (target == MPI_PROC_NULL) return;
  const std::int64_t offset = target_offset(window);
  if (origin.bytes() != count * packed_size(type_of(type))) refuse_unequal_ends();
  AccessEpoch::Access access{is_put, target, origin.buffer,
                             fields_of_array(origin.type, 0, origin.count),
                             fields_of_array(type, offset, count)};
  if (actives_in(access.origin_fields) != actives_in(access.target_fields)) refuse_unequal_ends();
  for (const Field& field : access.target_fields)
    check_range(window, field.offset, field.bytes_in_memory());
  window.access_epoch.accesses.push_back(std::move(access));
}

namespace {

int create(const char* function, void* base, const std::optional<void*>& tangents, MPI_Aint size,
           int unit, MPI_Info info, MPI_Comm comm, AMPI_Win* handle) {
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    create_window(state, base, tangents, size, unit, info, required(handle, "the window"));
  });
}

int fence(const char* function, int assertion, const AMPI_Win& handle) {
  return on_window(function, &handle, [&](const auto& window) { window->fence(assertion); });
}

int release(const char* function, AMPI_Win* handle) {
  return on_window(function, handle, [&](const auto& window) { free_window(*window, *handle); });
}

int access_window(const char* function, const AMPI_Win& handle, const OneSided& call) {
  return on_window(function, &handle, [&](const auto& window) {
    if (is_active(call.origin.type) || is_active(call.type)) return call.log(*window);
    call.on_host(window->plain);
  });
}

int access_tangents(const char* function, const AMPI_Win& handle, OneSided values,
                    OneSided tangents) {
  return on_window(function, &handle, [&](const auto& window) {
    if (window->tangents.handle == MPI_WIN_NULL)
      throw UsageError(MPI_ERR_WIN, "the window has no tangents; make it with TLS_AMPI_Win_create");
    for (MPI_Datatype* type :
         {&values.origin.type, &values.type, &tangents.origin.type, &tangents.type})
      *type = plain_numbers_type(*type);
    values.on_host(window->plain);
    tangents.on_host(window->tangents);
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                    AMPI_Win* win) {
  return create(__func__, base, std::nullopt, size, disp_unit, info, comm, win);
}

int TLS_AMPI_Win_create(void* base, void* shadowbase, MPI_Aint size, int disp_unit, MPI_Info info,
                        MPI_Comm comm, AMPI_Win* win) {
  return create(__func__, base, shadowbase, size, disp_unit, info, comm, win);
}

int AMPI_Win_fence(int assertion, AMPI_Win win) { return fence(__func__, assertion, win); }

int TLS_AMPI_Win_fence(int assertion, AMPI_Win win) { return fence(__func__, assertion, win); }

int AMPI_Win_free(AMPI_Win* win) { return release(__func__, win); }

int TLS_AMPI_Win_free(AMPI_Win* win) { return release(__func__, win); }

#define ICC_ONE_SIDED(Name, is_put)                                                                \
  int AMPI_##Name(void* origin, int origin_count, MPI_Datatype origin_type, int target,            \
                  MPI_Aint place, int count, MPI_Datatype type, AMPI_Win win) {                    \
    return access_window(                                                                          \
        __func__, win, {is_put, {origin, origin_count, origin_type}, target, place, count, type}); \
  }                                                                                                \
  int TLS_AMPI_##Name(void* origin, void* shadow_origin, int origin_count,                         \
                      MPI_Datatype origin_type, MPI_Datatype shadow_origin_type, int target,       \
                      MPI_Aint place, int count, MPI_Datatype type, MPI_Datatype shadow_type,      \
                      AMPI_Win win) {                                                              \
    return access_tangents(                                                                        \
        __func__, win, {is_put, {origin, origin_count, origin_type}, target, place, count, type},  \
        {is_put,                                                                                   \
         {shadow_origin, origin_count, shadow_origin_type},                                        \
         target,                                                                                   \
         place,                                                                                    \
         count,                                                                                    \
         shadow_type});                                                                            \
  }

ICC_ONE_SIDED(Get, false)
ICC_ONE_SIDED(Put, true)
