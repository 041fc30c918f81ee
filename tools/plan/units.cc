#include "tools/plan/units.h"

#include <iomanip>
#include <sstream>

namespace icc::plan {

std::string format_seconds(double seconds) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << seconds * 1e6 << " us";
  return text.str();
}

std::string counted(std::int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace icc::plan
