#include "icc/mpi/types/operator_hold.h"

#include <mutex>

namespace icc::core {
namespace {

constinit std::mutex mutex;
constinit OperatorHold* first_hold = nullptr;

}  // namespace

OperatorHold::OperatorHold(MPI_Op op) : op_(op) {
  const std::scoped_lock lock(mutex);
  next_ = first_hold;
  link_ = &first_hold;
  first_hold = this;
  if (next_ != nullptr) next_->link_ = &next_;
}

OperatorHold::~OperatorHold() {
  {
    const std::scoped_lock lock(mutex);
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
  }
  if (host_free_ != nullptr) free_operator(&op_, host_free_);
}

int free_operator(MPI_Op* op, int (*host_free)(MPI_Op*)) {
  if (op != nullptr) {
    const std::scoped_lock lock(mutex);
    for (OperatorHold* hold = first_hold; hold != nullptr; hold = hold->next_) {
      if (hold->op_ != *op) continue;
      hold->host_free_ = host_free;
      *op = MPI_OP_NULL;
      return MPI_SUCCESS;
    }
  }
  return host_free(op);
}

}  // namespace icc::core
