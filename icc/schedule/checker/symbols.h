// The checker's data: each element records where it came from and how it was combined.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "icc/schedule/schedule.h"

namespace icc::core {

struct Symbol {
  static constexpr int kUndefined = -1;

  int term = kUndefined;  // Terms below the number of ranks are those ranks' contributions.
  int origin = 0;         // The element's index in the contributors' buffers.

  bool operator==(const Symbol&) const = default;
};

// One rank's buffers.
using SymbolBuffers = std::array<std::vector<Symbol>, 3>;

// Equal expressions get equal numbers.
class Terms {
 public:
  struct Term {
    int left;
    int right;
    int lowest;
    int highest;
    int count;
    bool in_rank_order;
  };

  explicit Terms(int ranks);

  const Term& operator[](int term) const { return terms_[term]; }
  int combine(int left, int right);  // Throws a Flaw if they share a contribution.
  std::string text(int term) const;

 private:
  std::size_t words_;
  std::vector<Term> terms_;
  std::vector<std::uint64_t> contributors_;  // `words_` for each term.
  std::unordered_map<std::uint64_t, int> known_;
};

}  // namespace icc::core
