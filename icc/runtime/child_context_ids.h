// Context ids for the communicators that are made from one parent. A program that has made many
// will make more, so ids are exchanged ahead, in batches that grow, and most children cost no
// message.
#pragma once

#include <cstddef>
#include <vector>

#include "icc/runtime/context_exchange.h"
#include "icc/runtime/tags.h"

namespace icc::core {

class Communicator;

class ChildContextIds {
 public:
  ContextIds take(Communicator& parent);  // Collective. The result has no extras.

 private:
  ContextIds exchange(Communicator& parent);

  std::size_t taken_ = 0;
  std::vector<ContextId> own_;  // The spare ones, of which the last is next.
  std::vector<int> all_;        // A row of each member's for each of those.
};

}  // namespace icc::core
