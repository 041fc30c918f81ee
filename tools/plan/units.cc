#include "tools/plan/units.h"

#include <iomanip>
#include <sstream>

namespace icc::plan {
namespace {

struct Scaled {
  std::string number;
  std::string prefix;
};

Scaled scaled(std::int64_t bytes) {
  auto value = static_cast<double>(bytes);
  std::string prefix;
  for (const char larger : std::string_view("KMGTPE")) {
    if (value < 1024) break;
    value /= 1024;
    prefix.assign(1, larger);
  }
  std::ostringstream number;
  number << std::setprecision(value < 999.5 ? 3 : 4) << value;
  return {number.str(), prefix};
}

}  // namespace

std::string format_bytes(std::int64_t bytes) {
  const auto [number, prefix] = scaled(bytes);
  return number + " " + prefix + (prefix.empty() ? "B" : "iB");
}

std::string abbreviate_bytes(std::int64_t bytes) {
  const auto [number, prefix] = scaled(bytes);
  return number + prefix;
}

std::string format_seconds(double seconds) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << seconds * 1e6 << " us";
  return text.str();
}

std::string counted(std::int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace icc::plan
