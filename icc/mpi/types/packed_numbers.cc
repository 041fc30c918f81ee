#include "icc/mpi/types/packed_numbers.h"

#include <span>

#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/type_graph.h"

namespace icc::core {
namespace {

using NumberRuns = std::vector<PackedNumbers::Run>;

void append(NumberRuns& all, PackedNumbers::Run run) {
  if (!all.empty() && all.back().number == run.number) {
    all.back().bytes += run.bytes;
  } else if (run.bytes > 0) {
    all.push_back(run);
  }
}

void append_copies(NumberRuns& all, const NumberRuns& part, std::int64_t copies) {
  if (part.size() == 1) return append(all, {part[0].number, part[0].bytes * copies});
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (const PackedNumbers::Run& run : part) append(all, run);
  }
}

NumberRuns runs_of(const mpi::TypeConstructor& node, std::span<const NumberRuns* const> parts) {
  NumberRuns all;
  if (node.is_predefined) {
    const auto [value, index] = decoded_datatype(node.handle).meaning;
    append(all, {value, mpi::size_of(node.handle) - index.size});
    append(all, {index, index.size});
  }
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part]->empty()) continue;
    append_copies(all, *parts[part], mpi::copies_of_part(node, part));
  }
  return all;
}

}  // namespace

PackedNumbers packed_numbers_of(MPI_Datatype type) {
  return {mpi::fold_type<NumberRuns>(type, runs_of)};
}

}  // namespace icc::core
