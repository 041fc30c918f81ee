// Shared ownership, whose count is not atomic in a program that calls MPI from one thread at a
// time. An atomic operation would wait for the packets just written to reach the other core.
#pragma once

#include <atomic>
#include <utility>

namespace icc::core {

template <typename T>
class Counted {
 public:
  Counted() = default;
  Counted(T value, bool is_threaded) : box_(new Box{1, is_threaded, std::move(value)}) {}
  Counted(const Counted& other) : box_(other.box_) {
    if (box_ != nullptr) add(1);
  }
  Counted(Counted&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Counted& operator=(Counted other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  [[gnu::always_inline]] ~Counted() {
    if (box_ != nullptr && add(-1) == 0) destroy();
  }

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }

 private:
  struct Box {
    std::atomic<long> owners;
    bool is_threaded;
    T value;
  };

  [[gnu::always_inline]] long add(long owners) {
    if (box_->is_threaded) [[unlikely]]
      return box_->owners += owners;
    owners += box_->owners.load(std::memory_order_relaxed);
    box_->owners.store(owners, std::memory_order_relaxed);
    return owners;
  }

  [[gnu::noinline, gnu::cold]] void destroy() { delete box_; }

  Box* box_ = nullptr;
};

}  // namespace icc::core
