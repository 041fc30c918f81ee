#include "icc/transport/shm/fan_out.h"

#include <cstring>
#include <mutex>

#include "icc/transport/shm/node.h"

namespace icc::core {

void FanOut::start(Fifo& fifo, const Envelope& reader) {
  fifo_ = &fifo;
  readers_.assign(1, reader);
  told_ = 0;
}

bool FanOut::add(const Envelope& reader) {
  if (fifo_->readers == kMostReaders) return false;
  readers_.push_back(reader);
  fifo_->cursors[fifo_->readers++].consumed.store(0, std::memory_order_relaxed);
  fifo_->users.fetch_add(1, std::memory_order_relaxed);
  return true;
}

bool FanOut::tell_readers(Node& node, RendezvousRequest request) {
  const std::scoped_lock lock(node.mutex());
  const int before = told_;
  for (; !has_told_all(); ++told_) {
    RingWriter& writer = node.writer(readers_[told_].local_rank);
    if (!writer.has_room_for(sizeof request)) break;
    request.cursor = told_;
    writer.post(readers_[told_].tag, true, sizeof request,
                [&](std::byte* body) { std::memcpy(body, &request, sizeof request); });
  }
  return told_ > before;
}

void FanOut::list_slowest(std::vector<int>& ranks) const {
  if (!has_told_all()) return ranks.push_back(readers_[told_].peer);
  const std::int64_t least = fifo_->consumed_by_all();
  for (int cursor = 0; cursor < told_; ++cursor) {
    if (fifo_->cursors[cursor].consumed == least) ranks.push_back(readers_[cursor].peer);
  }
}

void FanOut::abandon() {
  for (; !has_told_all(); ++told_) fifo_->leave();
}

}  // namespace icc::core
