// State that hangs on one of the program's communicators, and may outlive it.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "icc/addon/errors.h"
#include "icc/mpi/comm_cache.h"

namespace icc::addon {

class Attachment {
 public:
  explicit Attachment(MPI_Comm host) : host_(host) {}

  MPI_Comm host() const { return host_; }  // Null once the program has freed it.

  // The communicator's T, which is made on first use.
  template <typename T>
  static const std::shared_ptr<T>& of(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL) {
      throw Failure(MPI_ERR_COMM, "the communicator is null; pass one that this rank belongs to");
    }
    mpi::CommCache::Value& value = cache<T>()[comm];
    if (value == nullptr) value = std::make_shared<std::shared_ptr<T>>(std::make_shared<T>(comm));
    const auto& kept = *static_cast<std::shared_ptr<T>*>(value.get());
    if (kept->host_ != comm) kept->host_ = comm;  // One of its delete callbacks is calling.
    return kept;
  }

 protected:
  // Of the ranks that the host's calls name, which in an inter-communicator are the remote ones.
  std::vector<int> ranks_within(MPI_Comm world) const;

 private:
  template <typename T>
  static mpi::CommCache& cache() {
    static mpi::CommCache& instance = *new mpi::CommCache(
        [](void* kept) { (*static_cast<std::shared_ptr<T>*>(kept))->host_ = MPI_COMM_NULL; });
    return instance;
  }

  MPI_Comm host_;
};

}  // namespace icc::addon
