// Tells all ranks of a window from which fence on it holds active data. Until then a fence costs
// nothing more than MPI's, since each rank only reads a word of its own.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <limits>

namespace icc::ampi {

class Activity {
 public:
  // Both are collective. No rank may go on to a fence until all have opened.
  void open(MPI_Comm comm);
  void close();

  // Around MPI's fence. That cannot end anywhere before all ranks that made an access have begun
  // it.
  void before_fence(bool has_active_accesses, int ranks);
  bool after_fence();

 private:
  // Others lower it. It is aligned for the reason in host_window.cc.
  alignas(16) std::int64_t first_active_fence_ = std::numeric_limits<std::int64_t>::max();
  MPI_Win window_ = MPI_WIN_NULL;
  std::int64_t fences_ = 0;
  bool is_active_ = false;
};

}  // namespace icc::ampi
