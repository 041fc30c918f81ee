// Fuzzes the grammar of ICC_ALGORITHM.
#include "icc/runtime/settings/rules.h"
#include "tests/fuzz/properties.h"

namespace icc::core {

void parse_and_check(std::string_view text) { check_rules(parse_rules(text)); }

}  // namespace icc::core
