// Times and counts as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace icc::plan {

std::string format_seconds(double seconds);  // "12.3 us": one unit, so that lines compare.
std::string counted(std::int64_t count, const std::string& noun);  // "1 rank", "2 ranks".

}  // namespace icc::plan
