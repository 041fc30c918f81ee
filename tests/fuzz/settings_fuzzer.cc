// Fuzzes the text that rank 0 collects: values that each end in a zero byte, then a tuning file.
#include "tests/fuzz/properties.h"

namespace icc::core {

void parse_and_check(std::string_view text) {
  check_settings(parse_switches(text));
  check_settings(parse_settings(text));
}

}  // namespace icc::core
