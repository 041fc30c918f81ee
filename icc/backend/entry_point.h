// What the files that define MPI's functions share.
#pragma once

#include <dlfcn.h>

#include "icc/backend/body.h"
#include "icc/mpi/host.h"

#define ICC_ENTRY_POINT extern "C" __attribute__((visibility("default"))) int

namespace icc::core {

const Body& body();

// A profiling library behind this one may need to see the calls that this one only watches.
template <typename Function>
Function* next_or_host(const char* name, Function* host) {
  void* const next = mpi::kSimulated ? nullptr : dlsym(RTLD_NEXT, name);
  return next != nullptr ? reinterpret_cast<Function*>(next) : host;
}

}  // namespace icc::core
