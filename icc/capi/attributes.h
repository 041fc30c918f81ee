// The attributes cached on one communicator.
#pragma once

#include <memory>
#include <vector>

#include "iCC_group.h"

namespace icc::core {

struct Keyval;

// A callback that fails makes its caller throw, with the callback's code. `comm` is always the
// communicator that holds these attributes.
class Attributes {
 public:
  bool empty() const { return keys_.empty(); }
  bool contains(const Keyval& key) const;

  void put(comm_struct& comm, const std::shared_ptr<const Keyval>& key, void* value);
  void erase(comm_struct& comm, const Keyval& key);

  // Offers each attribute to its copy callback, for a duplicate.
  void copy(comm_struct& comm, Attributes& copies, comm_struct& duplicate) const;

  // Both delete the latest first. The first stops at a callback that fails; the second goes on.
  void clear(comm_struct& comm);
  void discard(comm_struct& comm) noexcept;

 private:
  void forget(const Keyval& key);

  std::vector<std::shared_ptr<const Keyval>> keys_;  // In the order in which they were put.
  std::vector<void*> values_;                        // By key number: the public `attrib`.
};

}  // namespace icc::core
