// The point-to-point functions: in reverse and tangent mode, and for both variants of the header.
#include "icc/adjoint/point_to_point.h"

#include "ampi/ampi.h"
#include "icc/adjoint/bookkeeping.h"
#include "icc/adjoint/errors.h"
#include "icc/adjoint/requests.h"

namespace icc::ampi {
namespace {

void transfer_now(const Transfer& transfer, MPI_Status* status) {
  const auto [buffer, count, type] = transfer.data;
  if (!transfer.is_plain()) {
    MPI_Request request = MPI_REQUEST_NULL;
    finish(*post(transfer, request), request, status);
  } else if (transfer.is_receive()) {
    check(MPI_Recv(buffer, count, type, transfer.peer, transfer.tag, transfer.comm, status));
  } else {
    const auto send = transfer.call == AMPI_BSEND   ? MPI_Bsend
                      : transfer.call == AMPI_RSEND ? MPI_Rsend
                                                    : MPI_Send;
    check(send(buffer, count, type, transfer.peer, transfer.tag, transfer.comm));
  }
}

template <typename Result>
int transfer(const char* function, const Transfer& arguments, Result* result) {
  return guarded(function, arguments.comm, [&] { perform(arguments, result); });
}

template <typename Result>
int transfer_with_tangent(const char* function, Transfer arguments, Result* result) {
  return guarded(function, arguments.comm, [&] {
    arguments.data.type = plain_numbers_type(arguments.data.type);
    arguments.tangent->type = plain_numbers_type(arguments.tangent->type);
    perform(arguments, result);
  });
}

}  // namespace

void perform(const Transfer& transfer, MPI_Status* result) { transfer_now(transfer, result); }

void perform(const Transfer& transfer, AMPI_Request_S* result) {
  start_request(transfer, required(result, "the request"));
}

void perform(const Transfer& transfer, MPI_Request* result) {
  MPI_Request& handle = required(result, "the request");
  AMPI_Request_S request;
  start_request(transfer, request);
  // Only sends can share a handle. If a receive's is stored already, plain MPI completed that call.
  if (transfer.is_receive() && transfer.peer != MPI_PROC_NULL) {
    for (AMPI_Request_S stale; take_stored_request(request.plainRequest, stale);) forget(stale);
  }
  BK_AMPI_put_AMPI_Request(&request);
  handle = request.plainRequest;
}

int wait(const char* function, AMPI_Request_S* request, MPI_Status* status) {
  return wait_for(function, request, status);
}

int wait(const char* function, MPI_Request* handle, MPI_Status* status) {
  AMPI_Request_S request{};
  const int code = guarded(function, MPI_COMM_WORLD, [&] {
    request.plainRequest = required(handle, "the request");
    if (*handle != MPI_REQUEST_NULL && !take_stored_request(*handle, request))
      refuse_unknown_request();
    *handle = MPI_REQUEST_NULL;
  });
  return code != MPI_SUCCESS ? code : wait(function, &request, status);
}

int check_requests(const char* function, int count, const void* requests) {
  if (count >= 0 && requests != nullptr) return MPI_SUCCESS;
  return guarded(function, MPI_COMM_WORLD, [&] {
    if (count < 0)
      throw UsageError(MPI_ERR_COUNT, "the count is " + std::to_string(count) + "; pass 0 or more");
    if (count > 0) required(static_cast<const char*>(requests), "the array of requests");
  });
}

}  // namespace icc::ampi

using namespace icc::ampi;

// Defines AMPI_Name and TLS_AMPI_Name.
#define ICC_TRANSFER(Name, suffix, call, Pairing, more, result)                                \
  int AMPI_##Name##suffix(void* buf, int count, MPI_Datatype datatype, int peer, int tag,      \
                          Pairing pairing, MPI_Comm comm ICC_LIST more) {                      \
    return transfer("AMPI_" #Name, {call, {buf, count, datatype}, peer, tag, pairing, comm},   \
                    result);                                                                   \
  }                                                                                            \
  int TLS_AMPI_##Name##suffix(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,    \
                              MPI_Datatype shadowdatatype, int peer, int tag, Pairing pairing, \
                              MPI_Comm comm ICC_LIST more) {                                   \
    return transfer_with_tangent("TLS_AMPI_" #Name,                                            \
                                 {call,                                                        \
                                  {buf, count, datatype},                                      \
                                  peer,                                                        \
                                  tag,                                                         \
                                  pairing,                                                     \
                                  comm,                                                        \
                                  Typed{shadowbuf, count, shadowdatatype}},                    \
                                 result);                                                      \
  }

// The adjoint of a non-blocking call is complete where that call began, which leaves nothing to
// Awaitall.
#define ICC_WAITS(prefix, suffix, Request)                                            \
  int prefix##Wait##suffix(Request* request, MPI_Status* status) {                    \
    return wait(#prefix "Wait", request, status);                                     \
  }                                                                                   \
  int prefix##Waitall##suffix(int count, Request requests[], MPI_Status statuses[]) { \
    return wait_all(#prefix "Waitall", count, requests, statuses);                    \
  }                                                                                   \
  int prefix##Awaitall##suffix(int count, Request requests[], MPI_Status[]) {         \
    return check_requests(#prefix "Awaitall", count, requests);                       \
  }

#define ICC_REQUEST_CALLS(suffix, Request)                                \
  ICC_WAITS(AMPI_, suffix, Request)                                       \
  ICC_WAITS(TLS_AMPI_, suffix, Request)                                   \
  int AMPI_Wait_ST##suffix(Request* request, void*, MPI_Status* status) { \
    return wait("AMPI_Wait_ST", request, status);                         \
  }

AMPI_BEGIN_DECLARATIONS

ICC_TRANSFERS(ICC_TRANSFER)
ICC_REQUEST_CALLS(, AMPI_Request)
ICC_REQUEST_CALLS(_by_handle, MPI_Request)

AMPI_END_DECLARATIONS
