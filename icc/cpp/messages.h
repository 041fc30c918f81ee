// Point-to-point messages. A receive takes the oldest message from its source that has its tag.
#pragma once

#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>

#include "icc/cpp/reductions.h"

namespace icc {

// NOLINTBEGIN(readability-identifier-naming): these read as icc::sum does.
inline constexpr int no_rank = iCC_g_PROC_NULL;  // A message to it, or from it, is none.
inline constexpr int any_source = iCC_g_ANY_SOURCE;
inline constexpr int any_tag = iCC_g_ANY_TAG;
// NOLINTEND(readability-identifier-naming)

using Status = iCC_g_Status;  // A message's source, tag, count of elements, and bytes.

namespace detail {

template <typename R>
concept CanResize = Range<R> && requires(R& range, const ElementOf<R>& element) {
  range.resize(std::size_t{1}, element);
};

class Messages : public Reductions {
 public:
  template <Value T>
  void send(const T& value, long to, long tag = 0) const {
    send(one(value), to, tag);
  }
  template <Range In>
  void send(const In& in, long to, long tag = 0) const {
    const Typed sent = input<void>(in);
    check(iCC_g_Send(sent.data, sent.count, sent.type, to, tag, handle()));
  }
  template <typename In>
  Request isend(In&& in, long to, long tag = 0) const {
    const Typed sent = input<Request>(std::forward<In>(in));
    return started(iCC_g_Isend, sent.data, sent.count, sent.type, to, tag, handle());
  }

  // Into the start of a range, which may be longer than the message.
  template <Range Out>
  Status recv(Out&& out, long from = any_source, long tag = any_tag) const {
    const Typed room = output(std::forward<Out>(out));
    Status status{};
    check(iCC_g_Recv(room.data, room.count, room.type, from, tag, handle(), &status));
    return status;
  }
  // The call that completes the request writes the status.
  template <typename Out>
  Request irecv(Out&& out, long from = any_source, long tag = any_tag,
                Status* status = nullptr) const {
    const Typed room = output(std::forward<Out>(out));
    return started(iCC_g_Irecv, room.data, room.count, room.type, from, tag, handle(), status);
  }

  // One value, or a vector or a string of whatever length was sent.
  template <typename T>
  [[nodiscard]] T recv(long from = any_source, long tag = any_tag, Status* status = nullptr) const {
    T result = blank<T>();
    if constexpr (CanResize<T>) {
      const Resizable out{&result, resize<T>};
      check(iCC_detail_receive_resized(&out, output(result).type, from, tag, handle(), status));
    } else {
      static_assert(!std::ranges::borrowed_range<T>,
                    "icc: a view has no memory to return; receive into it with recv(view, from)");
      Status unwanted{};
      Status& found = status != nullptr ? *status : unwanted;
      const Typed room = output(one(result));
      check(iCC_g_Recv(room.data, room.count, room.type, from, tag, handle(), &found));
      check_one_value(found);
    }
    return result;
  }

  // Sends and receives at once, so it cannot deadlock. The two ranges may overlap. The receive has
  // the send's tag unless it is given one.
  template <Range In, Range Out>
  Status sendrecv(const In& in, long to, Out&& out, long from, long tag = 0,
                  std::optional<long> receive_tag = {}) const {
    const Typed sent = input<void>(in);
    const Typed room = output(std::forward<Out>(out));
    Status status{};
    check(iCC_g_Sendrecv(sent.data, sent.count, sent.type, to, tag, room.data, room.count,
                         room.type, from, receive_tag.value_or(tag), handle(), &status));
    return status;
  }
  // Empty from no_rank.
  template <Value T>
  [[nodiscard]] std::optional<T> sendrecv(const T& value, long to, long from, long tag = 0) const {
    T result = value;
    const Status found = sendrecv(one(value), to, one(result), from, tag);
    check_one_value(found);
    return found.source == no_rank ? std::nullopt : std::optional<T>(result);
  }
  template <typename In, typename Out>
  Request isendrecv(In&& in, long to, Out&& out, long from, long tag = 0,
                    std::optional<long> receive_tag = {}, Status* status = nullptr) const {
    const Typed sent = input<Request>(std::forward<In>(in));
    const Typed room = output(std::forward<Out>(out));
    return started(iCC_g_Isendrecv, sent.data, sent.count, sent.type, to, tag, room.data,
                   room.count, room.type, from, receive_tag.value_or(tag), handle(), status);
  }

  // The message that a receive would take, counted in elements of T.
  template <typename T = std::byte>
  Status probe(long from = any_source, long tag = any_tag) const {
    Status status{};
    check(iCC_g_Probe(datatype_of<T>(), from, tag, handle(), &status));
    return status;
  }
  // Empty if none has come yet.
  template <typename T = std::byte>
  [[nodiscard]] std::optional<Status> iprobe(long from = any_source, long tag = any_tag) const {
    Status status{};
    long has_come = 0;
    check(iCC_g_Iprobe(datatype_of<T>(), from, tag, handle(), &has_come, &status));
    return has_come != 0 ? std::optional(status) : std::nullopt;
  }

 protected:
  struct Typed {
    void* data;
    long count;
    iCC_g_Datatype type;
  };

  // Result is void for a blocking call.
  template <typename Result, typename In>
  static Typed input(In&& in) {
    check_input<Result, In>();
    return typed(in);
  }
  template <typename Out>
  static Typed output(Out&& out) {
    check_output<void, Out>();
    return typed(out);
  }

  template <typename Start, typename... Arguments>
  static Request started(Start start, Arguments... arguments) {
    Request request;
    check(start(arguments..., &RequestAccess::handle_of(request)));
    return request;
  }

 private:
  template <typename R>
  static Typed typed(R& range) {
    const Buffer buffer = buffer_of(range);
    return {const_cast<void*>(buffer.data), buffer.size, datatype_of<ElementOf<R>>()};
  }

  template <typename R>
  static void* resize(void* container, long count) {
    R& range = *static_cast<R*>(container);
    range.resize(static_cast<std::size_t>(count), blank<ElementOf<R>>());
    return std::ranges::data(range);
  }

  static void check_one_value(const Status& found) {
    if (found.count == 1 || found.source == no_rank) return;
    throw Error(iCC_g_ERROR_UNEQUAL_COUNTS,
                "rank " + std::to_string(found.source) +
                    " sent an empty message where a value was expected; receive it into a range");
  }
};

}  // namespace detail
}  // namespace icc
