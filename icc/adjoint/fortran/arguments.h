// Each class here takes one kind of argument as Fortran passes it, converts to what the C function
// takes, and writes back any result at the end of the call.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "ampi/tangent.h"

namespace icc::ampi::fortran {

static_assert(std::is_same_v<MPI_Fint, int>, "icc: Fortran's INTEGER must be a C int");

template <typename T>
struct Value {
  using Passed = const T*;
  operator T() const { return *passed; }
  Passed passed;
};

template <typename T>
struct Array {
  using Passed = T*;
  operator T*() const { return passed; }
  Passed passed;
};

using Integer = Value<int>;
using Integers = Array<int>;
using Address = Value<MPI_Aint>;
using Addresses = Array<MPI_Aint>;

struct Buffer {
  using Passed = void*;
  operator void*() const;
  Passed passed;
};

// The C function does not look at it.
struct Ignored {
  using Passed = void*;
  template <typename T>
  operator T*() const {
    return static_cast<T*>(passed);
  }
  Passed passed;
};

// One or several. The hosts lay them out as in C.
struct Statuses {
  using Passed = MPI_Fint*;
  operator MPI_Status*() const;
  Passed passed;
};

// Under MPICH all handles are ints, and the conversions are macros.
#define ICC_HANDLE(Name, C, Kind)                                             \
  struct Name {                                                               \
    using Passed = const MPI_Fint*;                                           \
    using Handle = C;                                                         \
    static C to_c(MPI_Fint handle) { return MPI_##Kind##_f2c(handle); }       \
    static MPI_Fint to_fortran(C handle) { return MPI_##Kind##_c2f(handle); } \
    operator C() const { return to_c(*passed); }                              \
    Passed passed;                                                            \
  };
ICC_HANDLE(Comm, MPI_Comm, Comm)
ICC_HANDLE(Group, MPI_Group, Group)
ICC_HANDLE(Type, MPI_Datatype, Type)
ICC_HANDLE(Op, MPI_Op, Op)
ICC_HANDLE(Request, MPI_Request, Request)
#undef ICC_HANDLE

// A handle that the call makes. If that fails, the program's variable stays as it was.
template <typename Kind>
class Made {
 public:
  using Passed = MPI_Fint*;
  Made(Passed passed) : passed_(passed) {}
  ~Made() {
    if (handle_ != Handle{}) *passed_ = Kind::to_fortran(handle_);
  }
  Made(const Made&) = delete;
  Made& operator=(const Made&) = delete;

  operator typename Kind::Handle *() { return &handle_; }

 private:
  using Handle = typename Kind::Handle;

  Passed passed_;
  Handle handle_{};
};

// Handles that the call reads, and may change.
template <typename Kind>
class Handles {
 public:
  using Passed = MPI_Fint*;
  Handles(Passed passed, int count = 1) : passed_(passed), handles_(std::max(count, 0)) {
    std::transform(passed, passed + handles_.size(), handles_.begin(), Kind::to_c);
  }
  ~Handles() {
    for (const auto& handle : handles_) {
      // An array of types may be a constant.
      if (const MPI_Fint now = Kind::to_fortran(handle); now != *passed_) *passed_ = now;
      ++passed_;
    }
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;

  operator typename Kind::Handle *() { return handles_.data(); }

 private:
  Passed passed_;
  std::vector<typename Kind::Handle> handles_;
};

// Fortran's procedures take their datatypes as integers, so C functions stand in for them.
struct UserFunction {
  using Passed = void (*)(void*, void*, int*, MPI_Fint*);
  operator MPI_User_function*() const;  // Throws if the program has too many.
  Passed passed;
};

// It serves until the next is converted.
struct Derivative {
  using Passed = void (*)(void*, void*, void*, void*, int*, MPI_Fint*, MPI_Fint*);
  operator TLM_userFunctionF*() const;
  Passed passed;
};

}  // namespace icc::ampi::fortran
