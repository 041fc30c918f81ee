// A temporary array in a datatype's own layout, as a user's operator expects its operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "icc/mpi/types/datatype.h"

namespace icc::core {

class Workspace {
 public:
  // Throws Code::malloc if the address space cannot hold one element.
  explicit Workspace(const HostType& type);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // In elements; at least one.
  std::int64_t capacity() const { return capacity_; }

  // The address to give MPI, aligned for any type. It may lie far outside the storage.
  std::byte* base() const { return base_; }

 private:
  std::vector<std::byte> small_;
  void* mapping_ = nullptr;
  std::int64_t bytes_ = 0;
  std::int64_t capacity_ = 1;
  std::byte* base_ = nullptr;
};

}  // namespace icc::core
