#include "icc/adjoint/sweep_messages.h"

#include <string>
#include <utility>

#include "icc/adjoint/message_buffer.h"
#include "icc/adjoint/session.h"
#include "icc/mpi/large_counts.h"

namespace icc::ampi {
namespace {

// From the upper half, which a program is least likely to use on a communicator that is its own.
// They wrap, so the first word of a message repeats the serial number.
int tag_for(const MessageId& id, Direction direction) {
  const int highest = session().highest_tag;
  return highest - 2 * static_cast<int>(id.serial % (highest / 4)) - static_cast<int>(direction);
}

MPI_Comm comm_for(const MessageId& id) {
  MPI_Comm comm = id.route != nullptr ? id.route->host() : session().channel;
  if (comm != MPI_COMM_NULL) return comm;
  throw UsageError(MPI_ERR_COMM,
                   "the message's communicator has been freed; free it after the sweep, or call "
                   "AMPI_Init_NT after MPI_Init");
}

}  // namespace

void send_words(const MessageId& id, Direction direction, Words words) {
  words.data()[0] = static_cast<double>(id.serial);
  session().sweep_sends.send(std::move(words), id.peer, tag_for(id, direction), comm_for(id));
}

SweepSend::SweepSend(const MessageId& id, Direction direction, double* numbers, int length)
    : serial_(static_cast<double>(id.serial)) {
  const MessageBuffer message(&serial_, sizeof serial_, {numbers, length, MPI_DOUBLE});
  check(MPI_Isend(message.buffer, message.count, message.type, id.peer, tag_for(id, direction),
                  comm_for(id), &request_));
}

void SweepSend::wait() { await(request_); }

SweepReceive::SweepReceive(const MessageId& id, Direction direction, std::int64_t capacity)
    : peer_(id.peer), serial_(static_cast<double>(id.serial)), words_(1 + capacity) {
  const MessageBuffer message(words_);
  check(MPI_Irecv(message.buffer, message.count, message.type, id.peer, tag_for(id, direction),
                  comm_for(id), &request_));
}

const double* SweepReceive::wait(std::int64_t length) {
  MPI_Status status;
  MPI_Count bytes = 0;
  await(request_, &status);
  check(ICC_WITH_LARGE_COUNT(MPI_Get_elements)(&status, MPI_BYTE, &bytes));
  if (bytes == 8 * (1 + length) && words_.data()[0] == serial_) return words_.data() + 1;
  throw UsageError(MPI_ERR_OTHER,
                   "rank " + std::to_string(peer_) +
                       " is in another sweep; sweep the same calls on all ranks, with the same "
                       "width and with adjoints of matching types");
}

}  // namespace icc::ampi
