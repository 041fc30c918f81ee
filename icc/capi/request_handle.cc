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

struct FreeRequest {
  void operator()(Request* request) const { free_request(*request); }
};
using RequestPtr = std::unique_ptr<Request, FreeRequest>;

RequestPtr make_request(Request::Kind kind, iCC_g_Op op) {
  RequestPtr request(&requests().borrow());
  request->kind = kind;
  request->kept_operator = keep_alive(op);
  return request;
}

}  // namespace

void Request::wait() {
  if (!std::exchange(is_active, false)) return;
  if (operation.is_pending()) communicator->backlog().wait(operation);
  if (operation.failure) std::rethrow_exception(std::exchange(operation.failure, nullptr));
}

bool Request::is_over() {
  return !operation.is_pending() || communicator->backlog().test(operation);
}

void Request::restart(const Communicator::Describer* describe) {
  if (kind != Kind::persistent) {
    fail(Code::argument, "the request is not persistent; start only those from an _init function");
  }
  if (communicator == nullptr) {
    fail(Code::no_initialization, "the request ended with iCC_g_Finalize; make a new one");
  }
  if (is_active) {
    communicator->refuse_start(
        {Code::argument, "the request has been started already; wait for it first"});
  }
  communicator->restart(operation, describe);
  is_active = true;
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

// It has tags of its own, so ranks may start their persistent requests in different orders.
void make_persistent_request(iCC_g_Comm handle, const Invocation& invocation,
                             iCC_g_Request* result) {
  if (result != nullptr) *result = iCC_g_REQUEST_NULL;
  Communicator& parent = *intra_comm_of(handle).communicator;
  RequestPtr request = make_request(Request::Kind::persistent, invocation.op);
  parent.verify(invocation.collective, invocation.describe);
  CommCreation creation(parent, [&](CreationArguments&) {
    required(result, "the request");
    parent.prepare(request->operation, invocation.collective, invocation.describe);
  });
  creation.throw_if_failed();
  request->kept_communicator = creation.make_communicator(parent.members().ranks);
  request->communicator = request->kept_communicator.get();
  *result = request.release();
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
  request.operation.plan = {};
  request.operation.signatures.reset();
  request.communicator = nullptr;
  request.kept_communicator.reset();
  request.kept_operator.reset();
  requests().give_back(request);
}

void close_requests() {
  for (const auto& request : requests().all()) {
    if (request->communicator != nullptr)
      std::exchange(request->communicator, nullptr)->backlog().drain();
    request->kept_communicator.reset();
  }
}

}  // namespace icc::core
