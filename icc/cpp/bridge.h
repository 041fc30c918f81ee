// What the inline C++ interface asks of the library. Programs do not use it themselves, but their
// binaries do, so values and layouts here never change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

#include "iCC_group.h"

namespace icc::core {
class HostType;
class NamedTable;
struct PackedNumbers;
struct TypeStorage;
}  // namespace icc::core

namespace icc::detail {

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  reduce_scatter_block,
  reduce_scatter,
  alltoall,
  alltoallv,
  scan,
  exscan,
};

enum class Element : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  float16,
  bfloat16,
  other = 255,
};

enum class Operator : std::uint8_t { sum, prod, min, max, band, bor, bxor, land, lor, lxor };

struct Numbers {
  const long* data;
  long size;
};

// Sizes, counts and displacements are in elements.
struct Layout {
  Numbers counts;
  Numbers displacements;
};

struct Buffer {
  const void* data = nullptr;
  long size = 0;
};

struct Call {
  Collective collective = Collective::barrier;
  long root = 0;
  iCC_g_Datatype type = nullptr;
  iCC_g_Op op = nullptr;
  Buffer input{};
  Buffer output{};
  const Layout* layouts = nullptr;  // The input's and the output's, if blocks may be uneven.
};

// A program's own operator. `apply` sets inout[i] = in[i] op inout[i].
struct Closure {
  void (*apply)(const void* in, void* inout, long count, const void* state);
  void (*destroy)(const void* state);  // May be null.
  const void* state;
  bool commutative;
};

// A container that takes a message's length. `resize` returns where its elements then lie.
struct Resizable {
  void* container;
  void* (*resize)(void* container, long count);
};

struct HaloCall {
  Buffer array;
  iCC_g_Datatype type;
  Numbers extents;
  Numbers widths;
  bool corners;
};

using Kernel = void (*)(const std::byte* left, const std::byte* right, std::byte* out,
                        std::int64_t count, const void* context);

}  // namespace icc::detail

#pragma GCC visibility push(default)
extern "C" {

long iCC_detail_run(const icc::detail::Call* call, iCC_g_Comm comm);
long iCC_detail_start(const icc::detail::Call* call, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_detail_prepare(const icc::detail::Call* call, iCC_g_Comm comm, iCC_g_Request* request);
long iCC_detail_restart(const icc::detail::Call* call, iCC_g_Request request);

long iCC_detail_receive_resized(const icc::detail::Resizable* out, iCC_g_Datatype type, long source,
                                long tag, iCC_g_Comm comm, iCC_g_Status* status);
long iCC_detail_start_halo(const icc::detail::HaloCall* call, iCC_g_Comm comm,
                           iCC_g_Request* request);
long iCC_detail_prepare_halo(const icc::detail::HaloCall* call, iCC_g_Comm comm,
                             iCC_g_Request* request);

// For the drop-in: fills in its table of functions, if that has this library's size.
bool iCC_detail_drop_in(void* body, long size);

// These two give handles that last as long as the process.
iCC_g_Datatype iCC_detail_datatype(icc::detail::Element element, long size);
iCC_g_Op iCC_detail_operator(icc::detail::Operator op);

// It owns the state from now on. Free it with iCC_g_Op_free.
long iCC_detail_closure(const icc::detail::Closure* closure, iCC_g_Datatype type, iCC_g_Op* op);

// What ICC_VERIFY calls such an operator. The text must last as long as that does.
void iCC_detail_label(iCC_g_Op op, const char* label);

// The caller's row or column, which `comm` owns. See Communicator::row().
long iCC_detail_line(iCC_g_Comm comm, bool column, iCC_g_Comm* line);

// The rest are for the optional libraries. Settings count only while the library runs.
bool iCC_detail_verifies();
bool iCC_detail_avoids_shared_memory();

// For a thread that polls: offers its core to any rank that may be waiting for it.
void iCC_detail_yield();

// Collective. Sets the MPI_Comm at `made` to a new one with the same members.
long iCC_detail_host_comm(iCC_g_Comm comm, void* made);

// The buffers are disjoint, and part of a copy of `whole` bytes.
void iCC_detail_copy(void* to, const void* from, long bytes, long whole);

// Sets inout[i] = in[i] op inout[i]. The operator must be one for that type.
void iCC_detail_combine(icc::detail::Operator op, iCC_g_Datatype type, const void* in, void* inout,
                        long count);

// MPI's datatypes, which need only MPI to be running. Handles are passed by address.
extern icc::core::NamedTable* const iCC_detail_named_types;
const icc::core::HostType* iCC_detail_decode(const void* type, icc::core::TypeStorage* storage,
                                             std::exception_ptr* failure);
bool iCC_detail_packed_numbers(const void* type, icc::core::PackedNumbers* numbers,
                               std::exception_ptr* failure);

// These move the first `bytes` of an array's packed form, and are false if memory runs out.
bool iCC_detail_pack(const icc::core::HostType* type, const void* array, long bytes, void* packed);
bool iCC_detail_unpack(const icc::core::HostType* type, void* array, long bytes,
                       const void* packed);

// For packed elements, with `type` as its context. Null unless an accumulate may use the operator.
icc::detail::Kernel iCC_detail_kernel(const void* op, const icc::core::HostType* type);
}
#pragma GCC visibility pop
