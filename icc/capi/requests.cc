// The C interface's functions that start, complete and free requests.
#include <algorithm>
#include <exception>
#include <span>

#include "iCC_group.h"
#include "icc/base/sizes.h"
#include "icc/capi/errors.h"
#include "icc/capi/request_handle.h"

namespace icc::core {
namespace {

// Whatever the outcome, a request that is not persistent is gone afterwards.
void wait(iCC_g_Request& handle) {
  if (handle == iCC_g_REQUEST_NULL) return;
  Request& request = request_of(handle);
  const auto retire = [&] {
    if (request.kind == Request::Kind::persistent) return;
    free_request(request);
    handle = iCC_g_REQUEST_NULL;
  };
  try {
    request.wait();
  } catch (...) {
    retire();
    throw;
  }
  retire();
}

bool is_over(iCC_g_Request handle) {
  return handle == iCC_g_REQUEST_NULL || request_of(handle).is_over();
}

std::span<iCC_g_Request> list_of(long count, iCC_g_Request* handles) {
  if (bytes_of(count, sizeof(void*)) > 0) required(handles, "the array of requests");
  return {handles, static_cast<std::size_t>(count)};
}

// Goes on after a failure, and throws the first at the end.
template <typename Action>
void for_all(std::span<iCC_g_Request> handles, Action action) {
  std::exception_ptr first_failure;
  for (iCC_g_Request& handle : handles) {
    try {
      action(handle);
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

bool is_active(iCC_g_Request handle) {
  return handle != iCC_g_REQUEST_NULL && request_of(handle).is_active;
}

bool has_ended(iCC_g_Request handle) {
  return is_active(handle) && !request_of(handle).is_pending();
}

// A test advances them all and costs far more than a look. Still, each is tested in its turn, as
// only that notices its time-out or a rank that has given up.
void wait_any(std::span<iCC_g_Request> handles, long& index) {
  constexpr int kTestsPerLook = 16;
  index = iCC_g_UNDEFINED;
  if (std::ranges::none_of(handles, is_active)) return;
  auto ended = std::ranges::find_if(handles, has_ended);
  for (std::size_t turn = 0; ended == handles.end();
       ended = std::ranges::find_if(handles, has_ended)) {
    for (int tests = 0; tests < kTestsPerLook; turn = (turn + 1) % handles.size()) {
      if (!is_active(handles[turn])) continue;
      if (is_over(handles[turn])) break;
      ++tests;
    }
  }
  index = ended - handles.begin();
  wait(*ended);
}

void test_all(std::span<iCC_g_Request> handles, long& flag) {
  flag = std::ranges::all_of(handles, is_over) ? TRUE : FALSE;
  if (flag == TRUE) for_all(handles, wait);
}

void start(iCC_g_Request handle) { request_of(handle).restart(); }

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Wait(iCC_g_Request* request) {
  return guarded(__func__, [&] { wait(required(request, "the handle's address")); });
}

long iCC_g_Waitall(long count, iCC_g_Request* requests) {
  return guarded(__func__, [&] { for_all(list_of(count, requests), wait); });
}

long iCC_g_Waitany(long count, iCC_g_Request* requests, long* index) {
  return guarded(__func__, [&] { wait_any(list_of(count, requests), required(index, "index")); });
}

long iCC_g_Test(iCC_g_Request* request, long* flag) {
  return guarded(__func__, [&] {
    test_all({&required(request, "the handle's address"), 1}, required(flag, "flag"));
  });
}

long iCC_g_Testall(long count, iCC_g_Request* requests, long* flag) {
  return guarded(__func__, [&] { test_all(list_of(count, requests), required(flag, "flag")); });
}

long iCC_g_Start(iCC_g_Request* request) {
  return guarded(__func__, [&] { start(required(request, "the handle's address")); });
}

long iCC_g_Startall(long count, iCC_g_Request* requests) {
  return guarded(__func__, [&] { for_all(list_of(count, requests), start); });
}

long iCC_g_Request_free(iCC_g_Request* request) {
  return guarded(__func__, [&] {
    iCC_g_Request& handle = required(request, "the handle's address");
    request_of(handle).kind = Request::Kind::once;
    wait(handle);
  });
}
