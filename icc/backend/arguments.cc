#include "icc/backend/arguments.h"

#include <array>

namespace icc::core {

void refuse_buffer(const char* problem) { throw Failure(Code::null, problem); }

void refuse_null_array() {
  throw Failure(Code::argument,
                "an array of counts, displacements or types is null; pass one entry for each rank");
}

MixedBlocks& Arguments::mixed_blocks(Side side) {
  thread_local std::array<MixedBlocks, 2> sides;
  return sides[static_cast<int>(side)];
}

}  // namespace icc::core
