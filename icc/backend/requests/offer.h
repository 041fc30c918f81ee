// Takes a non-blocking or persistent collective, or says why the host must make it.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <utility>

#include "icc/backend/arguments.h"
#include "icc/backend/body.h"

namespace icc::core {

// What the profile and the messages call a collective's forms.
struct FormNames {
  const char* nonblocking;
  const char* init;
  const char* start;
};

struct Offer {
  Collective collective;
  const FormNames& names;
  RequestKind kind;
  MPI_Comm comm;
  MPI_Request* request;
  std::function<void(CallBuilder<MpiArguments>)> build;
  std::optional<std::pair<MPI_Op, MPI_Datatype>> operation{};
};

Answer answer(const Offer& offer);

}  // namespace icc::core
