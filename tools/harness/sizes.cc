#include "tools/harness/sizes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"

namespace icc::bench {
namespace {

constexpr int kBitsPerPrefix = 10;
constexpr std::array kPrefixes{"", "K", "M", "G", "T", "P", "E"};

// The settings take more, such as "kB", which a reader of results would take for 1,000 bytes.
constexpr std::array kSuffixes{"", "b", "k", "kib", "m", "mib", "g", "gib"};

std::string unit(int power) { return power == 0 ? "B" : kPrefixes[power] + std::string("iB"); }

int largest_power(std::int64_t bytes) { return bytes > 0 ? std::ilogb(bytes) / kBitsPerPrefix : 0; }

std::string rounded_number(std::int64_t bytes) {
  const double value = std::ldexp(bytes, -kBitsPerPrefix * largest_power(bytes));
  std::ostringstream text;
  text << std::setprecision(value < 999.5 ? 3 : 4) << value;
  return text.str();
}

std::invalid_argument not_a_size(std::string_view text) {
  return std::invalid_argument("'" + std::string(text) +
                               "' is not a size; write a whole number of bytes with an optional "
                               "k, KiB, M, MiB, G or GiB, such as 64, 4k or 1MiB");
}

}  // namespace

std::int64_t parse_size(std::string_view text) {
  const std::string lower = core::lower_case(text);
  const std::string suffix =
      lower.substr(std::min(lower.find_first_not_of("0123456789"), lower.size()));
  if (std::ranges::count(kSuffixes, suffix) == 0) throw not_a_size(text);
  try {
    return core::parse_bytes(lower);
  } catch (const core::Failure&) {
    throw not_a_size(text);
  }
}

std::string format_size(std::int64_t bytes) {
  const int power =
      bytes > 0 ? std::countr_zero(static_cast<std::uint64_t>(bytes)) / kBitsPerPrefix : 0;
  return std::to_string(bytes >> (kBitsPerPrefix * power)) + " " + unit(power);
}

std::string format_rounded_size(std::int64_t bytes) {
  return rounded_number(bytes) + " " + unit(largest_power(bytes));
}

std::string abbreviate_size(std::int64_t bytes) {
  return rounded_number(bytes) + kPrefixes[largest_power(bytes)];
}

}  // namespace icc::bench
