#include "benchmarks/cases.h"

#include <mpi.h>

#include <stdexcept>
#include <string>

#include "iCC_group.h"

namespace icc::bench {
namespace {

constexpr bool kByDefault = true;
constexpr bool kOnRequest = false;

// A call that needs no set-up.
template <typename Function>
Binder blocking(Function function) {
  return [function](Operands& operands) -> Call {
    return [function, &operands] { return function(operands); };
  };
}

}  // namespace

const std::vector<Case>& all_cases() {
  static const std::vector<Case> cases{
      {"bcast", kByDefault, Layout::whole, expected::bcast, blocking([](Operands& o) {
         return iCC_g_Bcast(o.rank == kRoot ? o.input : o.output, o.length, iCC_g_DOUBLE, kRoot,
                            iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Bcast(o.rank == kRoot ? o.input : o.output, o.length, MPI_DOUBLE, kRoot,
                           MPI_COMM_WORLD);
       })},
      {"reduce", kByDefault, Layout::whole, expected::reduce, blocking([](Operands& o) {
         return iCC_g_Reduce(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM, kRoot,
                             iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Reduce(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, kRoot,
                            MPI_COMM_WORLD);
       })},
      {"allreduce", kByDefault, Layout::whole, expected::allreduce, blocking([](Operands& o) {
         return iCC_g_Allreduce(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM,
                                iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Allreduce(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
       })},
      {"allgather", kByDefault, Layout::even, expected::allgather, blocking([](Operands& o) {
         return iCC_g_Allgather(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                                iCC_g_DOUBLE, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Allgather(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                               MPI_COMM_WORLD);
       })},
      {"reduce_scatter_block", kByDefault, Layout::even, expected::reduce_scatter,
       blocking([](Operands& o) {
         return iCC_g_Reduce_scatter_block(o.input, o.output, o.own_count, iCC_g_DOUBLE, iCC_g_DSUM,
                                           iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Reduce_scatter_block(o.input, o.output, o.own_count, MPI_DOUBLE, MPI_SUM,
                                          MPI_COMM_WORLD);
       })},
      {"gather", kByDefault, Layout::even, expected::gather, blocking([](Operands& o) {
         return iCC_g_Gather(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                             iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Gather(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                            kRoot, MPI_COMM_WORLD);
       })},
      {"scatter", kByDefault, Layout::even, expected::scatter, blocking([](Operands& o) {
         return iCC_g_Scatter(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                              iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Scatter(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                             kRoot, MPI_COMM_WORLD);
       })},
      {"alltoall", kByDefault, Layout::even, expected::alltoall, blocking([](Operands& o) {
         return iCC_g_Alltoall(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                               iCC_g_DOUBLE, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Alltoall(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                              MPI_COMM_WORLD);
       })},
      {"barrier", kOnRequest, Layout::no_data, expected::barrier,
       blocking([](Operands& /*o*/) { return iCC_g_Barrier(iCC_g_COMM_WORLD); }),
       blocking([](Operands& /*o*/) { return PMPI_Barrier(MPI_COMM_WORLD); })},
      {"allgatherv", kOnRequest, Layout::uneven, expected::allgather, blocking([](Operands& o) {
         return iCC_g_Allgatherv(o.input, o.own_count, iCC_g_DOUBLE, o.output,
                                 o.blocks.counts.data(), o.blocks.starts.data(), iCC_g_DOUBLE,
                                 iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Allgatherv(o.input, o.own_count, MPI_DOUBLE, o.output, o.host_counts.data(),
                                o.host_starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
       })},
      {"reduce_scatter", kOnRequest, Layout::uneven, expected::reduce_scatter,
       blocking([](Operands& o) {
         return iCC_g_Reduce_scatter(o.input, o.output, o.blocks.counts.data(), iCC_g_DOUBLE,
                                     iCC_g_DSUM, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Reduce_scatter(o.input, o.output, o.host_counts.data(), MPI_DOUBLE, MPI_SUM,
                                    MPI_COMM_WORLD);
       })},
      {"gatherv", kOnRequest, Layout::uneven, expected::gather, blocking([](Operands& o) {
         return iCC_g_Gatherv(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.blocks.counts.data(),
                              o.blocks.starts.data(), iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Gatherv(o.input, o.own_count, MPI_DOUBLE, o.output, o.host_counts.data(),
                             o.host_starts.data(), MPI_DOUBLE, kRoot, MPI_COMM_WORLD);
       })},
      {"scatterv", kOnRequest, Layout::uneven, expected::scatter, blocking([](Operands& o) {
         return iCC_g_Scatterv(o.input, o.blocks.counts.data(), o.blocks.starts.data(),
                               iCC_g_DOUBLE, o.output, o.own_count, iCC_g_DOUBLE, kRoot,
                               iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Scatterv(o.input, o.host_counts.data(), o.host_starts.data(), MPI_DOUBLE,
                              o.output, o.own_count, MPI_DOUBLE, kRoot, MPI_COMM_WORLD);
       })},
      {"alltoallv", kOnRequest, Layout::rotated, expected::alltoallv, blocking([](Operands& o) {
         return iCC_g_Alltoallv(o.input, o.blocks.counts.data(), o.blocks.starts.data(),
                                iCC_g_DOUBLE, o.output, o.blocks.counts.data(),
                                o.blocks.starts.data(), iCC_g_DOUBLE, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Alltoallv(o.input, o.host_counts.data(), o.host_starts.data(), MPI_DOUBLE,
                               o.output, o.host_counts.data(), o.host_starts.data(), MPI_DOUBLE,
                               MPI_COMM_WORLD);
       })},
      {"scan", kOnRequest, Layout::whole, expected::scan, blocking([](Operands& o) {
         return iCC_g_Scan(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Scan(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
       })},
      {"exscan", kOnRequest, Layout::whole, expected::exscan, blocking([](Operands& o) {
         return iCC_g_Exscan(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM,
                             iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Exscan(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
       })},
  };
  return cases;
}

const Case& find_case(std::string_view name) {
  std::string names;
  for (const Case& candidate : all_cases()) {
    if (candidate.name == name) return candidate;
    names.append(names.empty() ? "" : ", ").append(candidate.name);
  }
  throw std::invalid_argument("'" + std::string(name) + "' is not a collective; choose from " +
                              names);
}

}  // namespace icc::bench
