// A blocking call under ICC_STATS or ICC_COMPARE, whether iCC or the host makes it.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <utility>

#include "icc/backend/arguments.h"
#include "icc/backend/call_sizes.h"
#include "icc/backend/state.h"

namespace icc::core {

struct ProfiledCall {
  Collective collective;
  MPI_Comm comm;
  const CallSizes& sizes;
  std::function<void(CallBuilder<MpiArguments>)> build;
  std::function<bool(const Attachment&)> copy;  // See one_rank.h.
  std::function<int()> host;
  std::optional<std::pair<MPI_Op, MPI_Datatype>> operation{};
};

// In place of dispatch.
int make_and_count(const ProfiledCall& call);

}  // namespace icc::core
