// Replaces operator new, to count allocations.
#pragma once

#include <cstdint>

namespace icc::test {

std::int64_t allocations();

}  // namespace icc::test
