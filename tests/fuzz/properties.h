// What must hold of anything that a parser accepts. A breach aborts, which libFuzzer records.
#pragma once

#include <string_view>
#include <vector>

#include "icc/runtime/settings/settings.h"

namespace icc::core {

// Each fuzzer defines this. It may throw a Failure with Code::setting, and nothing else.
void parse_and_check(std::string_view text);

void check_rules(const std::vector<Rule>& rules);
void check_settings(const Settings& settings);

}  // namespace icc::core
