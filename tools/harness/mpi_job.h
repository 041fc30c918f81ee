// The ranks of a run, and the untimed communication that keeps them in step.
// It goes through the host alone, and its waits give up the core.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "tools/harness/report/results.h"

namespace icc::bench {

// Thrown on all ranks alike, so they can stop in good order and report it once.
struct JobFailure : std::runtime_error {
  JobFailure(int exit_status, const std::string& message)
      : std::runtime_error(message), status(exit_status) {}
  int status;
};

using ByIndex = std::function<double(int)>;

// Every rank makes the same calls, after MPI_Init.
class MpiJob {
 public:
  MpiJob();

  int rank() const { return rank_; }
  int ranks() const { return ranks_; }
  bool leads() const { return rank_ == 0; }
  bool oversubscribed() const { return oversubscribed_; }
  Setup describe() const;

  void barrier() const;
  static double largest(double value);
  static int decided_by_leader(int value);

  // If any rank has a problem, throws the lowest such rank's as a JobFailure.
  void fail_if_any(std::string problem, int status) const;

  // Rank 0 alone acts, as on a file, but all ranks fail if it throws a std::runtime_error.
  void on_leader(int failure_status, const std::function<void()>& action) const;

  // Fails, naming `what` and the first wrong element, unless all are equal on every rank.
  void require_equal(const std::string& what, int count, const ByIndex& found,
                     const ByIndex& expected) const;

  // Refuses buffers that cannot fit, rather than leave it to the out-of-memory killer.
  void require_memory(std::int64_t bytes_per_rank) const;

 private:
  int rank_ = 0;
  int ranks_ = 0;
  int ranks_on_node_ = 0;
  bool oversubscribed_ = false;
};

double heap_bytes();  // In use, by this process.

// The rest of the line of a /proc file that reads "key: value". Empty if there is none.
std::string proc_field(const std::string& path, const std::string& key);

}  // namespace icc::bench
