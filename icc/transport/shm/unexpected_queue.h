// Copies of letters that came before they were wanted, found by tag in constant time.
#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <span>
#include <vector>

namespace icc::core {

struct Letter {
  int tag;
  bool announces;
  std::span<const std::byte> body;
};

// It keeps its memory, so that a warm call allocates nothing.
class Pigeonholes {
 public:
  bool empty() const { return count_ == 0; }

  void put(const Letter& letter);

  // The oldest with this tag. Its body lasts until the next put(). There must be some letter.
  std::optional<Letter> take(int tag);

 private:
  struct Kept {
    int tag;
    bool announces;
    std::vector<std::byte> body;
  };
  using Hole = std::list<Kept>;  // Oldest first.

  Hole& hole_for(int tag);
  void grow();

  std::vector<Hole> holes_;
  Hole spare_;
  std::size_t count_ = 0;
};

}  // namespace icc::core
