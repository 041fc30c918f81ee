#include "icc/torch/native/calls.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace icc::torch {
namespace {

constexpr auto kOperations =
    std::to_array<std::string_view>({"sum", "product", "min", "max", "band", "bor", "bxor"});

struct Datatype {
  std::string_view name;
  iCC_g_Datatype handle;
  std::array<iCC_g_Op, kOperations.size()> operators;
};

const auto& datatypes() {
  using Operators = decltype(Datatype::operators);
  static const Operators kSingle{iCC_g_SSUM, iCC_g_SPROD, iCC_g_SMIN, iCC_g_SMAX};
  static const Operators kInteger{iCC_g_ISUM, iCC_g_IPROD, iCC_g_IMIN, iCC_g_IMAX,
                                  iCC_g_BAND, iCC_g_BOR,   iCC_g_BXOR};
  static const auto kAll = std::to_array<Datatype>({
      {"float64", iCC_g_DOUBLE, {iCC_g_DSUM, iCC_g_DPROD, iCC_g_DMIN, iCC_g_DMAX}},
      {"float32", iCC_g_FLOAT, kSingle},
      {"float16", iCC_g_FLOAT16, kSingle},
      {"bfloat16", iCC_g_BFLOAT16, kSingle},
      {"int8", iCC_g_INT8, kInteger},
      {"int16", iCC_g_INT16, kInteger},
      {"int32", iCC_g_INT32, kInteger},
      {"int64", iCC_g_INT64, kInteger},
      {"uint8", iCC_g_UINT8, kInteger},
      {"uint16", iCC_g_UINT16, kInteger},
      {"uint32", iCC_g_UINT32, kInteger},
      {"uint64", iCC_g_UINT64, kInteger},
  });
  return kAll;
}

long start_reduction(const Call& call, long* counts, iCC_g_Request* request) {
  const Datatype& type = datatypes()[call.reduction / std::ssize(kOperations)];
  iCC_g_Op op = type.operators[call.reduction % std::ssize(kOperations)];
  auto* const comm = std::bit_cast<iCC_g_Comm>(call.comm);
  auto* const in = std::bit_cast<void*>(call.input);
  auto* const out = std::bit_cast<void*>(call.output);
  if (call.kind == Kind::allreduce)
    return iCC_g_Iallreduce(in, out, call.count, type.handle, op, comm, request);
  if (call.kind == Kind::reduce)
    return iCC_g_Ireduce(in, out, call.count, type.handle, op, call.peer, comm, request);
  if (call.kind == Kind::reduce_scatter)
    return iCC_g_Ireduce_scatter(in, out, counts, type.handle, op, comm, request);
  return iCC_g_Ireduce_scatter_block(in, out, call.count, type.handle, op, comm, request);
}

}  // namespace

long start(const Call& call, iCC_g_Status* status, iCC_g_Request* request) {
  auto* const comm = std::bit_cast<iCC_g_Comm>(call.comm);
  auto* const in = std::bit_cast<void*>(call.input);
  auto* const out = std::bit_cast<void*>(call.output);
  iCC_g_Datatype byte = iCC_g_BYTE;
  const auto list = [&](int index) {
    long ranks = 0;
    if (index > 0) iCC_g_Comm_size(comm, &ranks);
    return const_cast<long*>(reinterpret_cast<const long*>(&call + 1)) + index * ranks;
  };
  switch (call.kind) {
    case Kind::barrier:
      return iCC_g_Ibarrier(comm, request);
    case Kind::bcast:
      return iCC_g_Ibcast(out, call.count, byte, call.peer, comm, request);
    case Kind::gatherv:
      return iCC_g_Igatherv(in, call.count, byte, out, list(0), list(1), byte, call.peer, comm,
                            request);
    case Kind::scatterv:
      return iCC_g_Iscatterv(in, list(0), list(1), byte, out, call.count, byte, call.peer, comm,
                             request);
    case Kind::allgather:
      return iCC_g_Iallgather(in, call.count, byte, out, call.count, byte, comm, request);
    case Kind::allgatherv:
      return iCC_g_Iallgatherv(in, call.count, byte, out, list(0), list(1), byte, comm, request);
    case Kind::alltoallv:
      return iCC_g_Ialltoallv(in, list(0), list(1), byte, out, list(2), list(3), byte, comm,
                              request);
    case Kind::send:
      return iCC_g_Isend(in, call.count, byte, call.peer, call.reduction, comm, request);
    case Kind::receive:
      return iCC_g_Irecv(out, call.count, byte, call.peer < 0 ? iCC_g_ANY_SOURCE : call.peer,
                         call.reduction, comm, status, request);
    default:
      return start_reduction(call, list(0), request);
  }
}

}  // namespace icc::torch

long icc_torch_reduction(const char* datatype, const char* operation) {
  using namespace icc::torch;
  const auto* const type = std::ranges::find(datatypes(), datatype, &Datatype::name);
  const long op = std::ranges::find(kOperations, operation) - kOperations.begin();
  if (type == datatypes().end() || op == std::ssize(kOperations) || type->operators[op] == nullptr)
    return -1;
  return (type - datatypes().begin()) * std::ssize(kOperations) + op;
}
