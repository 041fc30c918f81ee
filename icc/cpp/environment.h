// Starts and stops the library.
#pragma once

#include <exception>

#include "icc/cpp/error.h"

namespace icc {

struct Options {
  // Advances requests in the background, as ICC_PROGRESS_THREAD does.
  bool progress_thread = false;
};

// Starts the library, and MPI if the program has not, and at its end stops what it started.
class Environment {
 public:
  explicit Environment(Options options = {}) {
    detail::check(iCC_g_Group_init());
    if (options.progress_thread) detail::check(iCC_g_Progress_thread(TRUE));
  }

  // A rank that an exception is taking down must not wait for the others in MPI_Finalize.
  ~Environment() {
    if (is_first_ && std::uncaught_exceptions() == exceptions_) iCC_g_Finalize();
  }

  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;

 private:
  bool is_first_ = iCC_g_INIT == 0;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace icc
