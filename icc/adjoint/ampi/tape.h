// A small reverse-mode tape for C++20, which Adjoinable MPI uses unless another tool is attached.
#pragma once

#if __cplusplus <= 201703L
#error "iCC's tape needs C++20; compile with -std=c++20"
#endif

#include <memory>

#include "active.h"
#include "ampi.h"

namespace icc::adjoint {
namespace detail {

[[gnu::visibility("default")]] bool use_tape();

// In a program that includes this header, active elements are Doubles and Floats.
#ifndef AMPI_DEFINES_THE_TAPE
inline const bool kUsesTape = use_tape();
#endif

}  // namespace detail

// A process has one at a time. Misuse throws std::logic_error, and a failed sweep
// std::runtime_error.
class [[gnu::visibility("default")]] Tape {
 public:
  // Starts recording. Each variable has `width` adjoints, which one sweep propagates together.
  explicit Tape(int width = 1);
  ~Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  // Makes x an independent variable. Keep a copy of it if the program will overwrite it.
  void input(Double & x);
  void input(Float & x);

  // All ranks that exchange active data must agree on whether they are recording.
  void stop();
  void resume();

  // Set it on the results before a sweep, and read it on the inputs afterwards. That of a constant
  // is always 0. The reference lasts until more is recorded.
  double& adjoint(const Double& x, int lane = 0);

  // Stops recording, and sweeps backwards. All ranks call it. It adds to the inputs' adjoints and
  // zeroes all others, so it can be repeated.
  void reverse();
  void zero_adjoints();

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace icc::adjoint
