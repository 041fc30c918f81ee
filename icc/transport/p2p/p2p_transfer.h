// One send or receive over the host's point-to-point calls, as a stream of segments.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "icc/transport/outstanding.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"

namespace icc::core {

class P2pTransfer {
 public:
  static constexpr int kWindow = 4;  // The most segments under way at once.

  // Returns how much bounce memory it needs.
  std::int64_t prepare(const Payload& payload, const Envelope& envelope, bool may_time_out);
  void attach(std::byte* bounce) { bounce_ = bounce; }

  // Starts what it can. A send goes no further than `limit`.
  void post(std::int64_t limit);

  // Takes in what has arrived, up to `limit`, and posts more. Returns whether anything moved.
  bool advance(std::int64_t limit);

  std::int64_t done() const { return std::min(retired_ * segment_, bytes_); }
  bool finished() const { return retired_ == segments_; }

  // For a waiter that completes requests itself.
  std::span<MPI_Request, kWindow> requests() { return requests_; }
  void completed(int slot, const MPI_Status& status);

  // After a failure. Returns whether the host may go on using the bounce memory for ever.
  bool abandon(Outstanding& outstanding);

 private:
  Range part(std::int64_t index) const {
    return {index * segment_, std::min(segment_, bytes_ - index * segment_)};
  }
  int slot_of(std::int64_t index) const { return static_cast<int>(index & (window_ - 1)); }
  std::byte* bounce(int slot) const { return bounce_ + slot * segment_; }
  void post_send(Range part, int slot);
  void post_receive(Range part, int slot);
  bool is_complete(int slot);

  Payload payload_;
  Envelope envelope_{};
  bool sending_ = false;
  bool always_bounces_ = false;
  bool may_detach_ = false;  // The host never sees the caller's buffers.
  int window_ = 1;           // A power of two.
  std::int64_t bytes_ = 0;
  std::int64_t segment_ = 0;
  std::int64_t segments_ = 0;
  std::int64_t posted_ = 0;
  std::int64_t retired_ = 0;
  std::byte* bounce_ = nullptr;
  std::array<MPI_Request, kWindow> requests_{};
  std::array<int, kWindow> lengths_{};
  std::array<bool, kWindow> bounced_{};
};

}  // namespace icc::core
