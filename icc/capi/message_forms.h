// The blocking, non-blocking and persistent forms of a call that is made of messages. In each,
// describe(const Comm&, MessageList&) checks the arguments and lists the messages.
#pragma once

#include "icc/capi/errors.h"
#include "icc/capi/request_handle.h"

namespace icc::core {

inline RequestPtr make_message_request(Request::Kind kind) {
  RequestPtr request = make_request(kind, iCC_g_OP_NULL);
  request->has_messages = true;
  request->messages.clear();
  return request;
}

template <typename Describe>
RequestPtr started_messages(iCC_g_Comm handle, Describe describe,
                            UnexpectedMessage* claimed = nullptr) {
  const Comm& comm = comm_of(handle);
  RequestPtr request = make_message_request(Request::Kind::once);
  request->communicator = comm.communicator;
  request->kept_communicator = comm.owned_communicator;
  describe(comm, request->messages);
  request->start_messages(claimed);
  return request;
}

template <typename Describe>
long run_messages(const char* function, iCC_g_Comm comm, Describe describe) {
  return guarded(function, [&] { started_messages(comm, describe)->wait(); });
}

template <typename Describe>
long start_messages(const char* function, iCC_g_Comm comm, Describe describe,
                    iCC_g_Request* result) {
  return guarded(function, [&] {
    required(result, "the request") = iCC_g_REQUEST_NULL;
    *result = started_messages(comm, describe).release();
  });
}

// Collective. As a persistent collective does, it gets a communicator of its own.
template <typename Describe>
long prepare_messages(const char* function, iCC_g_Comm handle, Describe describe,
                      iCC_g_Request* result) {
  return guarded(function, [&] {
    if (result != nullptr) *result = iCC_g_REQUEST_NULL;
    const Comm& comm = intra_comm_of(handle);
    *result = with_own_communicator(make_message_request(Request::Kind::persistent),
                                    *comm.communicator, [&](Request& request) {
                                      required(result, "the request");
                                      describe(comm, request.messages);
                                    });
  });
}

}  // namespace icc::core
