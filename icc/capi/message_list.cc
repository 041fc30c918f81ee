#include "icc/capi/message_list.h"

#include <exception>
#include <utility>

#include "icc/base/sizes.h"
#include "icc/capi/datatypes.h"
#include "icc/capi/errors.h"
#include "icc/ops/copy.h"
#include "icc/runtime/buffers.h"

namespace icc::core {

static_assert(kNoRank == iCC_g_PROC_NULL && kAnySource == iCC_g_ANY_SOURCE &&
              kAnyTag == iCC_g_ANY_TAG);

void MessageList::clear() {
  messages_.clear();
  status_ = nullptr;
}

void MessageList::add_pair(const Message& receive, Message send) {
  if (receive.peer != kNoRank && send.peer != kNoRank &&
      overlap(addresses_of(receive.memory, {0, receive.bytes}),
              addresses_of(send.memory, {0, send.bytes}))) {
    std::byte* const copy = copy_.reserve(send.bytes);
    copy_bytes(copy, send.memory.base, send.bytes);
    send.memory = copy;
  }
  add(receive);
  add(send);
}

void MessageList::report_to(iCC_g_Status* status, const Comm& comm) {
  status_ = status;
  first_peer_ = first_peer_of(comm);
}

void MessageList::use_array(void* array, std::int64_t elements, int subarrays, int dimensions) {
  array_ = static_cast<std::byte*>(array);
  elements_ = elements;
  subarrays_.clear();
  subarrays_.reserve(subarrays);
  const std::size_t bytes = (sizeof(TypeMap) + sizeof(PartList)) * subarrays * dimensions;
  part_lists_ = PartLists({room_.reserve(static_cast<std::int64_t>(bytes)), bytes});
}

Memory MessageList::subarray(std::int64_t offset, const TypeMap& map) {
  if (map.is_run()) return displaced(array_, offset);
  return {displaced(array_, offset), &subarrays_.emplace_back(map)};
}

void MessageList::move_array(const void* array, std::int64_t elements) {
  if (elements != elements_) {
    fail(Code::unequal_counts,
         "the array's length has changed since the plan was made; make a new plan");
  }
  std::byte* const former = std::exchange(array_, Memory(array).base);
  for (Message& message : messages_)
    message.memory.base = displaced(array_, message.memory.base - former);
}

void MessageList::start(Mailbox& mailbox, UnexpectedMessage* claimed) {
  group_.messages = messages_;
  mailbox.start(group_, claimed);
}

bool MessageList::has_cancellable_receive() const {
  return !messages_.empty() && !messages_.front().is_send && !messages_.front().has_library_tag();
}

void MessageList::collect() {
  if (status_ != nullptr) *status_ = status_of(messages_.front(), first_peer_);
  if (group_.failure) std::rethrow_exception(std::exchange(group_.failure, nullptr));
}

int first_peer_of(const Comm& comm) {
  const bool own_group_is_first =
      comm.remote != nullptr && comm.communicator->rank() == comm.source;
  return own_group_is_first ? static_cast<int>(comm.local->nlist) : 0;
}

iCC_g_Status status_of(const Message& receive, int first_peer) {
  const MessageStatus& found = receive.status;
  return {found.source == kNoRank ? kNoRank : found.source - first_peer, found.tag,
          found.bytes / receive.element_size, found.bytes};
}

void check_buffer(const void* buffer, std::int64_t bytes) {
  if (buffer == nullptr && bytes > 0) fail_null("a buffer");
  if (buffer == iCC_g_IN_PLACE) {
    fail(Code::argument, "a message has no use for iCC_g_IN_PLACE; pass the buffer's address");
  }
}

Message message_of(bool is_send, const void* buffer, long count, iCC_g_Datatype type, int peer,
                   int tag) {
  const std::int64_t bytes = bytes_of(count, size_of(type));
  if (peer != kNoRank) check_buffer(buffer, bytes);
  return {is_send, peer, tag, buffer, bytes, size_of(type)};
}

}  // namespace icc::core
