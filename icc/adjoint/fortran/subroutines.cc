// Fortran's subroutines, made from one table.
#define AMPI_FORTRANCOMPATIBLE
#include <array>
#include <cstddef>
#include <cstring>

#include "ampi/ampi.h"
#include "icc/adjoint/errors.h"
#include "icc/adjoint/fortran/arguments.h"
#include "icc/adjoint/session.h"
#include "icc/mpi/fortran.h"

using namespace icc::ampi;
using namespace icc::ampi::fortran;

namespace {

// Starting sets the active types, which the call may name, so it comes before any conversion.
template <typename Call>
int run(const char* subroutine, Call call) {
  int code = MPI_SUCCESS;
  const int conversion = guarded(subroutine, MPI_COMM_WORLD, [&] {
    session();
    code = call();
  });
  return conversion != MPI_SUCCESS ? conversion : code;
}

// In Fortran the address of the buffer is not returned.
int detach(void* /*buffer*/, int* size) {
  void* address = nullptr;
  return AMPI_Buffer_detach(&address, size);
}

}  // namespace

// A list of parameters is a sequence of (kind, name), or (kind, name, length). Two macros take
// turns to walk along it.
// clang-format off
#define ICC_END(...) ICC_PASTE_END(__VA_ARGS__)
#define ICC_PASTE_END(...) __VA_ARGS__##_END

#define ICC_DECLARE_A(Kind, name, ...) Kind::Passed name, ICC_DECLARE_B
#define ICC_DECLARE_B(Kind, name, ...) Kind::Passed name, ICC_DECLARE_A
#define ICC_DECLARE_A_END
#define ICC_DECLARE_B_END

#define ICC_CONVERT_FIRST(Kind, ...) Kind{__VA_ARGS__} ICC_CONVERT_A
#define ICC_CONVERT_A(Kind, ...) , Kind{__VA_ARGS__} ICC_CONVERT_B
#define ICC_CONVERT_B(Kind, ...) , Kind{__VA_ARGS__} ICC_CONVERT_A
#define ICC_CONVERT_A_END
#define ICC_CONVERT_B_END

#define ICC_SUBROUTINE(name, function, parameters)                                         \
  ICC_FORTRAN_EXPORT void name##_(ICC_END(ICC_DECLARE_A parameters) MPI_Fint* ierror) {    \
    *ierror = run(#name, [&] { return function(ICC_END(ICC_CONVERT_FIRST parameters)); }); \
  }

// A list's parameter `each` is ALONE, or TWINNED where a derivative follows each buffer, datatype,
// array of displacements and operator.
#define ALONE(Kind, name, ...) (Kind, name)
#define TWINNED(Kind, name, Twin) (Kind, name) (Twin, name##_twin)

#define BUFFER(each, name) each(Buffer, name, Buffer)
#define TYPE(each, name) each(Type, name, Type)
#define DATA(each, name) BUFFER(each, name) (Integer, name##_count) TYPE(each, name##_type)
#define BLOCKS(each) BUFFER(each, blocks) (Integers, counts) each(Integers, places, Integers) TYPE(each, type)
#define COMM (Comm, comm)
#define ROOTED (Integer, root) COMM

#define SEND(each) DATA(each, data) (Integer, peer) (Integer, tag) (Integer, pairing) COMM
#define RECEIVE(each) SEND(each) (Statuses, status)
#define START(each) SEND(each) (Made<Request>, request)
#define WAIT(each) (Handles<Request>, request) (Statuses, status)
#define WAIT_FOR_BUFFER (Handles<Request>, request) (Buffer, buffer) (Statuses, status)
#define WAIT_ALL(each) (Integer, count) (Handles<Request>, requests, *count) (Statuses, statuses)
#define BARRIER(each) COMM
#define BCAST(each) DATA(each, data) ROOTED
#define GATHER(each) DATA(each, in) DATA(each, out) ROOTED
#define ALLGATHER(each) DATA(each, in) DATA(each, out) COMM
#define GATHERV(each) DATA(each, in) BLOCKS(each) ROOTED
#define SCATTERV(each) BLOCKS(each) DATA(each, out) ROOTED
#define ALLGATHERV(each) DATA(each, in) BLOCKS(each) COMM
#define OPERANDS(each) BUFFER(each, in) BUFFER(each, out) (Integer, count) TYPE(each, type) each(Op, op, Derivative)
#define REDUCE(each) OPERANDS(each) ROOTED
#define ALLREDUCE(each) OPERANDS(each) COMM

// Requests hold nothing yet at an Awaitall, and may hold anything by the time of a reverse call.
#define AWAIT_ALL(each) (Integer, count) (Ignored, requests) (Ignored, statuses)
#define BW_START SEND(ALONE) (Ignored, request)
#define BW_WAIT (Ignored, request) (Ignored, status)
#define BW_WAIT_FOR_BUFFER (Ignored, request) (Buffer, buffer) (Ignored, status)
#define BW_WAIT_ALL AWAIT_ALL(ALONE)

// The families of subroutines.
#define ICC_FORWARD(name, Name, list)                            \
  ICC_SUBROUTINE(ampi_##name, AMPI_##Name, list(ALONE))          \
  ICC_SUBROUTINE(tls_ampi_##name, TLS_AMPI_##Name, list(TWINNED)) \
  ICC_SUBROUTINE(fw_ampi_##name, FW_AMPI_##Name, list(ALONE))
#define ICC_WITH_REQUEST(name, Name, list, reverse_list) \
  ICC_FORWARD(name, Name, list)                          \
  ICC_SUBROUTINE(bw_ampi_##name, BW_AMPI_##Name, reverse_list)
#define ICC_MOVEMENT(name, Name, list) ICC_WITH_REQUEST(name, Name, list, list(ALONE))
#define ICC_REDUCTION(name, Name, list)                         \
  ICC_FORWARD(name, Name, list)                                 \
  ICC_SUBROUTINE(fws_ampi_##name, FWS_AMPI_##Name, list(ALONE)) \
  ICC_SUBROUTINE(bws_ampi_##name, BWS_AMPI_##Name, list(TWINNED))
#define ICC_COMMUNICATOR(name, Name, parameters)                  \
  ICC_SUBROUTINE(ampi_##name, AMPI_##Name, parameters)            \
  ICC_SUBROUTINE(ampi_##name##_nt, AMPI_##Name##_NT, parameters)  \
  ICC_SUBROUTINE(tls_ampi_##name, TLS_AMPI_##Name, parameters)    \
  ICC_SUBROUTINE(tls_ampi_##name##_nt, TLS_AMPI_##Name##_NT, parameters)

// The table.
ICC_MOVEMENT(send, Send, SEND)
ICC_MOVEMENT(bsend, Bsend, SEND)
ICC_MOVEMENT(rsend, Rsend, SEND)
ICC_MOVEMENT(recv, Recv, RECEIVE)
ICC_WITH_REQUEST(isend, Isend, START, BW_START)
ICC_WITH_REQUEST(irecv, Irecv, START, BW_START)
ICC_WITH_REQUEST(wait, Wait, WAIT, BW_WAIT)
ICC_WITH_REQUEST(waitall, Waitall, WAIT_ALL, BW_WAIT_ALL)
ICC_WITH_REQUEST(awaitall, Awaitall, AWAIT_ALL, BW_WAIT_ALL)
ICC_SUBROUTINE(ampi_wait_st, AMPI_Wait_ST, WAIT_FOR_BUFFER)
ICC_SUBROUTINE(fw_ampi_wait_st, FW_AMPI_Wait_ST, WAIT_FOR_BUFFER)
ICC_SUBROUTINE(bw_ampi_wait_st, BW_AMPI_Wait_ST, BW_WAIT_FOR_BUFFER)
ICC_MOVEMENT(barrier, Barrier, BARRIER)
ICC_MOVEMENT(bcast, Bcast, BCAST)
ICC_MOVEMENT(gather, Gather, GATHER)
ICC_MOVEMENT(scatter, Scatter, GATHER)
ICC_MOVEMENT(allgather, Allgather, ALLGATHER)
ICC_MOVEMENT(gatherv, Gatherv, GATHERV)
ICC_MOVEMENT(scatterv, Scatterv, SCATTERV)
ICC_MOVEMENT(allgatherv, Allgatherv, ALLGATHERV)
ICC_REDUCTION(reduce, Reduce, REDUCE)
ICC_REDUCTION(allreduce, Allreduce, ALLREDUCE)
ICC_COMMUNICATOR(comm_dup, Comm_dup, COMM (Made<Comm>, made))
ICC_COMMUNICATOR(comm_split, Comm_split, COMM (Integer, color) (Integer, key) (Made<Comm>, made))
ICC_COMMUNICATOR(comm_create, Comm_create, COMM (Group, group) (Made<Comm>, made))
ICC_COMMUNICATOR(comm_free, Comm_free, (Handles<Comm>, comm))
ICC_SUBROUTINE(ampi_comm_size, AMPI_Comm_size, COMM (Integers, size))
ICC_SUBROUTINE(ampi_comm_rank, AMPI_Comm_rank, COMM (Integers, rank))
ICC_SUBROUTINE(ampi_pack_size, AMPI_Pack_size, (Integer, count) (Type, type) COMM (Integers, size))
ICC_SUBROUTINE(ampi_buffer_attach, AMPI_Buffer_attach, (Buffer, buffer) (Integer, size))
ICC_SUBROUTINE(ampi_buffer_attach_nt, AMPI_Buffer_attach_NT, (Buffer, buffer) (Integer, size))
ICC_SUBROUTINE(ampi_buffer_detach, detach, (Buffer, buffer) (Integers, size))
ICC_SUBROUTINE(ampi_buffer_detach_nt, detach, (Buffer, buffer) (Integers, size))
ICC_SUBROUTINE(ampi_type_contiguous_nt, AMPI_Type_contiguous_NT,
               (Integer, count) (Type, type) (Made<Type>, made))
ICC_SUBROUTINE(ampi_type_create_struct_nt, AMPI_Type_create_struct_NT,
               (Integer, count) (Integers, lengths) (Addresses, places) (Handles<Type>, types, *count)
               (Made<Type>, made))
ICC_SUBROUTINE(ampi_type_create_resized_nt, AMPI_Type_create_resized_NT,
               (Type, type) (Address, lower_bound) (Address, extent) (Made<Type>, made))
ICC_SUBROUTINE(ampi_type_commit_nt, AMPI_Type_commit_NT, (Handles<Type>, type))
ICC_SUBROUTINE(ampi_type_free_nt, AMPI_Type_free_NT, (Handles<Type>, type))
ICC_SUBROUTINE(ampi_op_create_nt, AMPI_Op_create_NT,
               (UserFunction, function) (Integer, commutes) (Made<Op>, made))
ICC_SUBROUTINE(ampi_op_free_nt, AMPI_Op_free_NT, (Handles<Op>, op))
// clang-format on

// The rest have other parameters than their C functions.

ICC_FORTRAN_EXPORT void ampi_init_(MPI_Fint* ierror) { *ierror = AMPI_Init(nullptr, nullptr); }
ICC_FORTRAN_EXPORT void ampi_init_nt_(MPI_Fint* ierror) {
  *ierror = AMPI_Init_NT(nullptr, nullptr);
}
ICC_FORTRAN_EXPORT void ampi_finalize_(MPI_Fint* ierror) {
  *ierror = AMPI_Finalize(nullptr, nullptr);
}
ICC_FORTRAN_EXPORT void ampi_finalize_nt_(MPI_Fint* ierror) { *ierror = AMPI_Finalize_NT(); }

ICC_FORTRAN_EXPORT void adtool_ampi_turn_(void* buffer, void* adjoint) {
  ADTOOL_AMPI_Turn(Buffer{buffer}, Buffer{adjoint});
}

// The compiler adds the length of the program's string, which is padded with blanks.
ICC_FORTRAN_EXPORT void ampi_get_processor_name_(char* name, MPI_Fint* length, MPI_Fint* ierror,
                                                 std::size_t room) {
  std::array<char, MPI_MAX_PROCESSOR_NAME> text{};
  *ierror = AMPI_Get_processor_name(text.data(), length);
  std::memset(name, ' ', room);
  std::memcpy(name, text.data(), std::min(std::strlen(text.data()), room));
}
