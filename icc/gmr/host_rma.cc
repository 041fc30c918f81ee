#include "icc/gmr/host_rma.h"

#include <array>
#include <atomic>

#include "icc/mpi/guard.h"

namespace icc::gmr {
namespace {

using mpi::check;

struct PassedTrial {
  MPI_Op op;
  const HostType* element;
  const PassedTrial* next;
};
constinit std::atomic<const PassedTrial*> passed_trials = nullptr;

// MPICH 4.0 compares unsigned numbers as if they had signs, and Open MPI 4's sums of short integers
// saturate. So each operator is tried once on each integer type, on enough to reach vector code.
void check_host_operator(const Access& access, const HostType& element) {
  if (!access.combines() || !element.meaning.is_integer()) return;
  for (const PassedTrial* trial = passed_trials; trial != nullptr; trial = trial->next) {
    if (trial->op == access.op && trial->element == &element) return;
  }
  using Sample = std::array<std::byte, 264>;
  alignas(8) Sample in{};
  alignas(8) Sample hosts{};
  for (std::size_t index = 0; index < in.size(); ++index) {
    in[index] = static_cast<std::byte>(151 * index + 7);
    hosts[index] = static_cast<std::byte>(index * index + 100);
  }
  Sample ours = hosts;
  access.combine(in.data(), ours.data(), in.size());
  const auto count = static_cast<int>(std::ssize(in) / element.size);
  check(MPI_Reduce_local(in.data(), hosts.data(), count, element.handle, access.op));
  if (hosts != ours) {
    throw mpi::UsageError(
        MPI_ERR_OP,
        "this MPI gets the operator wrong on " + name_of(element) +
            ", and the region needs its one-sided calls; use int or long, or a newer MPI");
  }
  auto* const trial = new PassedTrial{access.op, &element, nullptr};
  while (!passed_trials.compare_exchange_weak(trial->next, trial)) {
  }
}

}  // namespace

std::string name_of(const HostType& type) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(type.handle, name.data(), &length);
  return name.data();
}

void access_through_host(const Access& access, int rank, MPI_Aint displacement, MPI_Win window) {
  const auto& [source, result, target, op, kernel] = access;
  MPI_Datatype remote = target.type.handle;
  if (!access.is_uniform()) {
    // MPI has no atomic call for mixed types. The flushes at least keep the order.
    check(MPI_Win_flush(rank, window));
    const Operand& local = source != nullptr ? *source : *result;
    check(source != nullptr ? MPI_Put(local.buffer, local.count, local.type.handle, rank,
                                      displacement, target.count, remote, window)
                            : MPI_Get(local.buffer, local.count, local.type.handle, rank,
                                      displacement, target.count, remote, window));
    return check(MPI_Win_flush(rank, window));
  }
  const HostType& element = *target.type.element;
  check_host_operator(access, element);
  void* const in = source != nullptr ? source->buffer : nullptr;
  const int in_count = source != nullptr ? source->count : 0;
  MPI_Datatype in_type = source != nullptr ? source->type.handle : element.handle;
  if (result == nullptr)
    return check(MPI_Accumulate(in, in_count, in_type, rank, displacement, target.count, remote, op,
                                window));
  if (source != nullptr && target.count == 1 && remote == element.handle && in_type == remote &&
      result->type.handle == remote) {
    return check(MPI_Fetch_and_op(in, result->buffer, remote, rank, displacement, op, window));
  }
  check(MPI_Get_accumulate(in, in_count, in_type, result->buffer, result->count,
                           result->type.handle, rank, displacement, target.count, remote, op,
                           window));
}

}  // namespace icc::gmr
