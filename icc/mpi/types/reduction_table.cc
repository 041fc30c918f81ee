#include "icc/mpi/types/reduction_table.h"

#include <optional>
#include <vector>

#include "icc/mpi/types/kernels.h"
#include "icc/mpi/types/predefined.h"

namespace icc::core {

constinit ReductionTable reduction_table;

// The commonest operators go first, and so have the fewest collisions.
void fill_reduction_table() {
  constexpr std::size_t kMostEntries = ReductionTable::kSlots / 2;
  static constinit std::array<Reduction, kMostEntries> reductions;
  const std::vector<NamedType> types = named_types();
  std::size_t count = 0;
  for (MPI_Op op : {MPI_SUM, MPI_MAX, MPI_MIN, MPI_MAXLOC, MPI_MINLOC, MPI_LOR, MPI_LAND, MPI_BOR,
                    MPI_BAND, MPI_PROD, MPI_BXOR, MPI_LXOR}) {
    for (const NamedType& named : types) {
      const HostType& type = *find_named(named.handle);
      const std::optional<Reduction> reduction =
          predefined_reduction(op, type, type.meaning.value.family);
      if (!reduction || reduction->kernel == nullptr || count == kMostEntries) continue;
      reductions[count] = *reduction;
      reduction_table.slot_for(op, named.handle) = {op, named.handle, &reductions[count++]};
    }
  }
}

}  // namespace icc::core
