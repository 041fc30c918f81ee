// Lends out objects that keep their memory and their address, so that a warm call allocates
// nothing.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "icc/base/optional_mutex.h"

namespace icc::core {

template <typename T>
class Pool {
 public:
  explicit Pool(bool threaded) : mutex_(threaded) {}

  [[gnu::always_inline]] T& borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return another();
    T& object = *idle_.back();
    idle_.pop_back();
    return object;
  }

  // One that is not given back lives on undisturbed.
  void give_back(T& object) noexcept {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&object);
  }

  // Lent or not. Only while no other thread borrows.
  const std::vector<std::unique_ptr<T>>& all() const { return all_; }

 private:
  [[gnu::cold]] T& another() {
    if (idle_.capacity() <= all_.size()) idle_.reserve(2 * all_.size() + 1);
    return *all_.emplace_back(std::make_unique<T>());
  }

  OptionalMutex mutex_;
  std::vector<std::unique_ptr<T>> all_;
  std::vector<T*> idle_;
};

}  // namespace icc::core
