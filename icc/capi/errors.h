// How a failure inside the library becomes a code of the C interface.
#pragma once

#include <string>

#include "iCC_group.h"
#include "icc/base/failure.h"
#include "icc/runtime/progress.h"

namespace icc::core {

// Throws a Failure. Out of line, so that the checks of a short call stay small.
[[noreturn, gnu::cold]] void fail(Code code, const std::string& message);
[[noreturn, gnu::cold]] void fail_null(const char* parameter);
[[noreturn, gnu::cold]] void fail_rank(Code code, const char* parameter, long rank, int size);

template <typename T>
T& required(T* pointer, const char* parameter) {
  if (pointer == nullptr) fail_null(parameter);
  return *pointer;
}

inline int checked_rank(long rank, int size, const char* parameter, Code code = Code::mypos) {
  if (rank < 0 || rank >= size) fail_rank(code, parameter, rank, size);
  return static_cast<int>(rank);
}

// Inside a catch block: the exception's code. Its message becomes this thread's error detail.
long report_exception(const char* function) noexcept;

// Runs the body of a C function, which no exception may leave.
template <typename Body>
long shielded(const char* function, Body body) noexcept {
  try {
    body();
    return iCC_g_OK;
  } catch (...) {
    return report_exception(function);
  }
}

// The same, and then gives the pending calls a turn.
template <typename Body>
long guarded(const char* function, Body body) noexcept {
  const long status = shielded(function, body);
  if (Progress::is_busy()) [[unlikely]] {
    Progress::advance_in_passing();
  }
  return status;
}

}  // namespace icc::core
