// The collective call that the flags describe, on a group of all the machine's ranks.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "icc/collectives/selection/choice.h"
#include "icc/groups/grid.h"
#include "icc/schedule/schedule.h"
#include "tools/plan/machine.h"

namespace icc::plan {

class Call {
 public:
  // One for each length. Throws a Failure that names the bad flag.
  static std::vector<Call> all_of(const Flags& flags);

  const DescribedMachine& machine() const { return *machine_; }
  const core::Topology& topology() const { return machine_->topology; }
  const core::Grid& grid() const { return *grid_; }
  const core::Policy& policy() const { return policy_; }
  std::int64_t single_copy_bytes() const { return single_copy_bytes_; }
  std::int64_t bytes() const { return bytes_; }
  int ranks() const { return grid_->size(); }
  core::Shape shape() const;  // What all ranks share.
  core::Shape shape_on(int rank) const;

  core::Choice choose() const;
  core::CallPlan plan(const core::Candidate& chosen, int rank) const;

  // For example "bcast of 1 MiB from rank 0 on mesh:4x4 (16 ranks)".
  std::string title(bool with_length = true) const;

 private:
  Call(const Flags& flags, const core::Settings& settings);
  void set_size(std::int64_t bytes);

  std::shared_ptr<const DescribedMachine> machine_;
  std::shared_ptr<const core::Grid> grid_;
  core::Policy policy_;
  std::int64_t single_copy_bytes_;
  core::Shape shape_;  // Without its lists of blocks.
  std::vector<core::Range> blocks_;
  std::int64_t asked_bytes_ = 0;
  std::int64_t bytes_ = 0;  // Rounded up to whole elements and equal blocks.
};

}  // namespace icc::plan
