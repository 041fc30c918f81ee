#include "icc/runtime/settings/rules.h"

#include <algorithm>

#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

std::string parse_name(std::string_view text) {
  std::vector<std::string_view> names = {"auto", "short", "long"};
  for (const Algorithm& algorithm : catalogue()) {
    if (std::ranges::count(names, algorithm.name) == 0) names.push_back(algorithm.name);
  }
  if (std::ranges::count(names, text) == 0) reject_word(text, "algorithm", names);
  return std::string(text);
}

bool looks_like_sizes(std::string_view text) { return text.find_first_of("-0123456789") == 0; }

void parse_sizes(std::string_view text, Rule& rule) {
  const std::vector<std::string_view> ends = split(text, "-");
  if (ends.size() != 2) reject("write a size range as from-to, such as 0-4k or 4k-");
  if (!ends[0].empty()) rule.from = parse_bytes(ends[0]);
  if (!ends[1].empty()) rule.to = parse_bytes(ends[1]);
  if (rule.from > rule.to) reject("write the smaller end of '" + std::string(text) + "' first");
}

Rule parse_rule(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, ":");
  auto field = fields.begin();
  const auto name = fields.end() - 1;
  Rule rule;
  if (field != name && !looks_like_sizes(*field)) rule.collective = parse_collective(*field++);
  if (field != name) parse_sizes(*field++, rule);
  if (field != name) {
    reject("write clauses of [collective:][from-to:]name, such as bcast:0-4k:tree;long");
  }
  rule.algorithm = parse_name(*name);
  return rule;
}

}  // namespace

Collective parse_collective(std::string_view text) {
  const std::vector<std::string_view> names(kCollectiveNames.begin(), kCollectiveNames.end());
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) reject_word(text, "collective", names);
  return static_cast<Collective>(found - names.begin());
}

std::vector<Rule> parse_rules(std::string_view text) {
  std::vector<Rule> rules;
  for (const std::string_view clause : split(text, ";,")) {
    if (!clause.empty()) rules.push_back(parse_rule(clause));
  }
  return rules;
}

}  // namespace icc::core
