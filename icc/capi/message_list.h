// The messages of one call of the C interface, and the memory that they need while pending.
#pragma once

#include <cstdint>
#include <vector>

#include "iCC_group.h"
#include "icc/base/arena.h"
#include "icc/capi/comm_handle.h"
#include "icc/mpi/types/type_map.h"
#include "icc/runtime/mailbox.h"
#include "icc/runtime/message.h"

namespace icc::core {

// It keeps its memory from one call to the next.
class MessageList {
 public:
  void clear();

  // Receives come first, so that a message to oneself is copied only once.
  void add(const Message& message) { messages_.push_back(message); }

  // A receive and a send. If their buffers overlap, the send takes a copy of its own.
  void add_pair(const Message& receive, Message send);

  // Where the first message's status goes, if anywhere.
  void report_to(iCC_g_Status* status, const Comm& comm);

  // For messages that all lie in one array. It makes room for so many subarrays, and subarray()
  // then gives the memory of each.
  void use_array(void* array, std::int64_t elements, int subarrays, int dimensions);
  PartLists& part_lists() { return part_lists_; }
  Memory subarray(std::int64_t offset, const TypeMap& map);
  void move_array(const void* array, std::int64_t elements);

  void start(Mailbox& mailbox, UnexpectedMessage* claimed = nullptr);
  const MessageGroup& group() const { return group_; }
  bool has_cancellable_receive() const;
  void collect();  // Once it is over: writes the status, and throws what it failed with.

 private:
  std::vector<Message> messages_;
  MessageGroup group_;
  iCC_g_Status* status_ = nullptr;
  int first_peer_ = 0;
  Arena copy_;

  std::byte* array_ = nullptr;
  std::int64_t elements_ = 0;
  std::vector<TypeMapPacker> subarrays_;
  Arena room_;
  PartLists part_lists_;
};

// The program's ranks count from this member of the communicator, which may span two groups.
int first_peer_of(const Comm& comm);

iCC_g_Status status_of(const Message& receive, int first_peer);

// These check the buffer. The peer is a member's index.
Message message_of(bool is_send, const void* buffer, long count, iCC_g_Datatype type, int peer,
                   int tag);
void check_buffer(const void* buffer, std::int64_t bytes);

}  // namespace icc::core
