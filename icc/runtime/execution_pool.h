// Lends out executions, so that working memory is shared by all communicators and stays warm.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "icc/transport/execution.h"
#include "icc/transport/optional_mutex.h"

namespace icc::core {

class ExecutionPool {
 public:
  explicit ExecutionPool(bool threaded) : mutex_(threaded) {}

  Execution& borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return another();
    Execution& execution = *idle_.back();
    idle_.pop_back();
    return execution;
  }

  // An abandoned execution is not given back, and so lives on undisturbed.
  void give_back(Execution& execution) noexcept {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&execution);
  }

 private:
  [[gnu::cold]] Execution& another() {
    idle_.reserve(all_.size() + 1);
    return *all_.emplace_back(std::make_unique<Execution>());
  }

  OptionalMutex mutex_;
  std::vector<std::unique_ptr<Execution>> all_;
  std::vector<Execution*> idle_;
};

}  // namespace icc::core
