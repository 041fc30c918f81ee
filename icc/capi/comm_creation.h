// The one exchange by which the members of a communicator set up new ones.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <vector>

#include "icc/base/failure.h"
#include "icc/capi/comm_handle.h"

namespace icc::core {

// What one member asks for. Each constructor gives the fields its own meaning.
struct Ballot {
  std::int64_t color = 0;
  std::int64_t key = 0;
  std::int64_t detail = 0;
};

class Census {
 public:
  // Collective. `vote` checks this rank's arguments and fills in its ballot. What it throws is held
  // back and announced, so that one rank's mistake fails the call on all.
  Census(Communicator& parent, const std::function<void(Ballot&)>& vote);

  // The code of the lowest rank that failed, or Code::ok.
  Code verdict() const { return verdict_; }
  void throw_if_failed() const;

  const Ballot& ballot(int world_rank) const { return ballots_.at(world_rank); }
  int tag_range(int world_rank) const { return tag_ranges_.at(world_rank); }

  // Makes known a process outside the parent.
  void add_outsider(int world_rank, int tag_range) { tag_ranges_[world_rank] = tag_range; }

  // Those members of `group` that asked for `color`, by key and then in the group's order.
  std::vector<int> with_color(const Group& group, std::int64_t color) const;

  // Local, and at most one of them once. `remote` is null for an intra-communicator.
  CommPtr make(GroupRef local, GroupRef remote = nullptr);
  std::unique_ptr<Communicator> make_engine(std::vector<int> world_ranks);

 private:
  World& world_;
  TagRange own_tags_;
  std::map<int, Ballot> ballots_;  // By world rank, as is the next.
  std::map<int, int> tag_ranges_;
  std::exception_ptr own_failure_;
  Code verdict_ = Code::ok;
  int culprit_ = 0;
};

}  // namespace icc::core
