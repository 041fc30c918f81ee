// The derivatives of a message, which a sweep sends the same way or back. The sender's serial
// number names the message, so they find each other whatever the wildcards, the tags and the order
// of waits were.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>

#include "icc/adjoint/comm_state.h"
#include "icc/adjoint/words.h"

namespace icc::ampi {

struct MessageId {
  int peer;
  std::uint64_t serial;
  std::int64_t actives;
  // Null for the session's channel. Before there is one, the message's own communicator serves.
  std::shared_ptr<CommState> route{};
};

enum class Direction : std::uint8_t { forward, backward };

// The first word is left for the serial number. It never blocks.
void send_words(const MessageId& id, Direction direction, Words words);

// fill(double*) writes the numbers.
template <typename Fill>
void send_copy(const MessageId& id, Direction direction, std::int64_t length, Fill fill) {
  Words words(1 + length);
  fill(words.data() + 1);
  send_words(id, direction, std::move(words));
}

// Sends the numbers from where they lie, so it ends only once the peer has begun to receive.
class SweepSend {
 public:
  SweepSend(const MessageId& id, Direction direction, double* numbers, int length);
  SweepSend(const SweepSend&) = delete;
  SweepSend& operator=(const SweepSend&) = delete;

  void wait();

 private:
  double serial_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

class SweepReceive {
 public:
  SweepReceive(const MessageId& id, Direction direction, std::int64_t capacity);

  const double* wait(std::int64_t length);  // Throws if the peer sent another length.

 private:
  int peer_;
  double serial_;
  Words words_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace icc::ampi
