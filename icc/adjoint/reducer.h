// A predefined reduction of doubles, as a sum weighted by each rank's partial derivatives.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "icc/adjoint/comm_state.h"

namespace icc::ampi {

using Root = std::optional<int>;  // None if every rank gets the result.

inline bool is_differentiable(MPI_Op op) {
  return op == MPI_SUM || op == MPI_PROD || op == MPI_MIN || op == MPI_MAX;
}

// The operator is a differentiable one.
void reduce_on_icc(const Communicator& comm, const void* in, void* out, std::int64_t count,
                   iCC_g_Datatype type, MPI_Op op, Root root);

// All of its functions are collective.
class Reducer {
 public:
  Reducer(std::shared_ptr<CommState> state, MPI_Op op, Root root, std::int64_t count)
      : state_(std::move(state)), op_(op), root_(root), count_(count) {}

  CommState& state() const { return *state_; }

  void reduce(const double* in, double* out) const;
  void linearise(const double* in, const double* out);  // After reduce(), for the next two.
  void tangent(int width, const double* in, double* out) const;
  void reverse(int width, const double* out, double* in) const;

 private:
  void find_products_of_others(const double* in);
  void count_winners(const double* in, const double* out);
  void weigh(int width, double* derivatives) const;

  std::shared_ptr<CommState> state_;
  MPI_Op op_;
  Root root_;
  std::int64_t count_;
  std::vector<double> partials_;  // Of a product.
  // Of a minimum or maximum: for each element, how many ranks have won it, or 0 if this one lost.
  std::unique_ptr<int[]> winners_;
};

}  // namespace icc::ampi
