// Room for the operands of a user's operator, which may span far more than they hold.
//
// Only the pages that are touched cost memory. Mapping them and faulting them in would cost more
// than most calls, so a few mappings are kept for later ones, of any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace icc::core {

class OperandMemory {
 public:
  static constexpr std::int64_t kKeptBytes = 64 << 20;  // More is mapped for just one use.
  static constexpr int kKeptMappings = 4;

  OperandMemory() = default;
  ~OperandMemory() {
    if (start_ != nullptr) release();
  }
  OperandMemory(OperandMemory&& other) noexcept { *this = std::move(other); }
  OperandMemory& operator=(OperandMemory&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  // At most once. The result starts a page and holds anything, or is null if there is no room.
  std::byte* reserve(std::int64_t bytes);

 private:
  void release() noexcept;

  std::byte* start_ = nullptr;
  std::int64_t bytes_ = 0;
};

}  // namespace icc::core
