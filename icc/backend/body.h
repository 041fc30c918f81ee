// All that stands behind the drop-in's entry points, as a table of functions.
//
// libicc_mpi has a copy, so that it works alone. libicc has one too, and a process with both
// libraries uses that, so that it has one engine.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>

#include "icc/backend/host_calls.h"
#include "icc/runtime/collective_table.h"
#include "icc/schedule/traits.h"

#define ICC_INT_FORMS(MOVEMENT, REDUCTION) \
  ICC_BARRIER(MOVEMENT) ICC_COUNTED_COLLECTIVES(MOVEMENT, REDUCTION) ICC_ALLTOALLW(MOVEMENT)
#if MPI_VERSION >= 4
#define ICC_LARGE_FORMS(MOVEMENT, REDUCTION) \
  ICC_COUNTED_COLLECTIVES(MOVEMENT, REDUCTION) ICC_ALLTOALLW(MOVEMENT)
#else
#define ICC_LARGE_FORMS(MOVEMENT, REDUCTION)
#endif

// X(Name, name, (parameters), (arguments)), and for a completion its count and its requests.
// clang-format off
#define ICC_COMPLETIONS(X) \
  X(Wait, wait, (MPI_Request* request, MPI_Status* status), (request, status), 1, request) \
  X(Test, test, (MPI_Request* request, int* flag, MPI_Status* status), (request, flag, status), \
    1, request) \
  X(Waitall, wait_all, (int count, MPI_Request* requests, MPI_Status* statuses), \
    (count, requests, statuses), count, requests) \
  X(Testall, test_all, (int count, MPI_Request* requests, int* flag, MPI_Status* statuses), \
    (count, requests, flag, statuses), count, requests) \
  X(Waitany, wait_any, (int count, MPI_Request* requests, int* index, MPI_Status* status), \
    (count, requests, index, status), count, requests) \
  X(Testany, test_any, \
    (int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status), \
    (count, requests, index, flag, status), count, requests) \
  X(Waitsome, wait_some, \
    (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses), \
    (count, requests, done, indices, statuses), count, requests) \
  X(Testsome, test_some, \
    (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses), \
    (count, requests, done, indices, statuses), count, requests) \
  X(Request_get_status, get_status, (MPI_Request request, int* flag, MPI_Status* status), \
    (request, flag, status), 1, &request)

#define ICC_OTHER_REQUEST_CALLS(X) \
  X(Start, start, (MPI_Request* request), (request)) \
  X(Startall, start_all, (int count, MPI_Request* requests), (count, requests)) \
  X(Request_free, free, (MPI_Request* request), (request))
// clang-format on

namespace icc::core {

// The types of the table's parameters.
namespace any_form {
using SendBuffer = const void*;
using ReceiveBuffer = void*;
using TypeHandle = MPI_Datatype;
using TypeHandles = const MPI_Datatype*;
using WideDisplacements = const MPI_Aint*;
using OpHandle = MPI_Op;
using Rank = int;
using CommHandle = MPI_Comm;

// A row's name is its Collective.
using enum Collective;
inline constexpr Collective alltoallw = alltoallv;  // NOLINT(readability-identifier-naming)
}  // namespace any_form

enum class RequestKind : std::uint8_t { nonblocking, persistent };

// The answer to a non-blocking or persistent call.
struct Answer {
  int result = MPI_SUCCESS;
  bool is_left_to_host = false;
  Reason reason{};
};

#define ICC_POINTER(Name, name, NAME, parameters, ...) int(*name) parameters;
#define ICC_OFFER_POINTER(Name, name, NAME, parameters, ...) \
  Answer (*name)(ICC_LIST parameters, MPI_Request * request, RequestKind kind);

namespace int_form {
using namespace any_form;
using Count = int;
using Counts = const int*;
using Displacements = const int*;
struct Collectives {
  ICC_INT_FORMS(ICC_POINTER, ICC_POINTER)
};
struct Offers {
  ICC_INT_FORMS(ICC_OFFER_POINTER, ICC_OFFER_POINTER)
};
extern const Collectives kCollectives;
extern const Offers kOffers;
}  // namespace int_form

namespace large_form {  // MPI 4's MPI_X_c.
using namespace any_form;
using Count = MPI_Count;
using Counts = const MPI_Count*;
using Displacements = const MPI_Aint*;
struct Collectives {
  ICC_LARGE_FORMS(ICC_POINTER, ICC_POINTER)
};
struct Offers {
  ICC_LARGE_FORMS(ICC_OFFER_POINTER, ICC_OFFER_POINTER)
};
extern const Collectives kCollectives;
extern const Offers kOffers;
}  // namespace large_form

// Each takes MPI's arguments, and then the function that would have been called without iCC.
#define ICC_REQUEST_POINTER(Name, name, parameters, ...) \
  int (*name)(ICC_LIST parameters, decltype(&PMPI_##Name) next);
struct RequestCalls {
  ICC_COMPLETIONS(ICC_REQUEST_POINTER)
  ICC_OTHER_REQUEST_CALLS(ICC_REQUEST_POINTER)
};

// A non-blocking, persistent or neighbourhood call that the host has made.
struct CountedCall {
  const char* name;
  Reason reason;
  std::optional<std::int64_t> bytes;
  double seconds;
};

enum class Counting : std::uint8_t { on, off, off_for_good };

// The two libraries may be of different releases, and tell tables apart by their size alone.
// Where no other library comes before the drop-in.
struct Precedence {
  bool for_completion = false;  // The Wait and Test functions.
  bool for_the_rest = false;    // The others that take requests, and MPI_Op_free.
};

struct Body {
  int (*start)(Precedence precedence);
  void (*finish)();
  int (*precede_attribute)(MPI_Comm comm);
  int (*connect_child)(MPI_Comm comm, MPI_Comm made, bool is_duplicate);
  int (*free_communicator)(MPI_Comm* comm, int (*host_free)(MPI_Comm*));
  int (*free_operator)(MPI_Op* op, int (*host_free)(MPI_Op*));
  Counting (*counting)();
  void (*count)(const CountedCall& call);
  void (*count_wait)(const char* name, double seconds);
  int_form::Collectives int_forms;
  large_form::Collectives large_forms;
  int_form::Offers int_offers;
  large_form::Offers large_offers;
  RequestCalls request_calls;
};

Body own_body();

}  // namespace icc::core
