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
struct CreationArguments {
  std::int64_t color = 0;
  std::int64_t key = 0;
  std::int64_t detail = 0;
};

class CommCreation {
 public:
  // Collective. `fill_in` checks and sets this rank's arguments. What it throws is held back and
  // told to the others, so that one rank's mistake fails the call on all.
  CommCreation(Communicator& parent, const std::function<void(CreationArguments&)>& fill_in);

  // The code of the lowest rank that failed, or Code::ok.
  Code verdict() const { return verdict_; }
  void throw_if_failed() const;

  const CreationArguments& arguments_of(int world_rank) const { return arguments_.at(world_rank); }
  int context_id(int world_rank) const { return context_ids_.at(world_rank); }

  // Makes known a process outside the parent.
  void add_outsider(int world_rank, int context_id) { context_ids_[world_rank] = context_id; }

  // Those members of `group` that asked for `color`, by key and then in the group's order.
  std::vector<int> with_color(const Group& group, std::int64_t color) const;

  // Local, and at most one of them once. `remote` is null for an intra-communicator.
  CommPtr make(GroupRef local, GroupRef remote = nullptr);
  std::unique_ptr<Communicator> make_communicator(std::vector<int> world_ranks);

 private:
  World& world_;
  ContextId own_context_id_;
  std::map<int, CreationArguments> arguments_;  // By world rank, as is the next.
  std::map<int, int> context_ids_;
  std::exception_ptr own_failure_;
  Code verdict_ = Code::ok;
  int culprit_ = 0;
};

}  // namespace icc::core
