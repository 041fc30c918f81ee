#include "icc/mpi/types/workspace.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "icc/base/failure.h"
#include "icc/base/memory.h"

namespace icc::core {
namespace {

constexpr std::int64_t kBatchBytes = 4096;
constexpr std::int64_t kLargestAllocation = 65536;
constexpr std::int64_t kAlignment = 64;

}  // namespace

Workspace::Workspace(const HostType& type) {
  const std::int64_t extent = type.extent;
  if (extent != 0) capacity_ = std::max<std::int64_t>(kBatchBytes / std::abs(extent), 1);

  // The declared bounds count too, since an operator may assign a struct with its padding.
  const std::int64_t last = (capacity_ - 1) * extent;
  const std::int64_t low =
      std::min(type.true_lower_bound, type.lower_bound) + std::min<std::int64_t>(last, 0);
  const std::int64_t high =
      std::max(type.true_lower_bound + type.true_extent, type.lower_bound + extent) +
      std::max<std::int64_t>(last, 0);
  bytes_ = high - low + kAlignment;

  if (bytes_ <= kLargestAllocation) {
    small_.resize(bytes_);
  } else {
    // Absolute addresses can span terabytes, of which only the pages with data are ever touched.
    mapping_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping_ == MAP_FAILED) {
      throw Failure(Code::malloc,
                    "no room for an operand whose datatype spans " + std::to_string(high - low) +
                        " bytes; reduce with a type whose fields lie closer together");
    }
  }
  base_ = displaced(mapping_ != nullptr ? static_cast<std::byte*>(mapping_) : small_.data(), -low);
  const std::uintptr_t padding = -reinterpret_cast<std::uintptr_t>(base_) % kAlignment;
  base_ = displaced(base_, static_cast<std::int64_t>(padding));
}

Workspace::~Workspace() {
  if (mapping_ != nullptr) munmap(mapping_, bytes_);
}

}  // namespace icc::core
