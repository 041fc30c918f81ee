// Copies of packets that came before they were wanted, found by tag in constant time.
#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <span>
#include <vector>

namespace icc::core {

struct Packet {
  int tag;
  bool is_rendezvous;
  std::span<const std::byte> body;
};

// It keeps its memory, so that a warm call allocates nothing.
class UnexpectedQueue {
 public:
  bool empty() const { return count_ == 0; }

  void put(const Packet& packet);

  // The oldest with this tag. Its body lasts until the next put(). There must be some packet.
  std::optional<Packet> take(int tag);

 private:
  struct Kept {
    int tag;
    bool is_rendezvous;
    std::vector<std::byte> body;
  };
  using Bin = std::list<Kept>;  // Oldest first.

  Bin& bin_for(int tag);
  void grow();

  std::vector<Bin> bins_;
  Bin spare_;
  std::size_t count_ = 0;
};

}  // namespace icc::core
