// The forward calls of a transformed program whose reverse calls are still to come.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "icc/adjoint/comm_state.h"
#include "icc/adjoint/source/reals.h"

namespace icc::ampi {

// An argument that a reverse call repeats.
struct Argument {
  const char* name = nullptr;
  std::int64_t value = 0;
  bool is_wildcard = false;
};

// An adjoint may have a derived type of its own, so only predefined ones are compared.
Argument type_argument(const Reals& reals);

struct CallSignature {
  const char* function;  // Such as "FW_AMPI_Send".
  std::array<Argument, 5> arguments{};
};

struct ForwardCall {
  ForwardCall(const CallSignature& call, std::shared_ptr<CommState> comm_state)
      : signature(call), state(std::move(comm_state)) {}
  virtual ~ForwardCall() = default;

  CallSignature signature;
  std::shared_ptr<CommState> state;  // Null for a wait.
};

void push(std::shared_ptr<ForwardCall> call);
void pop();

// The latest call. Throws unless it has this signature, but for the prefix of its name, and the
// same ranks as `comm`, if that is not null.
const std::shared_ptr<ForwardCall>& matching_call(const CallSignature& reverse, MPI_Comm comm);

// The same, whatever its arguments.
const ForwardCall& latest_call_of(const char* function, MPI_Comm comm);

template <typename Call>
std::shared_ptr<Call> matching(const CallSignature& reverse, MPI_Comm comm = MPI_COMM_NULL) {
  return std::static_pointer_cast<Call>(matching_call(reverse, comm));
}

// Says how else a reverse call differs from the latest call.
[[noreturn]] void refuse_mismatch(const CallSignature& reverse, const std::string& difference);

// What ADTOOL_AMPI_Turn has named for the latest call's buffer. Throws if there is none.
void* adjoint_of(const void* buffer, const char* what);

MPI_Comm latest_communicator();  // Null if there is none, or the program has freed it.

// The body of a reverse call, whose own communicator the program may have freed.
template <typename Body>
int in_reverse(const char* function, Body body) {
  return guarded(function, latest_communicator(), body);
}

}  // namespace icc::ampi
