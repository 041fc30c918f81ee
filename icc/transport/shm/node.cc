#include "icc/transport/shm/node.h"

#include <algorithm>
#include <mutex>
#include <random>

namespace icc::core {
namespace {

std::uint64_t random_secret() {
  std::random_device random;
  return std::uint64_t{1} << 63 | std::uint64_t{random()} << 32 | random();
}

// A page fault costs as much as ten short calls, and a ring's first lap would meet one on each
// page.
void prefault(const volatile std::byte* memory, std::int64_t bytes) {
  constexpr std::int64_t kSmallestPage = 4096;
  for (std::int64_t at = 0; at < bytes; at += kSmallestPage) {
    [[maybe_unused]] const std::byte touched = memory[at];
  }
}

}  // namespace

// What a rank tells its local peers.
struct Node::Endpoint {
  SharedFile::Handle handle;
  std::uint64_t secret;
  std::uintptr_t address_of_secret;
};

Node::Node(int rank, int size, std::int64_t single_copy_bytes)
    : rank_(rank),
      ring_bytes_(ring_bytes_among(size)),
      eager_limit_(eager_limit_in(ring_bytes_)),
      single_copy_bytes_(single_copy_bytes),
      secret_(random_secret()),
      mutex_(mpi::is_threaded()),
      files_(size) {}

std::unique_ptr<Node> Node::connect(const mpi::OwnedComm& ranks, std::int64_t single_copy_bytes) {
  if (kSimulated || ranks.size() == 1 || ranks.size() > kMostRanks) return nullptr;
  auto node = std::make_unique<Node>(ranks.rank(), ranks.size(), single_copy_bytes);
  SharedFile& own = node->files_[ranks.rank()] = SharedFile::create(node->bytes_per_rank());
  const std::vector<Endpoint> endpoints = host_allgather(
      Endpoint{own.handle(), node->secret_, reinterpret_cast<std::uintptr_t>(&node->secret_)},
      ranks.get());

  enum class Reach : std::uint8_t { nothing, memory, single_copies };
  Reach reach = Reach::nothing;
  if (own.is_valid() && node->open_local_peers(endpoints)) {
    // With single copies off, not even the trial is made: a system-call filter may punish it.
    const bool wanted = single_copy_bytes < std::numeric_limits<std::int64_t>::max();
    reach =
        wanted && node->can_copy_with_local_peers(endpoints) ? Reach::single_copies : Reach::memory;
  }
  reach = std::ranges::min(host_allgather(reach, ranks.get()));
  own.seal();
  if (reach == Reach::nothing) return nullptr;
  node->has_single_copies_ = reach == Reach::single_copies;
  return node;
}

std::int64_t Node::bytes_per_rank() const {
  return static_cast<std::int64_t>(sizeof(Commons)) +
         std::ssize(files_) * RingBuffer::footprint(ring_bytes_);
}

std::byte* Node::ring(int from, int to) const {
  return files_[to].memory() + sizeof(Commons) + from * RingBuffer::footprint(ring_bytes_);
}

bool Node::open_local_peers(const std::vector<Endpoint>& endpoints) {
  for (int other = 0; other < std::ssize(endpoints); ++other) {
    if (other != rank_) files_[other] = SharedFile::open(endpoints[other].handle, bytes_per_rank());
    if (!files_[other].is_valid()) return false;
    writers_.emplace_back(ring(rank_, other), ring_bytes_, endpoints[other].secret);
    readers_.emplace_back(ring(other, rank_), ring_bytes_, secret_);
    if (other == rank_) continue;
    for (const std::byte* memory : {ring(rank_, other), ring(other, rank_)})
      prefault(memory, RingBuffer::footprint(ring_bytes_));
  }
  return true;
}

// One local peer stands for all: a copy that fails later goes through the slots after all.
bool Node::can_copy_with_local_peers(const std::vector<Endpoint>& endpoints) const {
  const Endpoint& next = endpoints[(rank_ + 1) % endpoints.size()];
  std::uint64_t found = 0;
  return read_process(next.handle.pid, next.address_of_secret, reinterpret_cast<std::byte*>(&found),
                      sizeof found) &&
         found == next.secret;
}

// Always the first that is free, so that few pages are ever touched.
int Node::take_fifo() {
  for (int index = 0; index < kFifos; ++index) {
    Fifo& free = fifo(rank_, index);
    if (free.users.load(std::memory_order_acquire) != 0) continue;
    for (auto* counter : {&free.written, &free.cursors[0].consumed, &free.claimed, &free.settled}) {
      counter->store(0, std::memory_order_relaxed);
    }
    free.answer.store(Fifo::Answer::none, std::memory_order_relaxed);
    free.copy_failed.store(false, std::memory_order_relaxed);
    free.abandoned.store(false, std::memory_order_relaxed);
    free.readers = 1;
    free.users.store(2, std::memory_order_relaxed);
    return index;
  }
  return RendezvousRequest::kByHost;
}

void Node::queue_all_unexpected() {
  const std::scoped_lock lock(mutex_);
  for (RingReader& each : readers_) each.queue_all_unexpected();
}

void Node::leave() {
  if (files_[rank_].is_valid()) commons(rank_).has_left = true;
}

bool Node::has_died(int local_rank) const {
  return !process_is_alive(pid(local_rank)) && !commons(local_rank).has_left;
}

void Node::announce_cpu(int cpu) {
  std::atomic<int>& own = commons(rank_).cpu;
  if (own.load(std::memory_order_relaxed) != cpu + 1) own.store(cpu + 1, std::memory_order_relaxed);
}

bool Node::shares_cpu() const {
  const int own = commons(rank_).cpu.load(std::memory_order_relaxed);
  for (int other = 0; other < std::ssize(files_); ++other) {
    if (other != rank_ && commons(other).cpu.load(std::memory_order_relaxed) == own) return true;
  }
  return false;
}

}  // namespace icc::core
