#include "icc/mpi/types/workspace.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "icc/base/failure.h"
#include "icc/base/memory.h"

namespace icc::core {
namespace {

constexpr std::int64_t kBatchBytes = 8192;
constexpr std::int64_t kAlignment = 64;
constexpr std::int64_t kPage = 4096;

// The rows of a matrix often lie whole pages apart, and so compete for a few sets of the cache.
// These offsets in a page keep the two arrays apart, and away from a buffer that starts a page.
constexpr std::int64_t kFirstOffset = 1024;
constexpr std::int64_t kSecondOffset = 2560;

}  // namespace

Workspace::Workspace(const HostType& type) {
  const std::int64_t extent = type.extent;
  const std::int64_t batch =
      extent == 0 ? 1 : std::max<std::int64_t>(kBatchBytes / std::abs(extent), 1);

  // The declared bounds count too, since an operator may assign a struct with its padding.
  const std::int64_t last = (batch - 1) * extent;
  const std::int64_t low =
      std::min(type.true_lower_bound, type.lower_bound) + std::min<std::int64_t>(last, 0);
  const std::int64_t high =
      std::max(type.true_lower_bound + type.true_extent, type.lower_bound + extent) +
      std::max<std::int64_t>(last, 0);
  const std::int64_t each = ((high - low) / kPage + 2) * kPage;
  std::byte* const memory = memory_.reserve(2 * each);
  if (memory == nullptr) {
    throw Failure(Code::malloc, "no room for an operand whose datatype spans " +
                                    std::to_string(high - low) +
                                    " bytes; reduce with a type whose fields lie closer together");
  }
  const std::int64_t base = -(low & -kAlignment);
  layout_ = {.packer = &type,
             .extent = extent,
             .batch = batch,
             .in = displaced(memory, base + kFirstOffset),
             .inout = displaced(memory, base + each + kSecondOffset),
             .array_bytes = each,
             .array_base = base + kFirstOffset};
}

}  // namespace icc::core
