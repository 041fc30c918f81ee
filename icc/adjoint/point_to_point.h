// Sends, receives and waits, for both variants of a request.
#pragma once

#include "icc/adjoint/packed_message.h"

namespace icc::ampi {

// `result` says which form is meant: a status, a request, or a handle to one.
void perform(const Transfer& transfer, MPI_Status* result);
void perform(const Transfer& transfer, AMPI_Request_S* result);
void perform(const Transfer& transfer, MPI_Request* result);

// The rest are the bodies of C functions.
int wait(const char* function, AMPI_Request_S* request, MPI_Status* status);
int wait(const char* function, MPI_Request* handle, MPI_Status* status);
int check_requests(const char* function, int count, const void* requests);

// Goes on after a failure. Without statuses to tell of it, it returns the first.
template <typename Request>
int wait_all(const char* function, int count, Request* requests, MPI_Status* statuses) {
  int result = check_requests(function, count, requests);
  const bool has_statuses = statuses != MPI_STATUSES_IGNORE;
  for (int index = 0; index < count && requests != nullptr; ++index) {
    const int code =
        wait(function, &requests[index], has_statuses ? &statuses[index] : MPI_STATUS_IGNORE);
    if (has_statuses) statuses[index].MPI_ERROR = code;
    if (code != MPI_SUCCESS && result == MPI_SUCCESS)
      result = has_statuses ? MPI_ERR_IN_STATUS : code;
  }
  return result;
}

}  // namespace icc::ampi

#define ICC_LIST(...) __VA_ARGS__

// Expands define(Name, suffix, call, Pairing, more, result) for each send and receive. `more` holds
// any last parameter, and `result` is its name.
// clang-format off
#define ICC_TRANSFERS(define)                                            \
  define(Send, , AMPI_SEND, AMPI_PairedWith, (), MPI_STATUS_IGNORE)      \
  define(Bsend, , AMPI_BSEND, AMPI_PairedWith, (), MPI_STATUS_IGNORE)    \
  define(Rsend, , AMPI_RSEND, AMPI_PairedWith, (), MPI_STATUS_IGNORE)    \
  define(Recv, , AMPI_RECV, AMPI_PairedWith, (, MPI_Status* status), status) \
  define(Isend, , AMPI_ISEND, AMPI_PairedWith, (, AMPI_Request* request), request) \
  define(Irecv, , AMPI_IRECV, AMPI_PairedWith, (, AMPI_Request* request), request) \
  define(Isend, _by_handle, AMPI_ISEND, int, (, MPI_Request* request), request) \
  define(Irecv, _by_handle, AMPI_IRECV, int, (, MPI_Request* request), request)
// clang-format on
