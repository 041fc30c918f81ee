#include "icc/capi/request_handle.h"

#include <utility>

#include "icc/base/immortal.h"
#include "icc/base/pool.h"
#include "icc/capi/comm_creation.h"
#include "icc/capi/errors.h"
#include "icc/capi/operators.h"

namespace icc::core {
namespace {

struct Requests : Pool<Request> {
  Requests() : Pool(mpi::is_threaded()) {}
};

Requests& requests() {
  static Immortal<Requests> instance;
  return instance.value;
}

}  // namespace

RequestPtr make_request(Request::Kind kind, iCC_g_Op op) {
  RequestPtr request(&requests().borrow());
  request->kind = kind;
  request->kept_operator = keep_alive(op);
  return request;
}

void Request::wait() {
  if (!std::exchange(is_active, false)) return;
  if (has_messages) {
    if (messages.group().is_pending()) communicator->mailbox().wait(messages.group());
    return messages.collect();
  }
  if (operation.is_pending()) communicator->backlog().wait(operation);
  if (operation.failure) std::rethrow_exception(std::exchange(operation.failure, nullptr));
}

bool Request::is_over() {
  if (!is_pending()) return true;
  return has_messages ? communicator->mailbox().test(messages.group(), operation.waiter)
                      : communicator->backlog().test(operation);
}

void Request::restart(const Communicator::Describer* describe) {
  if (kind != Kind::persistent) {
    fail(Code::argument, "the request is not persistent; start only those from an _init function");
  }
  if (communicator == nullptr) {
    fail(Code::no_initialization, "the request ended with iCC_g_Finalize; make a new one");
  }
  if (is_active) {
    const char* const text = "the request has been started already; wait for it first";
    if (has_messages) fail(Code::argument, text);
    communicator->refuse_start({Code::argument, text});
  }
  if (has_messages) return start_messages();
  communicator->restart(operation, describe);
  is_active = true;
}

void Request::start_messages(UnexpectedMessage* claimed) {
  messages.start(communicator->mailbox(), claimed);
  operation.waiter = communicator->mailbox().waiter_for_tests();
  is_active = true;
}

bool Request::cancel() {
  if (!has_messages || !messages.has_cancellable_receive()) {
    fail(Code::argument, "only a receive can be cancelled; wait for any other request");
  }
  return messages.group().is_pending() && communicator->mailbox().cancel(messages.group());
}

void start_request(iCC_g_Comm handle, const Invocation& invocation, iCC_g_Request* result) {
  if (result != nullptr) *result = iCC_g_REQUEST_NULL;
  const Comm& comm = intra_comm_of(handle);
  RequestPtr request = make_request(Request::Kind::once, invocation.op);
  request->communicator = comm.communicator;
  request->kept_communicator = comm.owned_communicator;
  comm.communicator->start(request->operation, invocation.collective, [&](Call& call) {
    required(result, "the request");
    invocation.describe(call);
  });
  request->is_active = true;
  *result = request.release();
}

iCC_g_Request with_own_communicator(RequestPtr request, Communicator& parent,
                                    const std::function<void(Request&)>& prepare) {
  CommCreation creation(parent, [&](CreationArguments&) { prepare(*request); });
  creation.throw_if_failed();
  request->kept_communicator = creation.make_communicator(parent.members().ranks);
  request->communicator = request->kept_communicator.get();
  return request.release();
}

void make_persistent_request(iCC_g_Comm handle, const Invocation& invocation,
                             iCC_g_Request* result) {
  if (result != nullptr) *result = iCC_g_REQUEST_NULL;
  Communicator& parent = *intra_comm_of(handle).communicator;
  RequestPtr request = make_request(Request::Kind::persistent, invocation.op);
  parent.verify(invocation.collective, invocation.describe);
  *result = with_own_communicator(std::move(request), parent, [&](Request& made) {
    required(result, "the request");
    parent.prepare(made.operation, invocation.collective, invocation.describe);
  });
}

Request& request_of(iCC_g_Request handle) {
  if (handle == nullptr) {
    fail(Code::null, "the request is iCC_g_REQUEST_NULL; pass one that has not been freed");
  }
  auto& request = static_cast<Request&>(*handle);
  if (request.kind == Request::Kind::freed) {
    fail(Code::argument, "the request has been completed or freed; do not use copies of a handle");
  }
  return request;
}

void free_request(Request& request) noexcept {
  request.kind = Request::Kind::freed;
  request.is_active = false;
  request.has_messages = false;
  request.operation.plan = {};
  request.operation.signatures.reset();
  request.communicator = nullptr;
  request.kept_communicator.reset();
  request.kept_operator.reset();
  requests().give_back(request);
}

void close_requests() {
  for (const auto& request : requests().all()) {
    if (request->communicator == nullptr) continue;
    request->communicator->backlog().drain();
    const MessageGroup& group = request->messages.group();
    if (!group.is_pending()) continue;
    request->communicator->mailbox().flush();
    if (!request->messages.has_cancellable_receive()) request->communicator->mailbox().wait(group);
  }
  // Receives are cancelled last, as another rank's send may have to end before the rest can.
  for (const auto& request : requests().all()) {
    if (!request->messages.group().is_pending()) continue;
    request->communicator->mailbox().flush();
    request->cancel();
    request->communicator->mailbox().wait(request->messages.group());
  }
  for (const auto& request : requests().all()) {
    request->communicator = nullptr;
    request->kept_communicator.reset();
  }
}

}  // namespace icc::core
