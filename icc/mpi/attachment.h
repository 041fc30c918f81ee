// State that hangs on one of the program's communicators, and may outlive it.
#pragma once

#include <mpi.h>

#include <memory>

#include "icc/mpi/comm_cache.h"
#include "icc/mpi/guard.h"

namespace icc::mpi {

class Attachment {
 public:
  explicit Attachment(MPI_Comm host) : host_(host) {}

  MPI_Comm host() const { return host_; }  // Null once the program has freed it.

  // The communicator's T, which is made on first use.
  template <typename T>
  static const std::shared_ptr<T>& of(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL) {
      throw UsageError(MPI_ERR_COMM,
                       "the communicator is null; pass one that this rank belongs to");
    }
    mpi::CommCache::Value& value = cache<T>()[comm];
    if (value == nullptr) value = std::make_shared<std::shared_ptr<T>>(std::make_shared<T>(comm));
    const auto& kept = *static_cast<std::shared_ptr<T>*>(value.get());
    if (kept->host_ != comm) kept->host_ = comm;  // One of its delete callbacks is calling.
    return kept;
  }

 private:
  template <typename T>
  static mpi::CommCache& cache() {
    static mpi::CommCache& instance = *new mpi::CommCache(
        [](void* kept) { (*static_cast<std::shared_ptr<T>*>(kept))->host_ = MPI_COMM_NULL; });
    return instance;
  }

  MPI_Comm host_;
};

}  // namespace icc::mpi
