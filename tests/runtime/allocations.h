// Replaces operator new, to count allocations and to make one fail.
#pragma once

#include <cstdint>

namespace icc::test {

std::int64_t allocations();

// The allocation after this many more throws. A negative number spares all.
void fail_allocation(std::int64_t after);

}  // namespace icc::test
