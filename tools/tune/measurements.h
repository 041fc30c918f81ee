// Turns measured times into the values and the text of a tuning file.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace icc::tune {

struct Link {
  double one_way_seconds;  // Of a tiny message.
  double bytes_a_second;
};

// The seconds that two ways of doing the same thing took.
struct Comparison {
  std::int64_t bytes;
  double baseline;
  double alternative;
};

// The size from which the alternative should take over, if any. The comparisons are in order of
// size.
std::optional<std::int64_t> cross_over(std::span<const Comparison> comparisons);

// What could not be measured is empty.
struct Measurements {
  std::vector<std::string> remarks;
  std::optional<Link> within_node;
  std::optional<Link> between_nodes;
  double reduce_rate = 0;
  std::vector<Comparison> slots_against_single_copies;
  std::vector<Comparison> short_against_long;
};

std::string single_copy_value(std::span<const Comparison> comparisons);
std::string tuning_text(const Measurements& measurements);

}  // namespace icc::tune
