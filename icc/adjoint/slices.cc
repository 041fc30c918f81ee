#include "icc/adjoint/slices.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "icc/adjoint/action.h"
#include "icc/adjoint/movement.h"

namespace icc::ampi {
namespace {

// Room for a slice from each rank, in which the tool's elements are alive.
class Temporaries {
 public:
  Temporaries(int count, MPI_Datatype type, int ranks) {
    MPI_Aint first = 0;
    MPI_Aint span = 0;
    check(MPI_Type_get_true_extent(type, &first, &span));
    const Layout& layout = layout_of(type);
    const std::int64_t strides = layout.extent * count * ranks;
    const std::int64_t before =
        (std::max<std::int64_t>(-first, 0) + std::max<std::int64_t>(-strides, 0) + 15) / 16 * 16;
    memory_.resize(before + std::max<std::int64_t>(first, 0) + span +
                   std::max<std::int64_t>(strides, 0));
    blocks = {Typed{memory_.data() + before, count, type}, ranks};
    if (!layout.is_active()) return;
    for (int rank = 0; rank < ranks; ++rank) actives_.add(blocks[rank]);
    tool().construct(actives_.elements());
  }
  ~Temporaries() {
    if (actives_.actives() > 0) tool().destroy(actives_.elements());
  }
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;

  TypedBlocks blocks;

 private:
  std::vector<std::byte> memory_;
  ActiveData actives_;
};

}  // namespace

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
    const TypedBlocks& received = slices.emplace_back(counts[rank], operand.type, ranks).blocks;
    move_data(shadow, code, {Pattern::alltoallv}, sliced(operand.input, operand.type), received);
  }
  const auto slice_from = [&](int sender) {
    std::vector<void*> addresses;
    for (const Temporaries& each : slices) addresses.push_back(each.blocks[sender].buffer);
    return addresses;
  };
  for (int sender = ranks - 2; sender >= 0 && counts[rank] > 0; --sender)
    combine(slice_from(sender), slice_from(ranks - 1), counts[rank]);
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Operand& operand = operands[index];
    move_data(shadow, code, {root ? Pattern::gatherv : Pattern::allgatherv, root.value_or(0)},
              slices[index].blocks[ranks - 1],
              root.value_or(rank) == rank ? sliced(operand.output, operand.type) : TypedBlocks());
  }
}

}  // namespace icc::ampi
