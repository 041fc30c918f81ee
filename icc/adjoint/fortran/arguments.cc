#include "icc/adjoint/fortran/arguments.h"

#include <array>
#include <cstring>
#include <string>
#include <utility>

#include "icc/adjoint/errors.h"
#include "icc/base/memory.h"
#include "icc/mpi/fortran.h"

#ifdef ICC_FORTRAN_FOR_OPEN_MPI
ICC_FORTRAN_SENTINEL(is_bottom, mpi_fortran_bottom, MPI_FORTRAN_BOTTOM)
ICC_FORTRAN_SENTINEL(is_in_place, mpi_fortran_in_place, MPI_FORTRAN_IN_PLACE)
ICC_FORTRAN_SENTINEL(ignores_one, mpi_fortran_status_ignore, MPI_FORTRAN_STATUS_IGNORE)
ICC_FORTRAN_SENTINEL(ignores_all, mpi_fortran_statuses_ignore, MPI_FORTRAN_STATUSES_IGNORE)
#else
// MPICH and its derivatives put MPI_BOTTOM, MPI_IN_PLACE and MPI_STATUS_IGNORE in one common block,
// and begin another with MPI_STATUSES_IGNORE.
ICC_FORTRAN_SENTINEL(is_bottom, mpipriv1, MPIPRIV1)
ICC_FORTRAN_SENTINEL(ignores_all, mpipriv2, MPIPRIV2)

static bool follows_bottom(void* address, int places) {
  return is_bottom(icc::core::displaced(static_cast<std::byte*>(address),
                                        -places * std::int64_t{sizeof(MPI_Fint)}));
}
static bool is_in_place(void* address) { return follows_bottom(address, 1); }
static bool ignores_one(void* address) { return follows_bottom(address, 2); }
#endif

namespace icc::ampi::fortran {
namespace {

constexpr std::size_t kMostUserFunctions = 64;

constinit std::array<UserFunction::Passed, kMostUserFunctions> user_functions{};
constinit Derivative::Passed latest_derivative = nullptr;

// MPI passes an operator no state, so each procedure has a function of its own.
template <std::size_t kIndex>
void call_user_function(void* in, void* inout, int* count, MPI_Datatype* type) {
  MPI_Fint handle = Type::to_fortran(*type);
  user_functions[kIndex](in, inout, count, &handle);
}

constexpr auto kCallers = []<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
  return std::array{call_user_function<kIndices>...};
}
(std::make_index_sequence<kMostUserFunctions>());

void call_derivative(void* in, void* in_derivative, void* inout, void* inout_derivative, int* count,
                     MPI_Datatype* type, MPI_Datatype* derivative_type) {
  MPI_Fint handle = Type::to_fortran(*type);
  MPI_Fint derivative_handle = Type::to_fortran(*derivative_type);
  latest_derivative(in, in_derivative, inout, inout_derivative, count, &handle, &derivative_handle);
}

}  // namespace

Buffer::operator void*() const {
  return is_in_place(passed) ? MPI_IN_PLACE : is_bottom(passed) ? MPI_BOTTOM : passed;
}

Statuses::operator MPI_Status*() const {
  if (ignores_one(passed)) return MPI_STATUS_IGNORE;
  return ignores_all(passed) ? MPI_STATUSES_IGNORE : reinterpret_cast<MPI_Status*>(passed);
}

UserFunction::operator MPI_User_function*() const {
  for (std::size_t index = 0; index < kMostUserFunctions; ++index) {
    if (user_functions[index] == nullptr) user_functions[index] = passed;
    if (user_functions[index] == passed) return kCallers[index];
  }
  throw UsageError(MPI_ERR_OP, "a program may make operators of at most " +
                                   std::to_string(kMostUserFunctions) +
                                   " procedures; make the rest with MPI_OP_CREATE");
}

// A program that has none passes 0, by reference. No procedure begins with four zero bytes.
Derivative::operator TLM_userFunctionF*() const {
  constexpr MPI_Fint kNone = 0;
  if (std::memcmp(reinterpret_cast<const void*>(passed), &kNone, sizeof kNone) == 0) return nullptr;
  latest_derivative = passed;
  return call_derivative;
}

}  // namespace icc::ampi::fortran
