// The MPI functions that the drop-in needs to take the blocking collectives.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "icc/backend/entry_point.h"
#include "icc/mpi/host.h"
#include "icc/mpi/host_check.h"

// Null unless the program is linked with libicc.
extern "C" [[gnu::weak, gnu::visibility("default")]] bool iCC_detail_drop_in(void* body, long size);

using namespace icc::core;
using icc::mpi::kSimulated;

namespace {

bool is_defined_here(const char* function) {
  Dl_info own{};
  Dl_info first{};
  return dladdr(reinterpret_cast<void*>(is_defined_here), &own) != 0 &&
         dladdr(dlsym(RTLD_DEFAULT, function), &first) != 0 && first.dli_fbase == own.dli_fbase;
}

#define ICC_NAME(Name, ...) "MPI_" #Name,
Precedence find_precedence() {
  if (kSimulated) return {};
  return {std::ranges::all_of(std::array{ICC_COMPLETIONS(ICC_NAME)}, is_defined_here),
          std::ranges::all_of(std::array{ICC_OTHER_REQUEST_CALLS(ICC_NAME) "MPI_Op_free"},
                              is_defined_here)};
}

// Before the program can pass a handle of another MPI to anything.
__attribute__((constructor)) void check_host_on_loading() {
  icc::mpi::stop_under_wrong_host("libicc_mpi");
}

template <typename Initialise>
int initialise_and_start(Initialise initialise) {
  icc::mpi::stop_under_wrong_host("libicc_mpi");  // An interpreter loads its MPI late.
  const int result = initialise();
  return result == MPI_SUCCESS ? body().start(find_precedence()) : result;
}

}  // namespace

constinit std::atomic<const Body*> icc::core::chosen_body = nullptr;

const Body& icc::core::body() {
  static const Body kChosen = [] {
    Body chosen = own_body();
    if (iCC_detail_drop_in != nullptr) iCC_detail_drop_in(&chosen, sizeof chosen);
    return chosen;
  }();
  if (chosen_body.load(std::memory_order_relaxed) == nullptr) chosen_body = &kChosen;
  return kChosen;
}

ICC_ENTRY_POINT MPI_Init(int* argc, char*** argv) {
  return initialise_and_start([&] { return next_or_host("MPI_Init", PMPI_Init)(argc, argv); });
}

ICC_ENTRY_POINT MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return initialise_and_start([&] {
    return next_or_host("MPI_Init_thread", PMPI_Init_thread)(argc, argv, required, provided);
  });
}

ICC_ENTRY_POINT MPI_Finalize() {
  if (kSimulated) body().finish();  // Elsewhere an attribute of MPI_COMM_SELF does this.
  return next_or_host("MPI_Finalize", PMPI_Finalize)();
}

// Every rank of `comm` must come this way, so each of these has a Fortran form too.
#define ICC_CONSTRUCTOR(Name, is_duplicate, parameters, arguments)                           \
  ICC_ENTRY_POINT MPI_##Name parameters {                                                    \
    static const auto kNext = next_or_host("MPI_" #Name, PMPI_##Name);                       \
    const int result = kNext arguments;                                                      \
    return result == MPI_SUCCESS ? body().connect_child(comm, *made, is_duplicate) : result; \
  }

// clang-format off
ICC_CONSTRUCTOR(Comm_dup, true, (MPI_Comm comm, MPI_Comm* made), (comm, made))
ICC_CONSTRUCTOR(Comm_dup_with_info, true, (MPI_Comm comm, MPI_Info info, MPI_Comm* made),
                (comm, info, made))
ICC_CONSTRUCTOR(Comm_create, false, (MPI_Comm comm, MPI_Group group, MPI_Comm* made),
                (comm, group, made))
ICC_CONSTRUCTOR(Comm_split, false, (MPI_Comm comm, int color, int key, MPI_Comm* made),
                (comm, color, key, made))
ICC_CONSTRUCTOR(Comm_split_type, false,
                (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made),
                (comm, type, key, info, made))
ICC_CONSTRUCTOR(Cart_create, false,
                (MPI_Comm comm, int count, const int* lengths, const int* wraps, int reorders,
                 MPI_Comm* made),
                (comm, count, lengths, wraps, reorders, made))
ICC_CONSTRUCTOR(Cart_sub, false, (MPI_Comm comm, const int* kept, MPI_Comm* made),
                (comm, kept, made))
// clang-format on

ICC_ENTRY_POINT MPI_Comm_free(MPI_Comm* comm) {
  static const auto kNext = next_or_host("MPI_Comm_free", PMPI_Comm_free);
  return body().free_communicator(comm, kNext);
}

ICC_ENTRY_POINT MPI_Comm_disconnect(MPI_Comm* comm) {
  return body().free_communicator(comm, next_or_host("MPI_Comm_disconnect", PMPI_Comm_disconnect));
}

ICC_ENTRY_POINT MPI_Comm_set_attr(MPI_Comm comm, int key, void* value) {
  static const auto kNext = next_or_host("MPI_Comm_set_attr", PMPI_Comm_set_attr);
  const int result = body().precede_attribute(comm);
  return result == MPI_SUCCESS ? kNext(comm, key, value) : result;
}

ICC_ENTRY_POINT MPI_Op_free(MPI_Op* op) {
  static const auto kNext = next_or_host("MPI_Op_free", PMPI_Op_free);
  return body().free_operator(op, kNext);
}

#define ICC_INT_FORM(Name, name, NAME, parameters, arguments, ...)        \
  ICC_ENTRY_POINT MPI_##Name parameters {                                 \
    return Forward<&Body::int_forms, &Collectives::name>::call arguments; \
  }
#define ICC_LARGE_FORM(Name, name, NAME, parameters, arguments, ...)        \
  ICC_ENTRY_POINT MPI_##Name##_c parameters {                               \
    return Forward<&Body::large_forms, &Collectives::name>::call arguments; \
  }

namespace icc::core::int_form {
ICC_INT_FORMS(ICC_INT_FORM, ICC_INT_FORM)
}

namespace icc::core::large_form {
ICC_LARGE_FORMS(ICC_LARGE_FORM, ICC_LARGE_FORM)
}
