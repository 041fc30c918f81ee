// Fuzzes the tuning file.
#include "tests/fuzz/properties.h"

namespace icc::core {

void parse_and_check(std::string_view text) { check_settings(parse_tuning(text, "fuzzed")); }

}  // namespace icc::core
