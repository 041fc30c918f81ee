// The readers of one FIFO, as its writer sees them, when the same message goes to several local
// peers. Each gets a rendezvous request of its own, which names its cursor.
#pragma once

#include <cstdint>
#include <vector>

#include "icc/transport/route.h"
#include "icc/transport/shm/fifo.h"

namespace icc::core {

// It keeps its memory from one message to the next.
class FanOut {
 public:
  // With a FIFO that was just taken, for one reader.
  void start(Fifo& fifo, const Envelope& reader);
  bool add(const Envelope& reader);  // Before any is told. Returns whether there was a cursor left.

  // Posts the request to as many more readers as have room for it. Returns whether any had.
  bool tell_readers(Node& node, RendezvousRequest request);
  bool has_told_all() const { return told_ == std::ssize(readers_); }

  // Adds the world ranks of those that keep the writer waiting.
  void list_slowest(std::vector<int>& ranks) const;

  void abandon();  // Leaves the FIFO for those that were never told.

 private:
  Fifo* fifo_ = nullptr;
  std::vector<Envelope> readers_;
  int told_ = 0;
};

}  // namespace icc::core
