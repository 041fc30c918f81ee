// A step on many ranks may touch hundreds of blocks at regular intervals. As one strided piece,
// they take constant memory in a plan, and constant time to bind.
#pragma once

#include "icc/schedule/schedule.h"

namespace icc::core {

// Joins the pieces of a lane that follow each other at strides of whole blocks.
void join_strided_pieces(Lane& lane, int leaves_in_block);

// The same schedule with only contiguous pieces.
Schedule without_strides(Schedule schedule);

}  // namespace icc::core
