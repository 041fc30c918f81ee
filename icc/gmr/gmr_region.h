// A C++20 handle that frees its global memory region.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "gmr.h"
#include "icc/icc.h"

namespace icc {

// Making and destroying one are collective. If all slices are empty, get() is null.
class Region {
 public:
  Region() = default;

  // If the error handler returns from a failure, these throw Error.
  Region(gmr_size_t local_bytes, const Communicator& comm) : rank_(comm.rank()) {
    create(gmr_create_on_icc, local_bytes, comm.handle(), comm.size());
  }
  Region(gmr_size_t local_bytes, MPI_Comm comm) {
    int size = 0;
    MPI_Comm_rank(comm, &rank_);
    MPI_Comm_size(comm, &size);
    create(gmr_create_on_mpi, local_bytes, comm, size);
  }

  Region(Region&& other) noexcept { swap(other); }
  Region& operator=(Region&& other) noexcept {
    Region(std::move(other)).swap(*this);
    return *this;
  }

  // It may be gone already, through gmr_destroy_all or with MPI.
  ~Region() {
    int mpi_has_ended = 0;
    MPI_Finalized(&mpi_has_ended);
    if (mpi_has_ended != 0) return;
    for (const gmr_t* live = gmr_list; live != nullptr; live = live->next) {
      if (live != region_) continue;
      gmr_destroy(region_, nullptr);
      break;
    }
  }

  gmr_t* get() const { return region_; }

  // For transfers: the slice of a rank of the communicator, in that rank's address space.
  template <typename T = std::byte>
  T* base(int rank) const {
    return static_cast<T*>(bases_.at(static_cast<std::size_t>(rank)));
  }

  // The caller's own slice.
  template <typename T = std::byte>
  std::span<T> local() const {
    if (region_ == nullptr) return {};
    return {base<T>(rank_), static_cast<std::size_t>(local_bytes_) / sizeof(T)};
  }

 private:
  template <typename Create, typename Comm>
  void create(Create function, gmr_size_t local_bytes, Comm comm, int size) {
    bases_.assign(static_cast<std::size_t>(size), this);  // Only a failure leaves these.
    region_ = function(local_bytes, bases_.data(), comm);
    local_bytes_ = local_bytes;
    if (bases_.empty() || bases_[0] == this) {
      throw Error(iCC_g_ERROR_ARGUMENT,
                  "the region could not be made; see the message before this one");
    }
  }

  void swap(Region& other) noexcept {
    std::swap(region_, other.region_);
    std::swap(bases_, other.bases_);
    std::swap(rank_, other.rank_);
    std::swap(local_bytes_, other.local_bytes_);
  }

  gmr_t* region_ = nullptr;
  std::vector<void*> bases_;
  int rank_ = 0;
  gmr_size_t local_bytes_ = 0;
};

}  // namespace icc
