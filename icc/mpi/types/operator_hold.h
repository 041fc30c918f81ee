// Keeps one of the program's operators alive while a call uses it, whichever thread frees it. MPI
// has no way to add a reference to one, so the free itself is put off.
#pragma once

#include <mpi.h>

namespace icc::core {

class OperatorHold {
 public:
  explicit OperatorHold(MPI_Op op);
  ~OperatorHold();
  OperatorHold(const OperatorHold&) = delete;
  OperatorHold& operator=(const OperatorHold&) = delete;

 private:
  friend int free_operator(MPI_Op* op, int (*host_free)(MPI_Op*));

  MPI_Op op_;
  int (*host_free_)(MPI_Op*) = nullptr;  // Set once the program has freed it.
  OperatorHold* next_;
  OperatorHold** link_;  // Which points here.
};

// Calls host_free(op), now or when the last hold on it ends.
int free_operator(MPI_Op* op, int (*host_free)(MPI_Op*));

}  // namespace icc::core
