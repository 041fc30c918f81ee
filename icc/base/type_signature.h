// What ICC_VERIFY compares of a datatype.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace icc::core {

// A name that can be sent as bytes. A longer one is cut short.
using ShortName = std::array<char, 64>;

constexpr ShortName short_name(std::string_view text) {
  ShortName name{};
  std::copy_n(text.begin(), std::min(text.size(), name.size() - 1), name.begin());
  return name;
}

// Equally long blocks hold the same sequence of basic types if their hashes are equal.
struct Signature {
  static constexpr std::uint64_t kMatchesAny = ~std::uint64_t{0};

  std::uint64_t hash = kMatchesAny;
  ShortName name{};
};

}  // namespace icc::core
