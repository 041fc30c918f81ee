// What the files that define MPI's functions share.
#pragma once

#include <dlfcn.h>

#include <atomic>

#include "icc/backend/body.h"
#include "icc/mpi/host.h"

#define ICC_ENTRY_POINT extern "C" __attribute__((visibility("default"))) int

namespace icc::core {

const Body& body();
extern std::atomic<const Body*> chosen_body;  // Null until that has been called.

// Calls one of the body's functions. A warm call only jumps there, and saves no register.
template <auto kForms, auto kCall>
struct Forward {
  template <typename... Arguments>
  [[gnu::always_inline]] static auto call(Arguments... arguments) {
    const Body* const chosen = chosen_body.load(std::memory_order_acquire);
    return chosen != nullptr ? (chosen->*kForms.*kCall)(arguments...) : first_call(arguments...);
  }

  template <typename... Arguments>
  [[gnu::cold, gnu::noinline]] static auto first_call(Arguments... arguments) {
    return (body().*kForms.*kCall)(arguments...);
  }
};

// A profiling library behind this one may need to see the calls that this one only watches.
template <typename Function>
Function* next_or_host(const char* name, Function* host) {
  void* const next = mpi::kSimulated ? nullptr : dlsym(RTLD_NEXT, name);
  return next != nullptr ? reinterpret_cast<Function*>(next) : host;
}

}  // namespace icc::core
