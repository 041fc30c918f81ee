// The collective call that the flags describe, on a group of all the machine's ranks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "icc/collectives/selection/choice.h"
#include "icc/groups/grid.h"
#include "icc/schedule/schedule.h"
#include "tools/plan/flags.h"

namespace icc::plan {

class Call {
 public:
  explicit Call(const Flags& flags);  // Throws a Failure that names the bad flag.

  const core::Topology& topology() const { return topology_; }
  const core::Grid& grid() const { return grid_; }
  const core::Policy& policy() const { return policy_; }
  int ranks() const { return grid_.size(); }
  core::Shape shape() const;  // What all ranks share.
  core::Shape shape_on(int rank) const;

  core::Choice choose() const;
  core::CallPlan plan(const core::Candidate& chosen, int rank) const;

  // For example "bcast of 1 MiB from rank 0 on mesh:4x4 (16 ranks)".
  std::string title() const;

 private:
  void set_size(std::int64_t bytes);

  std::string topology_name_;
  core::Topology topology_;
  core::Grid grid_;
  core::Policy policy_;
  core::Shape shape_;  // Without its lists of blocks.
  std::vector<core::Range> blocks_;
  std::int64_t asked_bytes_ = 0;
  std::int64_t bytes_ = 0;  // Rounded up to whole elements and equal blocks.
};

}  // namespace icc::plan
