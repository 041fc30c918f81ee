// The shared memory of this node's ranks: a ring from each to each, and a pool of pipes for each.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "icc/base/optional_mutex.h"
#include "icc/transport/host.h"
#include "icc/transport/shm/fifo.h"
#include "icc/transport/shm/mailbox.h"
#include "icc/transport/shm/shared_file.h"

namespace icc::core {

class Node {
 public:
  static constexpr int kPipes = 10;
  static constexpr int kMostRanks = 1024;

  // Collective over the ranks of one node. Null on all of them unless it works on all.
  static std::unique_ptr<Node> connect(const OwnedComm& ranks, std::int64_t single_copy_bytes);

  Node(int rank, int size, std::int64_t single_copy_bytes);
  ~Node() { leave(); }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  std::int64_t bytes_per_rank() const;
  std::int64_t longest_letter() const { return longest_letter_; }
  bool has_single_copies() const { return has_single_copies_; }
  bool prefers_single_copy(std::int64_t bytes) const {
    return has_single_copies_ && bytes >= single_copy_bytes_;
  }

  // Hold this while using a mailbox or taking a pipe.
  OptionalMutex& mutex() { return mutex_; }
  Outbox& outbox(int neighbour) { return outboxes_[neighbour]; }
  Inbox& inbox(int neighbour) { return inboxes_[neighbour]; }
  int take_pipe();  // One of this rank's, made ready; or Announcement::kByHost if none is free.

  int rank() const { return rank_; }
  Pipe& pipe(int owner, int index) const { return commons(owner).pipes[index]; }
  int pid(int neighbour) const { return segments_[neighbour].handle().pid; }

  void set_all_aside();

  void leave();  // Says that this process's end will be no accident.
  bool has_died(int neighbour) const;

  // A rank says on which CPU it waits, and can so tell whether a neighbour last waited there too.
  void announce_cpu(int cpu);
  bool shares_cpu() const;

 private:
  // The start of a segment. The rings that its owner reads follow.
  struct Commons {
    std::atomic<bool> has_left;
    std::atomic<int> cpu;  // Counted from 1.
    std::array<Pipe, kPipes> pipes;
  };

  struct Card;

  Commons& commons(int owner) const {
    return *reinterpret_cast<Commons*>(segments_[owner].memory());
  }
  std::byte* ring(int from, int to) const;
  bool open_neighbours(const std::vector<Card>& cards);
  bool can_copy_with_neighbours(const std::vector<Card>& cards) const;

  int rank_;
  std::int64_t ring_bytes_;
  std::int64_t longest_letter_;
  std::int64_t single_copy_bytes_;
  bool has_single_copies_ = false;
  std::uint64_t secret_;
  OptionalMutex mutex_;
  std::vector<Segment> segments_;
  std::vector<Outbox> outboxes_;
  std::vector<Inbox> inboxes_;
};

}  // namespace icc::core
