// Reads the cost model's times and rates, in any locale. Each function throws Failure.
#pragma once

#include <string_view>

namespace icc::core {

// These take trimmed text in lower case, and give seconds or bytes a second.
double parse_delay(std::string_view text);         // "5e-7", "500 ns", "0".
double parse_latency(std::string_view text);       // The same, but never 0.
double parse_time_limit(std::string_view text);    // "600", "0.5 s"; "off" is 0.
double parse_rate(std::string_view text);          // "12.5e9", "12.5 gb/s", "100 gbit/s".
double parse_message_rate(std::string_view text);  // "50e6", "50 m/s"; "unlimited" is infinite.

// Takes text as typed. Whoever writes "Gb/s" means bits, but in lower case it would read as bytes.
void refuse_ambiguous_unit(std::string_view typed);

}  // namespace icc::core
