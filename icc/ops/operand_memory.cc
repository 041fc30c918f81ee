#include "icc/ops/operand_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace icc::core {
namespace {

constinit std::array<std::atomic<std::byte*>, OperandMemory::kKeptMappings> idle{};

std::byte* map(std::int64_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED ? static_cast<std::byte*>(start) : nullptr;
}

}  // namespace

std::byte* OperandMemory::reserve(std::int64_t bytes) {
  if (bytes <= kKeptBytes) {
    bytes_ = kKeptBytes;
    for (std::atomic<std::byte*>& slot : idle) {
      start_ = slot.exchange(nullptr);
      if (start_ != nullptr) return start_;
    }
    start_ = map(kKeptBytes);
    if (start_ != nullptr) return start_;  // Or else the address space is limited.
  }
  bytes_ = bytes;
  return start_ = map(bytes);
}

void OperandMemory::release() noexcept {
  const auto takes = [&](std::atomic<std::byte*>& slot) {
    std::byte* empty = nullptr;
    return slot.compare_exchange_strong(empty, start_);
  };
  if (bytes_ != kKeptBytes || std::ranges::none_of(idle, takes)) munmap(start_, bytes_);
}

}  // namespace icc::core
