// The exception of the C++ interface.
#pragma once

#include <stdexcept>
#include <string>

#include "iCC_group.h"

namespace icc {

// what() names the cause and the cure, as iCC_g_Error_detail() does.
class [[gnu::visibility("default")]] Error : public std::runtime_error {
 public:
  Error(long code, const std::string& message) : std::runtime_error(message), code_(code) {}

  long code() const noexcept { return code_; }  // An iCC_g_ERROR_ value.

 private:
  long code_;
};

namespace detail {

[[noreturn, gnu::cold]] inline void throw_latest(long code) {
  throw Error(code, iCC_g_Error_detail());
}

inline void check(long code) {
  if (code != iCC_g_OK) throw_latest(code);
}

}  // namespace detail
}  // namespace icc
