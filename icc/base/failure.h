// The one exception of the library. Each public interface turns it into its own kind of error.
#pragma once

#include <stdexcept>
#include <string>

namespace icc::core {

// The values are the C interface's iCC_g_ERROR_ codes.
enum class Code {
  ok = 0,
  null = 1,
  comm_null = 2,
  group_null = 3,
  group_empty = 4,
  op_null = 5,
  datatype_null = 6,
  datatype_mismatch = 7,
  intercommunicator = 8,
  root = 9,
  mypos = 10,
  membership = 11,
  no_initialization = 12,
  malloc = 13,
  unequal_counts = 14,
  block_size = 15,
  count = 16,      // Negative, or too large.
  setting = 17,    // A bad environment variable.
  mismatch = 18,   // The ranks disagree about a call.
  timeout = 19,    // A call outlasted its time limit.
  transport = 20,  // The host MPI failed.
  argument = 21,   // Any other bad argument.
  limit = 22,      // One of the library's limits is reached.
};

// The message names the cause and the cure, and carries no "icc: " prefix.
class Failure : public std::runtime_error {
 public:
  Failure(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  Code code() const { return code_; }

 private:
  Code code_;
};

// Thrown on every rank, after rank 0 has printed it.
class ReportedFailure : public Failure {
 public:
  using Failure::Failure;
};

}  // namespace icc::core
