// Windows. Passive data and tangents go through MPI's own; active data goes through the access
// epoch's log.
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "ampi/ampi.h"
#include "icc/adjoint/access_epoch.h"
#include "icc/adjoint/activity.h"
#include "icc/adjoint/bookkeeping.h"

namespace icc::ampi {
namespace {

using std::to_string;

struct Exposure {
  std::int64_t size;
  std::int64_t unit;
};

struct Window {
  std::shared_ptr<CommState> state;
  void* base = nullptr;
  std::vector<Exposure> exposures;  // By rank.
  MPI_Win plain = MPI_WIN_NULL;
  MPI_Win* plain_address = &plain;
  MPI_Win tangents = MPI_WIN_NULL;
  Activity activity;
  AccessEpoch access_epoch;
};

// By AMPI_Win::idx, which is never used twice.
std::unordered_map<void*, Window>& windows() {
  static auto& instance =
      *new std::unordered_map<void*, Window>;  // Exit handlers may still need it.
  return instance;
}

template <typename Body>
int on_window(const char* function, const AMPI_Win* handle, Body body) {
  const auto found = handle != nullptr ? windows().find(handle->idx) : windows().end();
  const bool is_known = found != windows().end();
  return guarded(function, is_known ? found->second.state->host() : MPI_COMM_WORLD, [&] {
    if (!is_known)
      throw UsageError(
          MPI_ERR_WIN,
          "the window is unknown; pass one from AMPI_Win_create that has not been freed");
    body(found->second);
  });
}

int create_window(const char* function, void* base, const std::optional<void*>& tangents,
                  MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, AMPI_Win* result) {
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    static std::int64_t made = 0;
    required(result, "the window");
    MPI_Win plain = MPI_WIN_NULL;
    check(MPI_Win_create(base, size, unit, info, comm, &plain));
    void* const key = displaced(nullptr, ++made);
    Window& window = windows()[key];
    window.state = state;
    window.base = base;
    window.activity.open(comm);
    window.exposures = state->comm().allgather(Exposure{size, unit});
    window.plain = plain;
    if (tangents) check(MPI_Win_create(*tangents, size, unit, info, comm, &window.tangents));
    *result = {&window.base,          base, key,  size, &window.access_epoch,
               &window.plain_address, 0,    comm, unit};
    BK_AMPI_put_AMPI_Win(result);
  });
}

void fence(Window& window, int assertion) {
  window.activity.before_fence(!window.access_epoch.accesses.empty(),
                               static_cast<int>(window.exposures.size()));
  check(MPI_Win_fence(assertion, window.plain));
  if (window.tangents != MPI_WIN_NULL) check(MPI_Win_fence(assertion, window.tangents));
  if (!window.activity.after_fence()) return;
  window.state->run([&] { window.access_epoch.close(window.state, window.base); });
}

int free_window(const char* function, AMPI_Win* handle) {
  return on_window(function, handle, [&](Window& window) {
    if (!window.access_epoch.accesses.empty()) {
      throw UsageError(MPI_ERR_RMA_SYNC, "an access to rank " +
                                             to_string(window.access_epoch.accesses[0].target) +
                                             " has not taken effect; call AMPI_Win_fence first");
    }
    forget_stored_window(&window.plain);
    if (window.tangents != MPI_WIN_NULL) check(MPI_Win_free(&window.tangents));
    check(MPI_Win_free(&window.plain));
    window.activity.close();
    windows().erase(handle->idx);
    *handle = {};
    handle->comm = MPI_COMM_NULL;
  });
}

struct OneSided {
  void on_host(MPI_Win window) const {
    check(is_put ? MPI_Put(origin.buffer, origin.count, origin.type, target, place, count, type,
                           window)
                 : MPI_Get(origin.buffer, origin.count, origin.type, target, place, count, type,
                           window));
  }
  void log(Window& window) const;

  bool is_put;
  Typed origin;
  int target;
  MPI_Aint place;
  int count;
  MPI_Datatype type;
};

std::int64_t actives_in(const std::vector<Field>& fields) {
  std::int64_t total = 0;
  for (const Field& field : fields) total += field.kind == Kind::passive ? 0 : field.count;
  return total;
}

void OneSided::log(Window& window) const {
  if (target == MPI_PROC_NULL) return;
  const std::string whom = "rank " + to_string(target);
  if (target < 0 || target >= std::ssize(window.exposures)) {
    throw UsageError(MPI_ERR_RANK, "the target is " + whom + "; pass one from 0 to " +
                                       to_string(window.exposures.size() - 1));
  }
  const auto [size, unit] = window.exposures[target];
  if (place < 0 || place > size / unit) {
    throw UsageError(MPI_ERR_RMA_RANGE, "the displacement " + to_string(place) +
                                            " lies outside the " + to_string(size) + " bytes of " +
                                            whom + "'s window; pass a smaller one");
  }
  AccessEpoch::Access access{is_put, target, origin.buffer, {}, {}};
  const bool sizes_agree = origin.bytes() == count * packed_size(type_of(type));
  if (sizes_agree) {
    access.origin_fields = fields_of_array(origin.type, 0, origin.count);
    access.target_fields = fields_of_array(type, place * unit, count);
  }
  if (!sizes_agree || actives_in(access.origin_fields) != actives_in(access.target_fields)) {
    throw UsageError(MPI_ERR_TYPE,
                     "the data here and at " + whom +
                         " differ in size or in active elements; pass matching counts and types");
  }
  for (const Field& field : access.target_fields) {
    const std::int64_t end = field.offset + field.bytes_in_memory();
    if (field.offset >= 0 && end <= size) continue;
    throw UsageError(MPI_ERR_RMA_RANGE, "bytes " + to_string(field.offset) + " to " +
                                            to_string(end) + " lie outside the " + to_string(size) +
                                            " of " + whom + "'s window; access less");
  }
  window.access_epoch.accesses.push_back(std::move(access));
}

int access_window(const char* function, const AMPI_Win& handle, const OneSided& call) {
  return on_window(function, &handle, [&](Window& window) {
    if (is_active(call.origin.type) || is_active(call.type)) return call.log(window);
    call.on_host(window.plain);
  });
}

int access_tangents(const char* function, const AMPI_Win& handle, OneSided values,
                    OneSided tangents) {
  return on_window(function, &handle, [&](Window& window) {
    if (window.tangents == MPI_WIN_NULL)
      throw UsageError(MPI_ERR_WIN, "the window has no tangents; make it with TLS_AMPI_Win_create");
    for (MPI_Datatype* type :
         {&values.origin.type, &values.type, &tangents.origin.type, &tangents.type})
      *type = tangent_type(*type);
    values.on_host(window.plain);
    tangents.on_host(window.tangents);
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                    AMPI_Win* win) {
  return create_window(__func__, base, std::nullopt, size, disp_unit, info, comm, win);
}

int TLS_AMPI_Win_create(void* base, void* shadowbase, MPI_Aint size, int disp_unit, MPI_Info info,
                        MPI_Comm comm, AMPI_Win* win) {
  return create_window(__func__, base, shadowbase, size, disp_unit, info, comm, win);
}

int AMPI_Win_fence(int assertion, AMPI_Win win) {
  return on_window(__func__, &win, [&](Window& window) { fence(window, assertion); });
}

int TLS_AMPI_Win_fence(int assertion, AMPI_Win win) {
  return on_window(__func__, &win, [&](Window& window) { fence(window, assertion); });
}

int AMPI_Win_free(AMPI_Win* win) { return free_window(__func__, win); }

int TLS_AMPI_Win_free(AMPI_Win* win) { return free_window(__func__, win); }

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
