#include "icc/adjoint/exchange.h"

#include <algorithm>

namespace icc::ampi {
namespace {

long block(const Side& side) { return side.counts.empty() ? 0 : side.counts[0]; }

long* places(Side& side) {
  return side.displacements.empty() ? nullptr : side.displacements.data();
}

long move_blocks(Exchange exchange, iCC_g_Comm comm, iCC_g_Datatype type, Side& in, Side& out) {
  const long root = exchange.root;
  switch (exchange.pattern) {
    case Pattern::bcast: {
      const Side& own = in.counts.empty() ? out : in;
      return iCC_g_Bcast(own.data, block(own), type, root, comm);
    }
    case Pattern::gather:
      return iCC_g_Gather(in.data, block(in), type, out.data, block(out), type, root, comm);
    case Pattern::gatherv:
      return iCC_g_Gatherv(in.data, block(in), type, out.data, out.counts.data(), places(out), type,
                           root, comm);
    case Pattern::scatter:
      return iCC_g_Scatter(in.data, block(in), type, out.data, block(out), type, root, comm);
    case Pattern::scatterv:
      return iCC_g_Scatterv(in.data, in.counts.data(), places(in), type, out.data, block(out), type,
                            root, comm);
    case Pattern::allgather:
      return iCC_g_Allgather(in.data, block(in), type, out.data, block(out), type, comm);
    case Pattern::allgatherv:
      return iCC_g_Allgatherv(in.data, block(in), type, out.data, out.counts.data(), places(out),
                              type, comm);
    case Pattern::alltoallv:
      return iCC_g_Alltoallv(in.data, in.counts.data(), places(in), type, out.data,
                             out.counts.data(), places(out), type, comm);
  }
  return iCC_g_OK;
}

long sum_copies(Exchange exchange, iCC_g_Comm comm, Side& out, Side& in) {
  const auto transposed = [&](Pattern dual) {
    return move_blocks({dual, exchange.root}, comm, iCC_g_DOUBLE, out, in);
  };
  switch (exchange.pattern) {
    case Pattern::bcast:
      std::fill_n(static_cast<double*>(in.data), block(in), 0.0);
      return iCC_g_Reduce(in.counts.empty() ? out.data : iCC_g_IN_PLACE, in.data,
                          block(in) + block(out), iCC_g_DOUBLE, iCC_g_DSUM, exchange.root, comm);
    case Pattern::gather:
      return transposed(Pattern::scatter);
    case Pattern::gatherv:
      return transposed(Pattern::scatterv);
    case Pattern::scatter:
      return transposed(Pattern::gather);
    case Pattern::scatterv:
      return transposed(Pattern::gatherv);
    case Pattern::allgather:
      return iCC_g_Reduce_scatter_block(out.data, in.data, block(in), iCC_g_DOUBLE, iCC_g_DSUM,
                                        comm);
    case Pattern::allgatherv:
      return iCC_g_Reduce_scatter(out.data, in.data, out.counts.data(), iCC_g_DOUBLE, iCC_g_DSUM,
                                  comm);
    case Pattern::alltoallv:
      return transposed(Pattern::alltoallv);
  }
  return iCC_g_OK;
}

}  // namespace

void Exchange::forward(const Communicator& comm, iCC_g_Datatype type, Side& in, Side& out) const {
  detail::check(move_blocks(*this, comm.handle(), type, in, out));
}

void Exchange::backward(const Communicator& comm, Side& out, Side& in) const {
  detail::check(sum_copies(*this, comm.handle(), out, in));
}

}  // namespace icc::ampi
