// State that hangs on one of the program's communicators, and may outlive it.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "icc/addon/errors.h"

namespace icc::addon {

class Attachment {
 public:
  explicit Attachment(MPI_Comm host) : host_(host) {}

  MPI_Comm host() const { return host_; }  // Null once the program has freed it.

  // The communicator's T, which is made on first use.
  template <typename T>
  static const std::shared_ptr<T>& of(MPI_Comm comm) {
    using Kept = std::shared_ptr<T>;
    if (comm == MPI_COMM_NULL) {
      throw Failure(MPI_ERR_COMM, "the communicator is null; pass one that this rank belongs to");
    }
    static const int key = make_key([](MPI_Comm, int, void* value, void*) {
      const std::unique_ptr<Kept> kept(static_cast<Kept*>(value));
      (*kept)->host_ = MPI_COMM_NULL;
      return MPI_SUCCESS;
    });
    Kept* kept = nullptr;
    int found = 0;
    check(MPI_Comm_get_attr(comm, key, &kept, &found));
    if (found != 0) return *kept;
    auto made = std::make_unique<Kept>(std::make_shared<T>(comm));
    check(MPI_Comm_set_attr(comm, key, made.get()));
    return *made.release();
  }

  static int make_key(MPI_Comm_delete_attr_function* on_delete);

 protected:
  // Of the ranks that the host's calls name, which in an inter-communicator are the remote ones.
  std::vector<int> ranks_within(MPI_Comm world) const;

 private:
  MPI_Comm host_;
};

}  // namespace icc::addon
