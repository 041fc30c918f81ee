#include "benchmarks/collectives/cases.h"

#include <mpi.h>

#include <numeric>
#include <span>
#include <stdexcept>
#include <string>

#include "benchmarks/collectives/requests.h"
#include "iCC_group.h"
#include "icc/icc.h"

namespace icc::bench {
namespace {

// A call that needs no set-up.
template <typename Function>
CallFactory blocking(Function function) {
  return [function](Operands& operands) -> TimedCall {
    return [function, &operands] { return function(operands); };
  };
}

// A call of the C++ interface, which throws if it fails.
template <typename Function>
CallFactory in_cpp(Function function) {
  return [function](Operands& operands) -> TimedCall {
    return [function, &operands, world = icc::world()] {
      function(world, operands);
      return 0L;
    };
  };
}

constexpr auto kBcastInC = [](Operands& o) {
  return iCC_g_Bcast(o.bcast_buffer(), o.length, iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
};

constexpr auto kAllreduceInC = [](Operands& o) {
  return iCC_g_Allreduce(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM, iCC_g_COMM_WORLD);
};

// Open MPI 5 has the persistent collectives, though not the rest of MPI 4.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
CallFactory host_bcast_init() {
  return persistent<HostRequest>([](Operands& o, MPI_Request* request) {
    return PMPI_Bcast_init(o.bcast_buffer(), o.length, MPI_DOUBLE, kRoot, MPI_COMM_WORLD,
                           MPI_INFO_NULL, request);
  });
}

CallFactory host_allreduce_init() {
  return persistent<HostRequest>([](Operands& o, MPI_Request* request) {
    return PMPI_Allreduce_init(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD,
                               MPI_INFO_NULL, request);
  });
}
#else
CallFactory host_bcast_init() { return {}; }
CallFactory host_allreduce_init() { return {}; }
#endif

}  // namespace

const std::vector<Case>& all_cases() {
  static const std::vector<Case> cases{
      {"bcast", Inclusion::by_default, Partition::whole, expected::bcast, blocking(kBcastInC),
       blocking([](Operands& o) {
         return PMPI_Bcast(o.bcast_buffer(), o.length, MPI_DOUBLE, kRoot, MPI_COMM_WORLD);
       })},
      {"reduce", Inclusion::by_default, Partition::whole, expected::reduce,
       blocking([](Operands& o) {
         return iCC_g_Reduce(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM, kRoot,
                             iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Reduce(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, kRoot,
                            MPI_COMM_WORLD);
       })},
      {"allreduce", Inclusion::by_default, Partition::whole, expected::allreduce,
       blocking(kAllreduceInC), blocking([](Operands& o) {
         return PMPI_Allreduce(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
       })},
      {"allgather", Inclusion::by_default, Partition::even, expected::allgather,
       blocking([](Operands& o) {
         return iCC_g_Allgather(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                                iCC_g_DOUBLE, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Allgather(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                               MPI_COMM_WORLD);
       })},
      {"reduce_scatter_block", Inclusion::by_default, Partition::even, expected::reduce_scatter,
       blocking([](Operands& o) {
         return iCC_g_Reduce_scatter_block(o.input, o.output, o.own_count, iCC_g_DOUBLE, iCC_g_DSUM,
                                           iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Reduce_scatter_block(o.input, o.output, o.own_count, MPI_DOUBLE, MPI_SUM,
                                          MPI_COMM_WORLD);
       })},
      {"gather", Inclusion::by_default, Partition::even, expected::gather,
       blocking([](Operands& o) {
         return iCC_g_Gather(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                             iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Gather(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                            kRoot, MPI_COMM_WORLD);
       })},
      {"scatter", Inclusion::by_default, Partition::even, expected::scatter,
       blocking([](Operands& o) {
         return iCC_g_Scatter(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                              iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Scatter(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                             kRoot, MPI_COMM_WORLD);
       })},
      {"alltoall", Inclusion::by_default, Partition::even, expected::alltoall,
       blocking([](Operands& o) {
         return iCC_g_Alltoall(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.own_count,
                               iCC_g_DOUBLE, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Alltoall(o.input, o.own_count, MPI_DOUBLE, o.output, o.own_count, MPI_DOUBLE,
                              MPI_COMM_WORLD);
       })},
      {"barrier", Inclusion::on_request, Partition::no_data, expected::barrier,
       blocking([](Operands& /*o*/) { return iCC_g_Barrier(iCC_g_COMM_WORLD); }),
       blocking([](Operands& /*o*/) { return PMPI_Barrier(MPI_COMM_WORLD); })},
      {"allgatherv", Inclusion::on_request, Partition::uneven, expected::allgather,
       blocking([](Operands& o) {
         return iCC_g_Allgatherv(o.input, o.own_count, iCC_g_DOUBLE, o.output,
                                 o.blocks.counts.data(), o.blocks.starts.data(), iCC_g_DOUBLE,
                                 iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Allgatherv(o.input, o.own_count, MPI_DOUBLE, o.output, o.host_counts.data(),
                                o.host_starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
       })},
      {"reduce_scatter", Inclusion::on_request, Partition::uneven, expected::reduce_scatter,
       blocking([](Operands& o) {
         return iCC_g_Reduce_scatter(o.input, o.output, o.blocks.counts.data(), iCC_g_DOUBLE,
                                     iCC_g_DSUM, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Reduce_scatter(o.input, o.output, o.host_counts.data(), MPI_DOUBLE, MPI_SUM,
                                    MPI_COMM_WORLD);
       })},
      {"gatherv", Inclusion::on_request, Partition::uneven, expected::gather,
       blocking([](Operands& o) {
         return iCC_g_Gatherv(o.input, o.own_count, iCC_g_DOUBLE, o.output, o.blocks.counts.data(),
                              o.blocks.starts.data(), iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Gatherv(o.input, o.own_count, MPI_DOUBLE, o.output, o.host_counts.data(),
                             o.host_starts.data(), MPI_DOUBLE, kRoot, MPI_COMM_WORLD);
       })},
      {"scatterv", Inclusion::on_request, Partition::uneven, expected::scatter,
       blocking([](Operands& o) {
         return iCC_g_Scatterv(o.input, o.blocks.counts.data(), o.blocks.starts.data(),
                               iCC_g_DOUBLE, o.output, o.own_count, iCC_g_DOUBLE, kRoot,
                               iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Scatterv(o.input, o.host_counts.data(), o.host_starts.data(), MPI_DOUBLE,
                              o.output, o.own_count, MPI_DOUBLE, kRoot, MPI_COMM_WORLD);
       })},
      {"alltoallv", Inclusion::on_request, Partition::rotated, expected::alltoallv,
       blocking([](Operands& o) {
         return iCC_g_Alltoallv(o.input, o.blocks.counts.data(), o.blocks.starts.data(),
                                iCC_g_DOUBLE, o.output, o.blocks.counts.data(),
                                o.blocks.starts.data(), iCC_g_DOUBLE, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Alltoallv(o.input, o.host_counts.data(), o.host_starts.data(), MPI_DOUBLE,
                               o.output, o.host_counts.data(), o.host_starts.data(), MPI_DOUBLE,
                               MPI_COMM_WORLD);
       })},
      {"scan", Inclusion::on_request, Partition::whole, expected::scan, blocking([](Operands& o) {
         return iCC_g_Scan(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM, iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Scan(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
       })},
      {"exscan", Inclusion::on_request, Partition::whole, expected::exscan,
       blocking([](Operands& o) {
         return iCC_g_Exscan(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM,
                             iCC_g_COMM_WORLD);
       }),
       blocking([](Operands& o) {
         return PMPI_Exscan(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
       })},
      {"ibcast", Inclusion::by_name, Partition::whole, expected::bcast,
       nonblocking<IccRequest>([](Operands& o, iCC_g_Request* request) {
         return iCC_g_Ibcast(o.bcast_buffer(), o.length, iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD,
                             request);
       }),
       nonblocking<HostRequest>([](Operands& o, MPI_Request* request) {
         return PMPI_Ibcast(o.bcast_buffer(), o.length, MPI_DOUBLE, kRoot, MPI_COMM_WORLD, request);
       })},
      {"iallreduce", Inclusion::by_name, Partition::whole, expected::allreduce,
       nonblocking<IccRequest>([](Operands& o, iCC_g_Request* request) {
         return iCC_g_Iallreduce(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM,
                                 iCC_g_COMM_WORLD, request);
       }),
       nonblocking<HostRequest>([](Operands& o, MPI_Request* request) {
         return PMPI_Iallreduce(o.input, o.output, o.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD,
                                request);
       })},
      {"bcast_init", Inclusion::by_name, Partition::whole, expected::bcast,
       persistent<IccRequest>([](Operands& o, iCC_g_Request* request) {
         return iCC_g_Bcast_init(o.bcast_buffer(), o.length, iCC_g_DOUBLE, kRoot, iCC_g_COMM_WORLD,
                                 request);
       }),
       host_bcast_init()},
      {"allreduce_init", Inclusion::by_name, Partition::whole, expected::allreduce,
       persistent<IccRequest>([](Operands& o, iCC_g_Request* request) {
         return iCC_g_Allreduce_init(o.input, o.output, o.length, iCC_g_DOUBLE, iCC_g_DSUM,
                                     iCC_g_COMM_WORLD, request);
       }),
       host_allreduce_init()},
      {"cpp_bcast", Inclusion::by_name, Partition::whole, expected::bcast,
       in_cpp([](const Communicator& world, Operands& o) {
         world.bcast(std::span(o.bcast_buffer(), o.length), kRoot);
       }),
       blocking(kBcastInC), "iCC's C call"},
      {"cpp_allreduce", Inclusion::by_name, Partition::whole, expected::allreduce,
       in_cpp([](const Communicator& world, Operands& o) {
         world.allreduce(std::span(o.input, o.length), std::span(o.output, o.length), icc::sum);
       }),
       blocking(kAllreduceInC), "iCC's C call"},
      {"exact_sum", Inclusion::by_name, Partition::total, nullptr,
       in_cpp([](const Communicator& world, Operands& o) {
         *o.output = world.exact_sum(std::span(o.input, o.length));
       }),
       in_cpp([](const Communicator& world, Operands& o) {
         *o.output = world.allreduce(std::accumulate(o.input, o.input + o.length, 0.0), icc::sum);
       }),
       "a plain loop and iCC's allreduce of one double"},
  };
  return cases;
}

const Case& find_case(std::string_view name) {
  std::string names;
  for (const Case& candidate : all_cases()) {
    if (candidate.name == name) {
      if (candidate.baseline) return candidate;
      throw std::invalid_argument("cannot compare " + std::string(name) +
                                  ": the host MPI lacks MPI 4's persistent collectives; leave it "
                                  "out, or build with MPICH 4 or Open MPI 5");
    }
    names.append(names.empty() ? "" : ", ").append(candidate.name);
  }
  throw std::invalid_argument("'" + std::string(name) + "' is not a collective; choose from " +
                              names);
}

}  // namespace icc::bench
