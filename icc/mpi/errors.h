// What an exception means to each interface: iCC's code, MPI's class and the message.
#pragma once

#include <mpi.h>

#include <exception>

#include "icc/base/failure.h"

namespace icc::mpi {

struct Cause {
  core::Code code;
  int error_class;
  const char* message;      // It lasts as long as the exception does.
  bool is_printed = false;  // By one rank for all.
  bool is_raised = false;   // The host has called an error handler already.
};

// It allocates nothing, so that running out of memory can be reported too.
Cause cause_of(const std::exception_ptr& exception) noexcept;

int error_class_of(core::Code code);

}  // namespace icc::mpi
