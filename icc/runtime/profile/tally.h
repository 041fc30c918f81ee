// What one rank's calls of one collective add up to.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace icc::core {

// A histogram's bin 0 has the empty calls, and bin b those of 2^(b-1) to 2^b - 1 bytes.
inline constexpr int kBins = 64;
constexpr int bin_of(std::int64_t bytes) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes)));
}
constexpr std::int64_t least_bytes_in(int bin) {
  return bin == 0 ? 0 : std::int64_t{1} << (bin - 1);
}
constexpr std::int64_t most_bytes_in(int bin) {
  return static_cast<std::int64_t>((std::uint64_t{1} << bin) - 1);
}

// The transfer times that the compared calls would have had, had either side run them all.
struct Estimate {
  std::int64_t calls = 0;
  std::int64_t calls_left_out = 0;  // Too few were like them.
  double icc_seconds = 0;
  double host_seconds = 0;
  double variance = 0;  // Of the difference.

  void add(const Estimate& independent);
};

using CallsByName = std::map<std::string, std::int64_t, std::less<>>;
std::string listed(const CallsByName& counts);  // "bucket 2, doubling 10".

struct Tally {
  std::int64_t calls = 0;
  std::int64_t calls_without_check = 0;  // Of arrival, so their waiting counts as transfer.
  std::int64_t bytes = 0;
  std::int64_t plans_built = 0;
  double seconds = 0;
  double waiting_seconds = 0;  // Part of `seconds`.
  std::array<std::int64_t, kBins> lengths{};
  CallsByName algorithms;
  CallsByName host_reasons;
  Estimate estimate;

  void add(const Tally& other);
};

// The value for `name`, which costs no allocation if it is there already.
template <typename Map>
auto& entry(Map& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? found->second : map[std::string(name)];
}

struct RankProfile {
  double run_seconds = 0;
  std::map<std::string, Tally, std::less<>> tallies;  // By collective.
};

// For the way to rank 0.
std::string serialise(const RankProfile& profile);
RankProfile deserialise(const std::string& text);

}  // namespace icc::core
