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

#define ICC_POINTER(Name, name, NAME, parameters, ...) int(*name) parameters;

namespace int_form {
using namespace any_form;
using Count = int;
using Counts = const int*;
using Displacements = const int*;
struct Collectives {
  ICC_INT_FORMS(ICC_POINTER, ICC_POINTER)
};
extern const Collectives kCollectives;
}  // namespace int_form

namespace large_form {  // MPI 4's MPI_X_c.
using namespace any_form;
using Count = MPI_Count;
using Counts = const MPI_Count*;
using Displacements = const MPI_Aint*;
struct Collectives {
  ICC_LARGE_FORMS(ICC_POINTER, ICC_POINTER)
};
extern const Collectives kCollectives;
}  // namespace large_form

// A call of a kind that the drop-in only counts.
struct CountedCall {
  const char* name;
  Reason reason;
  std::optional<std::int64_t> bytes;
  double seconds;
};

enum class Counting : std::uint8_t { on, off, off_for_good };

// The two libraries may be of different releases, and tell tables apart by their size alone.
struct Body {
  int (*start)();
  void (*finish)();
  int (*precede_attribute)(MPI_Comm comm);
  int (*connect_child)(MPI_Comm comm, MPI_Comm made, bool is_duplicate);
  int (*free_communicator)(MPI_Comm* comm, int (*host_free)(MPI_Comm*));
  int (*free_operator)(MPI_Op* op, int (*host_free)(MPI_Op*));
  Counting (*counting)();
  void (*count)(const CountedCall& call);
  int_form::Collectives int_forms;
  large_form::Collectives large_forms;
};

Body own_body();

}  // namespace icc::core
