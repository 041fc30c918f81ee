#include "icc/runtime/settings/text.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>
#include <utility>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

// Takes a whole number off the front of `text`.
bool take_integer(std::string_view& text, std::int64_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text = trimmed(text.substr(end - text.data()));
  return error == std::errc{};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return text.substr(0, 0);
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t end = text.find_first_of(separators);
    parts.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string joined(const std::vector<std::string_view>& words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text.size() > kLongest ? shown + "..." : shown;
}

int edit_distance(std::string_view from, std::string_view to) {
  std::vector<int> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<int> above;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const std::vector<int> two_above = std::exchange(above, row);
    ++row[0];
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({above[j] + (from[i] == to[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j])
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

void reject(const std::string& expectation) { throw Failure(Code::setting, expectation); }

void reject_word(std::string_view word, std::string_view kind,
                 const std::vector<std::string_view>& valid) {
  const std::string_view nearest = *std::ranges::min_element(
      valid, {}, [&](std::string_view each) { return edit_distance(word, each); });
  reject("unknown " + std::string(kind) + " '" + excerpt(word) + "' (nearest: '" +
         std::string(nearest) + "'); use one of " + joined(valid));
}

bool parse_switch(std::string_view text) {
  const std::vector<std::string_view> words = {"on", "off", "1", "0", "true", "false", "yes", "no"};
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) reject_word(text, "value", words);
  return (found - words.begin()) % 2 == 0;
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t value = 0;
  if (!take_integer(text, value) || !text.empty() || value < least || value > most) {
    reject("use a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

std::int64_t parse_bytes(std::string_view text) {
  std::int64_t value = 0;
  const bool is_number = take_integer(text, value) && value >= 0;
  const std::size_t power =
      text.empty() ? std::string_view::npos : std::string_view("kmgt").find(text[0]);
  int shift = 0;
  if (power != std::string_view::npos) {
    shift = 10 * static_cast<int>(power + 1);
    text.remove_prefix(text.substr(1).starts_with("i") ? 2 : 1);
  }
  if (!is_number || !(text.empty() || text == "b") ||
      value > (std::numeric_limits<std::int64_t>::max() >> shift)) {
    reject("use a whole number of bytes below 2^63, such as 2048, 4k or 1MiB");
  }
  return value << shift;
}

}  // namespace icc::core
