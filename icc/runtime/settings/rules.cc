#include "icc/runtime/settings/rules.h"

#include <algorithm>
#include <span>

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

// Refuses a knob that the rule's algorithm has in none of the collectives that the rule covers.
void require_knob(const Rule& rule, std::string_view knob, bool (Algorithm::*has_knob)() const) {
  std::vector<std::string_view> names;
  for (const Algorithm& algorithm : catalogue()) {
    const bool is_covered = !rule.collective || algorithm.serves(*rule.collective);
    if (!is_covered || !(algorithm.*has_knob)()) continue;
    if (algorithm.name == rule.algorithm) return;
    if (std::ranges::count(names, algorithm.name) == 0) names.push_back(algorithm.name);
  }
  const std::string where = rule.collective ? " in " + std::string(name_of(*rule.collective)) : "";
  reject("'" + rule.algorithm + "' has no " + std::string(knob) + where + "; leave it out" +
         (names.empty() ? "" : ", or use one of " + joined(names)));
}

void parse_knob(std::string_view text, Rule& rule) {
  const std::vector<std::string_view> sides = split(text, "=");
  if (sides.size() != 2) reject("write a knob as /knob=value, such as tree/radix=4");
  const std::string knob(sides[0]);
  const bool is_radix = knob == "radix";
  if (!is_radix && knob != "segment") reject_word(knob, "knob", {"radix", "segment"});
  require_knob(rule, knob, is_radix ? &Algorithm::has_radix : &Algorithm::has_segments);
  if ((is_radix ? rule.radix : rule.segment) != 0) reject("give the " + knob + " only once");
  if (is_radix) {
    rule.radix = static_cast<int>(parse_integer(sides[1], 2, 64));
    return;
  }
  rule.segment = parse_bytes(sides[1]);
  if (rule.segment < 64 || rule.segment > 64 << 20) reject("use a segment of 64 B to 64 MiB");
}

bool looks_like_sizes(std::string_view text) { return text.find_first_of("-0123456789") == 0; }

void parse_sizes(std::string_view text, Rule& rule) {
  const std::vector<std::string_view> ends = split(text, "-");
  if (ends.size() != 2) reject("write a size range as from-to, such as 0-4k or 4k-");
  if (!ends[0].empty()) rule.from = parse_bytes(ends[0]);
  if (!ends[1].empty()) rule.to = parse_bytes(ends[1]);
  if (rule.from > rule.to) reject("write the smaller end of '" + std::string(text) + "' first");
}

[[noreturn]] void reject_clause() {
  reject(
      "write clauses of [collective:][from-to:]name[/knob=value], such as "
      "bcast:0-4k:tree/radix=4;long");
}

Rule parse_rule(std::string_view text) {
  // Otherwise a misplaced knob would be reported as an unknown collective or algorithm.
  const std::size_t knobs = text.find('/');
  if (text.find('=') < knobs || text.find(':', knobs) != std::string_view::npos) reject_clause();
  const std::vector<std::string_view> fields = split(text, ":");
  auto field = fields.begin();
  const auto name = fields.end() - 1;
  Rule rule;
  if (field != name && !looks_like_sizes(*field)) rule.collective = parse_collective(*field++);
  if (field != name) parse_sizes(*field++, rule);
  if (field != name) reject_clause();
  const std::vector<std::string_view> parts = split(*name, "/");
  rule.algorithm = parse_name(parts.front());
  for (const std::string_view knob : std::span(parts).subspan(1)) parse_knob(knob, rule);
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
