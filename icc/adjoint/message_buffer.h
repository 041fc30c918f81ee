// What MPI sends or receives for a message that begins with a header of the library's.
#pragma once

#include <mpi.h>

#include "icc/adjoint/data.h"
#include "icc/adjoint/words.h"

namespace icc::ampi {

// It is needed only to start the transfer. A message of one form may be received in the other.
class MessageBuffer {
 public:
  explicit MessageBuffer(const Words& words);  // Throws if one message cannot hold them.
  MessageBuffer(const void* header, int header_bytes, const Typed& data);  // Each where it lies.
  ~MessageBuffer();
  MessageBuffer(const MessageBuffer&) = delete;
  MessageBuffer& operator=(const MessageBuffer&) = delete;

  void* buffer = MPI_BOTTOM;
  int count = 1;
  MPI_Datatype type = MPI_BYTE;
};

}  // namespace icc::ampi
