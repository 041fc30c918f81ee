#include "icc/adjoint/user_reduction.h"

#include <deque>
#include <vector>

#include "icc/adjoint/movement.h"
#include "icc/adjoint/temporaries.h"

namespace icc::ampi {
void reduce_by_user(const std::shared_ptr<CommState>& state, std::span<const Operand> operands,
                    int count, Root root, const Combine& combine) {
  const int ranks = state->comm().size();
  const int rank = state->comm().rank();
  const AMPI_CallCode code = root ? AMPI_REDUCE : AMPI_ALLREDUCE;
  std::vector<int> counts(ranks);
  std::vector<int> starts(ranks);
  for (int block = 0; block < ranks; ++block) {
    counts[block] = count / ranks + (block < count % ranks ? 1 : 0);
    starts[block] = block == 0 ? 0 : starts[block - 1] + counts[block - 1];
  }
  const auto in_blocks = [&](void* buffer, MPI_Datatype type) {
    return TypedBlocks(buffer, counts.data(), starts.data(), type, ranks);
  };

  std::deque<Temporaries> blocks;
  for (const Operand& operand : operands) {
    const TypedBlocks received(blocks.emplace_back(counts[rank], operand.type, ranks).first, ranks);
    move_data(state, code, {Collective::alltoallv}, in_blocks(operand.input, operand.type),
              received);
  }
  const auto block_from = [&](int sender) {
    std::vector<void*> addresses;
    for (const Temporaries& each : blocks)
      addresses.push_back(TypedBlocks(each.first, ranks)[sender].buffer);
    return addresses;
  };
  for (int sender = ranks - 2; sender >= 0 && counts[rank] > 0; --sender)
    combine(block_from(sender), block_from(ranks - 1), counts[rank]);
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Operand& operand = operands[index];
    move_data(
        state, code, {root ? Collective::gatherv : Collective::allgatherv, root.value_or(0)},
        TypedBlocks(blocks[index].first, ranks)[ranks - 1],
        root.value_or(rank) == rank ? in_blocks(operand.output, operand.type) : TypedBlocks());
  }
}

}  // namespace icc::ampi
