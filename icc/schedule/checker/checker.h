// Proves a collective's plans right by running all ranks' in one process, on symbols.
//
// Sends are unbuffered. It shows that nothing deadlocks, that no two steps race, that each output
// element gets exactly the contributions it should, in rank order if the operator needs that, and
// that ranks which share a result bracket it alike.
#pragma once

#include <span>
#include <stdexcept>
#include <string>

#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

class Flaw : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

struct Proof {
  // How a reduction brackets the ranks, such as "((0 1) 2)", if it is alike for every element.
  std::string brackets;
  int most_sends = 0;  // By one rank.
};

// These take each rank's call and plan, and throw the first Flaw that they find.

// For every length, count and displacement at once, so it looks at none of the shapes' sizes. It
// runs the plans on leaves, and shows that each leaf only ever lies where one of its size belongs.
// So both ends of a message agree on its bytes, and on leaving it out if there are none.
Proof check_every_length(std::span<const Shape> shapes, std::span<const CallPlan> plans);

// For these very sizes, element by element, as a Binding cuts them into chunks and pieces.
Proof check(std::span<const Shape> shapes, std::span<const CallPlan> plans);

}  // namespace icc::core
