// Keeps the drop-in's pending calls moving while the program is blocked in the host: by a hook in
// the host's progress engine, or else by a standby thread.
#pragma once

#include <optional>

#include "icc/backend/body.h"
#include "icc/backend/host_calls.h"
#include "icc/backend/state.h"
#include "icc/runtime/engine.h"

namespace icc::core {

// Collective over the engine's channel. Without it the host keeps every call that does not block.
void agree_on_progress(Engine& engine, Precedence precedence);

// Why progress could not be guaranteed for such a call, if so. All members find the same.
std::optional<Reason> lack_of_progress(Attachment& attachment, RequestKind kind,
                                       bool operator_calls_host);

// Before and after a call joins the backlog. The first may throw.
void prepare_progress(Backlog& backlog);
void ensure_progress() noexcept;

bool has_progress_hook();
void end_host_progress();  // Just before MPI ends.

}  // namespace icc::core
