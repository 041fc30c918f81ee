// Working memory that only ever grows, so that a warm call allocates nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace icc::core {

class Arena {
 public:
  static constexpr std::int64_t kAlignment = 64;

  static std::int64_t aligned(std::int64_t bytes) {
    return (bytes + kAlignment - 1) / kAlignment * kAlignment;
  }

  // The contents are lost if it has to grow.
  std::byte* reserve(std::int64_t bytes) {
    if (bytes > capacity_) grow(bytes);
    return memory_.get();
  }

 private:
  // With room to spare, so that lengths that creep up seldom allocate.
  [[gnu::cold]] void grow(std::int64_t bytes) {
    constexpr std::int64_t kMostSpare = 4 << 20;
    bytes += std::min(bytes, kMostSpare);
    capacity_ = 0;
    memory_.reset();
    memory_.reset(static_cast<std::byte*>(::operator new (bytes, std::align_val_t{kAlignment})));
    capacity_ = bytes;
  }

  struct Release {
    void operator()(std::byte* memory) const {
      ::operator delete (memory, std::align_val_t{kAlignment});
    }
  };

  std::unique_ptr<std::byte, Release> memory_;
  std::int64_t capacity_ = 0;
};

}  // namespace icc::core
