#include "tools/harness/sizes.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>
#include <stdexcept>

namespace icc::bench {
namespace {

struct Unit {
  std::string_view name;
  std::string_view short_name;
  std::int64_t bytes;
};

constexpr std::array<Unit, 4> kUnits{
    {{"GiB", "G", kGiB}, {"MiB", "M", kMiB}, {"KiB", "k", kKiB}, {"B", "", 1}}};

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  });
}

}  // namespace

std::int64_t parse_size(std::string_view text) {
  std::int64_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view suffix = text.substr(rest - text.data());
  const auto* unit = std::ranges::find_if(kUnits, [&](const Unit& candidate) {
    return equal_ignoring_case(suffix, candidate.name) ||
           equal_ignoring_case(suffix, candidate.short_name);
  });
  if (error != std::errc{} || number < 0 || unit == kUnits.end() ||
      number > std::numeric_limits<std::int64_t>::max() / unit->bytes) {
    throw std::invalid_argument("'" + std::string(text) +
                                "' is not a size; write a whole number of bytes with an optional "
                                "k, KiB, M, MiB, G or GiB, such as 64, 4k or 1MiB");
  }
  return number * unit->bytes;
}

std::string format_size(std::int64_t bytes) {
  const auto* unit = std::ranges::find_if(kUnits, [&](const Unit& candidate) {
    return candidate.bytes == 1 || (bytes > 0 && bytes % candidate.bytes == 0);
  });
  return std::to_string(bytes / unit->bytes) + " " + std::string(unit->name);
}

}  // namespace icc::bench
