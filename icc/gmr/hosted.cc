#include "icc/gmr/hosted.h"

#include "icc/addon/errors.h"
#include "icc/gmr/operators.h"

namespace icc::gmr {

using addon::check;

void access_through_host(const Access& access, int rank, MPI_Aint displacement, MPI_Win window) {
  const auto& [source, result, target, op] = access;
  MPI_Datatype remote = target.type().handle;
  if (!access.is_uniform()) {
    // MPI has no atomic call for mixed types. The flushes at least keep the order.
    check(MPI_Win_flush(rank, window));
    const Operand& local = source != nullptr ? *source : *result;
    check(source != nullptr ? MPI_Put(local.buffer, local.count, local.type().handle, rank,
                                      displacement, target.count, remote, window)
                            : MPI_Get(local.buffer, local.count, local.type().handle, rank,
                                      displacement, target.count, remote, window));
    return check(MPI_Win_flush(rank, window));
  }
  const TypeFacts& element = *target.type().element;
  check_host_operator(op, element);
  void* const in = source != nullptr ? source->buffer : nullptr;
  const int in_count = source != nullptr ? source->count : 0;
  MPI_Datatype in_type = source != nullptr ? source->type().handle : element.handle;
  if (result == nullptr)
    return check(MPI_Accumulate(in, in_count, in_type, rank, displacement, target.count, remote, op,
                                window));
  if (source != nullptr && target.count == 1 && remote == element.handle && in_type == remote &&
      result->type().handle == remote) {
    return check(MPI_Fetch_and_op(in, result->buffer, remote, rank, displacement, op, window));
  }
  check(MPI_Get_accumulate(in, in_count, in_type, result->buffer, result->count,
                           result->type().handle, rank, displacement, target.count, remote, op,
                           window));
}

}  // namespace icc::gmr
