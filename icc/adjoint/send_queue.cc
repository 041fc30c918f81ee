#include "icc/adjoint/send_queue.h"

#include <sched.h>

#include <utility>

#include "icc/adjoint/errors.h"
#include "icc/adjoint/message_buffer.h"

namespace icc::ampi {

void await(MPI_Request& request, MPI_Status* status) {
  constexpr int kSpins = 500;
  int is_over = 0;
  for (int polls = 0; check(MPI_Test(&request, &is_over, status)), is_over == 0;) {
    if (polls < kSpins) {
      ++polls;
    } else {
      sched_yield();
    }
  }
}

void SendQueue::send(Words words, int peer, int tag, MPI_Comm comm) {
  free_some();
  const MessageBuffer message(words);
  PendingSend& pending = pending_.emplace_back(PendingSend{std::move(words), MPI_REQUEST_NULL});
  check(MPI_Isend(message.buffer, message.count, message.type, peer, tag, comm, &pending.request));
}

// Looking at two for each that is added takes constant time, and keeps up.
void SendQueue::free_some() {
  for (int looks = 0; looks < 2 && !pending_.empty(); ++looks) {
    int is_over = 0;
    check(MPI_Test(&pending_.front().request, &is_over, MPI_STATUS_IGNORE));
    if (is_over == 0) pending_.push_back(std::move(pending_.front()));
    pending_.pop_front();
  }
}

void SendQueue::drain() {
  for (; !pending_.empty(); pending_.pop_front()) await(pending_.front().request);
}

}  // namespace icc::ampi
