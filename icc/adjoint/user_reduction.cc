#include "icc/adjoint/user_reduction.h"

#include <deque>

#include "icc/adjoint/temporaries.h"

namespace icc::ampi {

Slices::Slices(const Communicator& comm, int count, Root root)
    : rank_(comm.rank()), root_(root), counts_(comm.size()), starts_(comm.size()) {
  const int ranks = comm.size();
  for (int block = 0; block < ranks; ++block) {
    counts_[block] = count / ranks + (block < count % ranks ? 1 : 0);
    starts_[block] = block == 0 ? 0 : starts_[block - 1] + counts_[block - 1];
  }
}

TypedBlocks Slices::of(void* buffer, MPI_Datatype type) const {
  return {buffer, counts_.data(), starts_.data(), type, static_cast<int>(counts_.size())};
}

TypedBlocks Slices::of_output(const Operand& operand) const {
  return root_.value_or(rank_) == rank_ ? of(operand.output, operand.type) : TypedBlocks();
}

void reduce_by_user(const std::shared_ptr<CommState>& state, std::span<const Operand> operands,
                    int count, Root root, const Combine& combine) {
  const int ranks = state->comm().size();
  const AMPI_CallCode code = root ? AMPI_REDUCE : AMPI_ALLREDUCE;
  const Slices slices(state->comm(), count, root);
  const int length = slices.own_count();

  std::deque<Temporaries> blocks;
  for (const Operand& operand : operands) {
    const TypedBlocks received(blocks.emplace_back(length, operand.type, ranks).first, ranks);
    move_data(state, code, slices.spreading(), slices.of_input(operand), received);
  }
  const auto block_from = [&](int sender) {
    std::vector<void*> addresses;
    for (const Temporaries& each : blocks)
      addresses.push_back(TypedBlocks(each.first, ranks)[sender].buffer);
    return addresses;
  };
  for (int sender = ranks - 2; sender >= 0 && length > 0; --sender)
    combine(block_from(sender), block_from(ranks - 1), length);
  for (std::size_t index = 0; index < operands.size(); ++index) {
    move_data(state, code, slices.collecting(), TypedBlocks(blocks[index].first, ranks)[ranks - 1],
              slices.of_output(operands[index]));
  }
}

}  // namespace icc::ampi
