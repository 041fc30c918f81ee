// What an iCC_g_Request points to.
#pragma once

#include <functional>
#include <memory>

#include "iCC_group.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/message_list.h"
#include "icc/runtime/operation.h"

struct request_struct {};

namespace icc::core {

struct Request : request_struct {
  enum class Kind : std::uint8_t { freed, once, persistent };

  // Throws what the call failed with, and leaves a persistent request ready for its next
  // start.
  void wait();

  bool is_pending() const {
    return has_messages ? messages.group().is_pending() : operation.is_pending();
  }
  bool is_over();  // Advances it, but does not collect its outcome.
  void restart(const Communicator::Describer* describe = nullptr);

  void start_messages(UnexpectedMessage* claimed = nullptr);
  bool cancel();  // Ends a receive that no message has matched, and returns whether it did.

  Kind kind = Kind::freed;
  bool is_active = false;  // Started, and its outcome not yet collected.
  Operation operation;
  bool has_messages = false;  // Instead of a collective. Then it uses only the operation's waiter.
  MessageList messages;
  Communicator* communicator = nullptr;  // Null once the library has stopped.

  // The program may free its handles to these while the call is pending.
  std::shared_ptr<Communicator> kept_communicator;
  std::shared_ptr<const void> kept_operator;
};

// A collective with its arguments. The operator is null unless it reduces.
struct Invocation {
  Collective collective;
  iCC_g_Op op;
  Communicator::Describer describe;
};

void start_request(iCC_g_Comm comm, const Invocation& invocation, iCC_g_Request* result);
void make_persistent_request(iCC_g_Comm comm, const Invocation& invocation, iCC_g_Request* result);

Request& request_of(iCC_g_Request handle);

// It must not be pending.
void free_request(Request& request) noexcept;

struct FreeRequest {
  void operator()(Request* request) const { free_request(*request); }
};
using RequestPtr = std::unique_ptr<Request, FreeRequest>;

RequestPtr make_request(Request::Kind kind, iCC_g_Op op);

// Collective. It has tags of its own, so ranks may start their persistent requests in different
// orders. What `prepare` throws fails it on all ranks.
iCC_g_Request with_own_communicator(RequestPtr request, Communicator& parent,
                                    const std::function<void(Request&)>& prepare);

// Finishes every pending call, and detaches every request from the World. The program may still
// collect their outcomes and free them.
void close_requests();

}  // namespace icc::core
