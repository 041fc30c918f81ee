#include "icc/adjoint/exchange.h"

namespace icc::ampi {
namespace {

long block(const Side& side) { return side.counts.empty() ? 0 : side.counts[0]; }

long* places(Side& side) {
  return side.displacements.empty() ? nullptr : side.displacements.data();
}

long move_blocks(Exchange exchange, iCC_g_Comm comm, iCC_g_Datatype type, Side& in, Side& out) {
  const long root = exchange.root;
  switch (exchange.collective) {
    case Collective::bcast: {
      const Side& own = in.counts.empty() ? out : in;
      return iCC_g_Bcast(own.data, block(own), type, root, comm);
    }
    case Collective::gather:
      return iCC_g_Gather(in.data, block(in), type, out.data, block(out), type, root, comm);
    case Collective::gatherv:
      return iCC_g_Gatherv(in.data, block(in), type, out.data, out.counts.data(), places(out), type,
                           root, comm);
    case Collective::scatter:
      return iCC_g_Scatter(in.data, block(in), type, out.data, block(out), type, root, comm);
    case Collective::scatterv:
      return iCC_g_Scatterv(in.data, in.counts.data(), places(in), type, out.data, block(out), type,
                            root, comm);
    case Collective::allgather:
      return iCC_g_Allgather(in.data, block(in), type, out.data, block(out), type, comm);
    case Collective::allgatherv:
      return iCC_g_Allgatherv(in.data, block(in), type, out.data, out.counts.data(), places(out),
                              type, comm);
    case Collective::alltoallv:
      return iCC_g_Alltoallv(in.data, in.counts.data(), places(in), type, out.data,
                             out.counts.data(), places(out), type, comm);
    default:
      return iCC_g_ERROR_ARGUMENT;
  }
}

long sum_copies(Exchange exchange, iCC_g_Comm comm, Side& out, Side& in) {
  const auto transposed = [&](Collective dual) {
    return move_blocks({dual, exchange.root}, comm, iCC_g_DOUBLE, out, in);
  };
  switch (exchange.collective) {
    case Collective::bcast:
      return iCC_g_Reduce(in.counts.empty() ? out.data : iCC_g_IN_PLACE, in.data,
                          block(in) + block(out), iCC_g_DOUBLE, iCC_g_DSUM, exchange.root, comm);
    case Collective::gather:
      return transposed(Collective::scatter);
    case Collective::gatherv:
      return transposed(Collective::scatterv);
    case Collective::scatter:
      return transposed(Collective::gather);
    case Collective::scatterv:
      return transposed(Collective::gatherv);
    case Collective::allgather:
      return iCC_g_Reduce_scatter_block(out.data, in.data, block(in), iCC_g_DOUBLE, iCC_g_DSUM,
                                        comm);
    case Collective::allgatherv:
      return iCC_g_Reduce_scatter(out.data, in.data, out.counts.data(), iCC_g_DOUBLE, iCC_g_DSUM,
                                  comm);
    case Collective::alltoallv:
      return transposed(Collective::alltoallv);
    default:
      return iCC_g_ERROR_ARGUMENT;
  }
}

}  // namespace

void Exchange::forward(const Communicator& comm, iCC_g_Datatype type, Side& in, Side& out) const {
  detail::check(move_blocks(*this, comm.handle(), type, in, out));
}

void Exchange::backward(const Communicator& comm, Side& out, Side& in) const {
  detail::check(sum_copies(*this, comm.handle(), out, in));
}

}  // namespace icc::ampi
