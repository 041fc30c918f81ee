// Calls that go on in the background: one that has been started, and one that can be again and
// again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <utility>
#include <vector>

#include "icc/cpp/buffers.h"
#include "icc/cpp/error.h"

namespace icc {
namespace detail {
class Calls;
struct RequestAccess;
}  // namespace detail

// Leave its buffers alone until it is over. If it is dropped before then, it waits.
class [[nodiscard("a request that is dropped waits at once")]] Request {
 public:
  Request() = default;
  Request(Request && other) noexcept : handle_(std::exchange(other.handle_, iCC_g_REQUEST_NULL)) {}
  Request& operator=(Request&& other) noexcept {
    Request dropped(std::move(other));
    std::swap(handle_, dropped.handle_);
    return *this;
  }
  ~Request() {
    if (handle_ == iCC_g_REQUEST_NULL || iCC_g_Request_free(&handle_) == iCC_g_OK) return;
    std::fprintf(stderr, "icc: a dropped request failed: %s\n", iCC_g_Error_detail());
  }

  void wait() { detail::check(iCC_g_Wait(&handle_)); }

  // Ends a receive that no message has matched yet, and returns whether it did.
  bool cancel() {
    long is_cancelled = 0;
    detail::check(iCC_g_Cancel(&handle_, &is_cancelled));
    return is_cancelled != 0;
  }

  // Advances it without waiting, and returns whether it is over.
  bool test() {
    long is_over = 0;
    detail::check(iCC_g_Test(&handle_, &is_over));
    return is_over != 0;
  }

 private:
  friend class Plan;
  friend struct detail::RequestAccess;
  friend class detail::Calls;

  iCC_g_Request handle_ = iCC_g_REQUEST_NULL;
};

namespace detail {

class Grids;

// A container that may have other storage at each start. A span has none of its own to follow.
class Followed {
 public:
  Followed() = default;

  template <typename R>
  explicit Followed(R* range) {
    if constexpr (!std::ranges::borrowed_range<std::remove_cv_t<R>>) {
      container_ = range;
      locate_ = [](const void* container) {
        return buffer_of(*static_cast<R*>(const_cast<void*>(container)));
      };
    }
  }

  // Returns whether the buffer had to change.
  bool update(Buffer& buffer) const {
    if (container_ == nullptr) return false;
    const Buffer now = locate_(container_);
    const bool changed = now.data != buffer.data || now.size != buffer.size;
    buffer.data = now.data;
    buffer.size = now.size;
    return changed;
  }

 private:
  const void* container_ = nullptr;
  Buffer (*locate_)(const void* container) = nullptr;
};

}  // namespace detail

// A persistent call. The containers that it was made with must outlive it and stay where they are;
// for one that may be moved, make it with a span.
class [[nodiscard("a plan does nothing until it is started")]] Plan {
  friend class detail::Grids;

 public:
  Plan() = default;
  Plan(Plan &&) noexcept = default;
  Plan& operator=(Plan&&) noexcept = default;

  // Reads the input as it is now.
  void start() {
    has_moved_ |= input_.update(call_.input);
    has_moved_ |= output_.update(call_.output);
    if (!has_moved_) return detail::check(iCC_g_Start(&request_.handle_));
    const std::array layouts = {detail::layout_of(&input_blocks_),
                                detail::layout_of(&output_blocks_)};
    call_.layouts = layouts.data();
    detail::check(iCC_detail_restart(&call_, request_.handle_));
    has_moved_ = false;
  }

  void wait() { request_.wait(); }
  bool test() { return request_.test(); }

 private:
  friend class detail::Calls;
  friend struct detail::RequestAccess;

  detail::Call call_;
  Blocks input_blocks_;
  Blocks output_blocks_;
  detail::Followed input_;
  detail::Followed output_;
  bool has_moved_ = false;
  Request request_;
};

namespace detail {

struct RequestAccess {
  static iCC_g_Request& handle_of(Request& request) { return request.handle_; }
  static iCC_g_Request& handle_of(Plan& plan) { return plan.request_.handle_; }
};

}  // namespace detail

// For a range of requests or of plans.
template <detail::Range Requests>
void wait_all(Requests&& requests) {
  for (auto& request : requests) request.wait();
}

// Completes one of them, and returns its index. Empty if none is left to complete.
template <detail::Range Requests>
std::optional<std::size_t> wait_any(Requests&& requests) {
  using Access = detail::RequestAccess;
  const long count = std::ranges::distance(requests);
  std::array<iCC_g_Request, 256> few;
  std::vector<iCC_g_Request> many(count > std::ssize(few) ? static_cast<std::size_t>(count) : 0);
  iCC_g_Request* const handles = many.empty() ? few.data() : many.data();
  iCC_g_Request* next = handles;
  for (auto& request : requests) *next++ = Access::handle_of(request);

  long index = -1;
  const long status = iCC_g_Waitany(count, handles, &index);
  if (index < 0) {
    detail::check(status);
    return std::nullopt;
  }
  // A request that has failed is complete too.
  Access::handle_of(*std::ranges::next(std::ranges::begin(requests), index)) = handles[index];
  detail::check(status);
  return static_cast<std::size_t>(index);
}

}  // namespace icc
