// The grammar of ICC_ALGORITHM: clauses of [collective:][from-to:]name[/knob=value...],
// separated by semicolons.
#pragma once

#include <string_view>
#include <vector>

#include "icc/collectives/selection/choice.h"

namespace icc::core {

Collective parse_collective(std::string_view text);
std::vector<Rule> parse_rules(std::string_view text);

}  // namespace icc::core
