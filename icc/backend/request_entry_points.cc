// The MPI functions that make, start and complete requests, and the neighbourhood collectives. What
// the body leaves to the host goes on to the next library, and is counted under a profile.
#include <mpi.h>

#include <atomic>

#include "icc/backend/call_sizes.h"
#include "icc/backend/entry_point.h"
#include "icc/backend/has_persistent.h"
#include "icc/backend/host_requests.h"

// Defines the pointer onward_Name, which leads straight to the next library once it is sure that
// there is no profile. `counted` stands for the call under a profile, and may use kNext.
#define ICC_ONWARD(Name, parameters, arguments, counted)               \
  static int watch_##Name parameters;                                  \
  static constinit std::atomic onward_##Name = watch_##Name;           \
  static int watch_##Name parameters {                                 \
    static const auto kNext = next_or_host("MPI_" #Name, PMPI_##Name); \
    const Counting counting = body().counting();                       \
    if (counting == Counting::off_for_good) onward_##Name = kNext;     \
    return counting == Counting::on ? (counted) : kNext arguments;     \
  }

#define ICC_REQUEST_CALL(Name, name, parameters, arguments, ...)            \
  ICC_ENTRY_POINT MPI_##Name parameters {                                   \
    return Forward<&Body::request_calls, &RequestCalls::name>::call(        \
        ICC_LIST arguments, onward_##Name.load(std::memory_order_relaxed)); \
  }

#define ICC_COMPLETION(Name, name, parameters, arguments, count, requests) \
  ICC_ONWARD(Name, parameters, arguments,                                  \
             host_requests(body()).complete(count, requests, [&] { return kNext arguments; }))

namespace icc::core {

ICC_COMPLETIONS(ICC_COMPLETION)
ICC_ONWARD(Start, (MPI_Request * request), (request),
           host_requests(body()).start(1, request, [&] { return kNext(request); }))
ICC_ONWARD(Startall, (int count, MPI_Request* requests), (count, requests),
           host_requests(body()).start(count, requests, [&] { return kNext(count, requests); }))
ICC_ONWARD(Request_free, (MPI_Request * request), (request),
           host_requests(body()).free(request, kNext))
ICC_COMPLETIONS(ICC_REQUEST_CALL)
ICC_OTHER_REQUEST_CALLS(ICC_REQUEST_CALL)

// `offer` gives an Answer. `names` are a HostCall's, and `made` is the address of its request.
#define ICC_FORM(Name, parameters, arguments, offer, names, made, length)       \
  ICC_ENTRY_POINT MPI_##Name parameters {                                       \
    const Answer answer = offer;                                                \
    if (!answer.is_left_to_host) return answer.result;                          \
    static const auto kNext = next_or_host("MPI_" #Name, PMPI_##Name);          \
    if (body().counting() != Counting::on) return kNext arguments;              \
    return host_requests(body()).make(                                          \
        {ICC_LIST names}, answer.reason, made, [&] { return kNext arguments; }, \
        [&] { return length; });                                                \
  }

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES
#define ICC_PERSISTENT(Name, name, parameters, arguments, offer, length)            \
  ICC_FORM(Name, (ICC_LIST parameters, MPI_Info info, MPI_Request * request),       \
           (ICC_LIST arguments, info, request), offer(name, arguments, persistent), \
           (#name "_init", #name "_start"), request, length)
#else
#define ICC_PERSISTENT(Name, name, parameters, arguments, offer, length)
#endif

// `suffix` is empty, or _c.
#define ICC_PENDING(suffix, Name, name, parameters, arguments, offer, length)               \
  ICC_FORM(I##name##suffix, (ICC_LIST parameters, MPI_Request * request),                   \
           (ICC_LIST arguments, request), offer(name, arguments, nonblocking), ("i" #name), \
           request, length)                                                                 \
  ICC_PERSISTENT(Name##_init##suffix, name, parameters, arguments, offer, length)

#define ICC_OFFER(name, arguments, kind) \
  (Forward<kOffersInBody, &Offers::name>::call(ICC_LIST arguments, request, RequestKind::kind))
#define ICC_NO_OFFER(...) (Answer{.is_left_to_host = true, .reason = Reason::neighbourhood})

#define ICC_AMONG_ALL(suffix, Name, name, NAME, parameters, arguments, ...) \
  ICC_PENDING(suffix, Name, name, parameters, arguments, ICC_OFFER,         \
              (CallSizes{__VA_ARGS__}.length(any_form::name, comm)))

#define ICC_AMONG_NEIGHBOURS(suffix, Name, name, NAME, parameters, arguments, ...) \
  ICC_FORM(Name##suffix, parameters, arguments, ICC_NO_OFFER(), (#name), nullptr,  \
           (CallSizes{__VA_ARGS__}.length_from_neighbours(comm)))                  \
  ICC_PENDING(suffix, Name, name, parameters, arguments, ICC_NO_OFFER,             \
              (CallSizes{__VA_ARGS__}.length_from_neighbours(comm)))

#define ICC_INT_FORM(...) ICC_AMONG_ALL(, __VA_ARGS__)
#define ICC_LARGE_FORM(...) ICC_AMONG_ALL(_c, __VA_ARGS__)
#define ICC_INT_NEIGHBOURS(...) ICC_AMONG_NEIGHBOURS(, __VA_ARGS__)
#define ICC_LARGE_NEIGHBOURS(...) ICC_AMONG_NEIGHBOURS(_c, __VA_ARGS__)

namespace int_form {
constexpr auto kOffersInBody = &Body::int_offers;
ICC_INT_FORMS(ICC_INT_FORM, ICC_INT_FORM)
ICC_NEIGHBOURHOOD(ICC_INT_NEIGHBOURS)
ICC_NEIGHBOR_ALLTOALLW(ICC_INT_NEIGHBOURS)
}  // namespace int_form

#if MPI_VERSION >= 4
namespace large_form {
constexpr auto kOffersInBody = &Body::large_offers;
ICC_LARGE_FORMS(ICC_LARGE_FORM, ICC_LARGE_FORM)
ICC_NEIGHBOURHOOD(ICC_LARGE_NEIGHBOURS)
ICC_NEIGHBOR_ALLTOALLW(ICC_LARGE_NEIGHBOURS)
}  // namespace large_form
#endif

}  // namespace icc::core
