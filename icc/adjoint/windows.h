// Windows. Passive data and tangents go through MPI's own; active data goes through the access
// epoch's log.
#pragma once

#include <memory>
#include <optional>

#include "icc/adjoint/access_epoch.h"
#include "icc/adjoint/activity.h"
#include "icc/adjoint/host_window.h"

namespace icc::ampi {

struct WindowSweep;

struct Window {
  void fence(int assertion);

  std::shared_ptr<CommState> state;
  void* base = nullptr;
  HostWindow plain;  // Its handle is null in one that was freed and restored, until the next fence.
  MPI_Win* plain_address = &plain.handle;
  HostWindow tangents;
  std::int64_t fences = 0;
  Activity activity;
  AccessEpoch access_epoch;
  std::shared_ptr<WindowSweep> sweep;  // In a transformed program.
};

std::shared_ptr<Window> create_window(const std::shared_ptr<CommState>& state, void* base,
                                      const std::optional<void*>& tangents, MPI_Aint size, int unit,
                                      MPI_Info info, AMPI_Win& handle);
void free_window(Window& window, AMPI_Win& handle);
void restore_window(const std::shared_ptr<Window>& window, const AMPI_Win& handle);

std::shared_ptr<Window> find_window(const AMPI_Win* handle);  // Null if it is unknown.

// The body of a C function on a window.
template <typename Body>
int on_window(const char* function, const AMPI_Win* handle, Body body) {
  const std::shared_ptr<Window> window = find_window(handle);
  return guarded(function, window != nullptr ? window->state->host() : MPI_COMM_WORLD, [&] {
    if (window == nullptr)
      throw UsageError(
          MPI_ERR_WIN,
          "the window is unknown; pass one from AMPI_Win_create that has not been freed");
    body(window);
  });
}

struct OneSided {
  void on_host(const HostWindow& window) const;
  void log(Window& window) const;

  // These throw unless the target, and those bytes of its window, exist.
  std::int64_t target_offset(const Window& window) const;
  void check_range(const Window& window, std::int64_t first, std::int64_t bytes) const;
  [[noreturn]] void refuse_unequal_ends() const;

  bool is_put;
  Typed origin;
  int target;
  MPI_Aint place;
  int count;
  MPI_Datatype type;
};

}  // namespace icc::ampi
