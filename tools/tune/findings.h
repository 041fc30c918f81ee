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
struct Race {
  std::int64_t bytes;
  double incumbent;
  double challenger;
};

// The size from which the challenger should take over, if any. The races are in order of size.
std::optional<std::int64_t> cross_over(std::span<const Race> races);

// What could not be measured is empty.
struct Findings {
  std::vector<std::string> remarks;
  std::optional<Link> within_node;
  std::optional<Link> between_nodes;
  double reduce_rate = 0;
  std::vector<Race> slots_against_single_copies;
  std::vector<Race> short_against_long;
};

std::string single_copy_value(std::span<const Race> races);
std::string tuning_text(const Findings& findings);

}  // namespace icc::tune
