// The shared memory of this node's ranks: a ring buffer from each to each, and a pool of FIFOs for
// each.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "icc/base/optional_mutex.h"
#include "icc/transport/p2p/host_calls.h"
#include "icc/transport/shm/fifo.h"
#include "icc/transport/shm/ring.h"
#include "icc/transport/shm/shared_file.h"

namespace icc::core {

class Node {
 public:
  static constexpr int kFifos = 10;
  static constexpr int kMostRanks = 1024;

  // Collective over the ranks of one node. Null on all of them unless it works on all.
  static std::unique_ptr<Node> connect(const mpi::OwnedComm& ranks, std::int64_t single_copy_bytes);

  Node(int rank, int size, std::int64_t single_copy_bytes);
  ~Node() { leave(); }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  std::int64_t bytes_per_rank() const;
  std::int64_t eager_limit() const { return eager_limit_; }
  bool has_single_copies() const { return has_single_copies_; }
  bool prefers_single_copy(std::int64_t bytes) const {
    return has_single_copies_ && bytes >= single_copy_bytes_;
  }

  // Hold this while using a ring or taking a FIFO.
  OptionalMutex& mutex() { return mutex_; }
  RingWriter& writer(int local_rank) { return writers_[local_rank]; }
  RingReader& reader(int local_rank) { return readers_[local_rank]; }
  // One of this rank's, made ready; or RendezvousRequest::kByHost if none is free.
  int take_fifo();
  int rank() const { return rank_; }
  Fifo& fifo(int owner, int index) const { return commons(owner).fifos[index]; }
  int pid(int local_rank) const { return files_[local_rank].handle().pid; }

  void queue_all_unexpected();

  void leave();  // Says that this process's end will be no accident.
  bool has_died(int local_rank) const;

  // A rank says on which CPU it waits, and can so tell whether a local peer last waited there too.
  void announce_cpu(int cpu);
  bool shares_cpu() const;

 private:
  // The start of a shared file. The rings that its owner reads follow.
  struct Commons {
    std::atomic<bool> has_left;
    std::atomic<int> cpu;  // Counted from 1.
    std::array<Fifo, kFifos> fifos;
  };

  struct Endpoint;

  Commons& commons(int owner) const { return *reinterpret_cast<Commons*>(files_[owner].memory()); }
  std::byte* ring(int from, int to) const;
  bool open_local_peers(const std::vector<Endpoint>& endpoints);
  bool can_copy_with_local_peers(const std::vector<Endpoint>& endpoints) const;

  int rank_;
  std::int64_t ring_bytes_;
  std::int64_t eager_limit_;
  std::int64_t single_copy_bytes_;
  bool has_single_copies_ = false;
  std::uint64_t secret_;
  OptionalMutex mutex_;
  std::vector<SharedFile> files_;
  std::vector<RingWriter> writers_;
  std::vector<RingReader> readers_;
};

}  // namespace icc::core
