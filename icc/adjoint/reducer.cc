#include "icc/adjoint/reducer.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "icc/adjoint/words.h"
#include "icc/mpi/types/kernels.h"

namespace icc::ampi {

void reduce_on_icc(const Communicator& comm, const void* in, void* out, std::int64_t count,
                   iCC_g_Datatype type, MPI_Op op, Root root) {
  iCC_g_Op builtin = iCC_detail_operator(static_cast<detail::Operator>(*core::number_operator(op)));
  void* const send = in == MPI_IN_PLACE ? iCC_g_IN_PLACE : const_cast<void*>(in);
  detail::check(root ? iCC_g_Reduce(send, out, count, type, builtin, *root, comm.handle())
                     : iCC_g_Allreduce(send, out, count, type, builtin, comm.handle()));
}

void Reducer::reduce(const double* in, double* out) const {
  reduce_on_icc(state_->comm(), in, out, count_, iCC_g_DOUBLE, op_, root_);
}

void Reducer::linearise(const double* in, const double* out) {
  if (op_ == MPI_PROD) find_products_of_others(in);
  if (op_ == MPI_MIN || op_ == MPI_MAX) count_winners(in, out);
}

// Those before times those after, since a division would fail at a zero.
void Reducer::find_products_of_others(const double* in) {
  const std::span own(in, count_);
  std::vector<double> after(count_, 1.0);
  partials_.assign(count_, 1.0);
  state_->comm().exscan(own, partials_, prod);
  state_->reversed().exscan(own, after, prod);
  for (std::int64_t index = 0; index < count_; ++index) partials_[index] *= after[index];
}

void Reducer::count_winners(const double* in, const double* out) {
  const Communicator& comm = state_->comm();
  const Words spread(root_ && comm.rank() != *root_ ? count_ : 0);
  if (root_) {
    double* const result = comm.rank() == *root_ ? const_cast<double*>(out) : spread.data();
    comm.bcast(std::span(result, count_), *root_);
    out = result;
  }
  const auto wins = std::make_unique_for_overwrite<int[]>(count_);
  winners_ = std::make_unique_for_overwrite<int[]>(count_);
  const std::span own(wins.get(), count_), all(winners_.get(), count_);
  for (std::size_t index = 0; index < own.size(); ++index)
    own[index] =
        static_cast<int>(in[index] == out[index]) | static_cast<int>(std::isnan(in[index]));
  comm.allreduce(own, all, sum);
  for (std::size_t index = 0; index < own.size(); ++index) all[index] *= own[index];
}

// A partial derivative of 0 cancels even an infinite one.
void Reducer::weigh(int width, double* derivatives) const {
  for (const double partial : partials_) {
    for (int lane = 0; lane < width; ++lane, ++derivatives)
      *derivatives = partial == 0 || *derivatives == 0 ? 0 : *derivatives * partial;
  }
  for (const int winners : std::span(winners_.get(), winners_ != nullptr ? count_ : 0)) {
    for (int lane = 0; winners != 1 && lane < width; ++lane)
      derivatives[lane] = winners == 0 ? 0 : derivatives[lane] / winners;
    derivatives += width;
  }
}

void Reducer::tangent(int width, const double* in, double* out) const {
  const Words weighted(count_ * width);
  std::copy_n(in, weighted.size(), weighted.data());
  weigh(width, weighted.data());
  reduce_on_icc(state_->comm(), weighted.data(), out, weighted.size(), iCC_g_DOUBLE, MPI_SUM,
                root_);
}

void Reducer::reverse(int width, const double* out, double* in) const {
  const Communicator& comm = state_->comm();
  const std::int64_t length = count_ * width;
  if (root_) {
    if (comm.rank() == *root_) std::copy_n(out, length, in);
    comm.bcast(std::span(in, length), *root_);
  } else {
    reduce_on_icc(comm, out, in, length, iCC_g_DOUBLE, MPI_SUM, {});
  }
  weigh(width, in);
}

}  // namespace icc::ampi
