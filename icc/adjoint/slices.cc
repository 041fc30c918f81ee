#include "icc/adjoint/slices.h"

#include <deque>
#include <vector>

#include "icc/adjoint/movement.h"
#include "icc/adjoint/temporaries.h"

namespace icc::ampi {
void reduce_in_slices(const std::shared_ptr<Shadow>& shadow, std::span<const Operand> operands,
                      int count, Root root, const Combine& combine) {
  const int ranks = shadow->comm().size();
  const int rank = shadow->comm().rank();
  const AMPI_CallCode code = root ? AMPI_REDUCE : AMPI_ALLREDUCE;
  std::vector<int> counts(ranks);
  std::vector<int> starts(ranks);
  for (int slice = 0; slice < ranks; ++slice) {
    counts[slice] = count / ranks + (slice < count % ranks ? 1 : 0);
    starts[slice] = slice == 0 ? 0 : starts[slice - 1] + counts[slice - 1];
  }
  const auto sliced = [&](void* buffer, MPI_Datatype type) {
    return TypedBlocks(buffer, counts.data(), starts.data(), type, ranks);
  };

  std::deque<Temporaries> slices;
  for (const Operand& operand : operands) {
    const TypedBlocks received(slices.emplace_back(counts[rank], operand.type, ranks).first, ranks);
    move_data(shadow, code, {Pattern::alltoallv}, sliced(operand.input, operand.type), received);
  }
  const auto slice_from = [&](int sender) {
    std::vector<void*> addresses;
    for (const Temporaries& each : slices)
      addresses.push_back(TypedBlocks(each.first, ranks)[sender].buffer);
    return addresses;
  };
  for (int sender = ranks - 2; sender >= 0 && counts[rank] > 0; --sender)
    combine(slice_from(sender), slice_from(ranks - 1), counts[rank]);
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Operand& operand = operands[index];
    move_data(shadow, code, {root ? Pattern::gatherv : Pattern::allgatherv, root.value_or(0)},
              TypedBlocks(slices[index].first, ranks)[ranks - 1],
              root.value_or(rank) == rank ? sliced(operand.output, operand.type) : TypedBlocks());
  }
}

}  // namespace icc::ampi
