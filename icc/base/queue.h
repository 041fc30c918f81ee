// A queue of objects that live elsewhere and have a member `next`, so it never allocates.
#pragma once

#include <utility>

namespace icc::core {

template <typename T>
class Queue {
 public:
  bool empty() const { return first_ == nullptr; }
  T& front() const { return *first_; }
  const T* newest() const { return empty() ? nullptr : last_; }

  void push(T& item) {
    item.next = nullptr;
    (first_ != nullptr ? last_->next : first_) = &item;
    last_ = &item;
  }

  T& pop() { return *std::exchange(first_, first_->next); }

  // These two give the oldest that is wanted, or null.
  template <typename Wanted>
  T* find(Wanted wanted, const T* after = nullptr) const {
    T* item = after != nullptr ? after->next : first_;
    while (item != nullptr && !wanted(*item)) item = item->next;
    return item;
  }

  template <typename Wanted>
  T* take(Wanted wanted) {
    T* previous = nullptr;
    for (T* item = first_; item != nullptr; previous = std::exchange(item, item->next)) {
      if (!wanted(*item)) continue;
      (previous != nullptr ? previous->next : first_) = item->next;
      if (item == last_) last_ = previous;
      return item;
    }
    return nullptr;
  }

 private:
  T* first_ = nullptr;
  T* last_ = nullptr;
};

}  // namespace icc::core
