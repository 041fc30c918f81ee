// Reads the small values that settings are made of. Each parser throws Failure with what it
// expects.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace icc::core {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separators);  // Trims.
std::string joined(const std::vector<std::string_view>& words);

// For a message: cut short if it is long, and with no control characters.
std::string excerpt(std::string_view text);

// How many letters must be added, dropped, changed or swapped with the next.
int edit_distance(std::string_view from, std::string_view to);

[[noreturn]] void reject(const std::string& expectation);

// Rejects `word`, naming the valid ones and the nearest of them.
[[noreturn]] void reject_word(std::string_view word, std::string_view kind,
                              const std::vector<std::string_view>& valid);

// These take trimmed text in lower case.
bool parse_switch(std::string_view text);
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
std::int64_t parse_bytes(std::string_view text);  // "2048", "4k", "1mib"; all powers of 1024.

}  // namespace icc::core
