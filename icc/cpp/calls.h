// Checks a typed call at compile time, and hands it to the library in one of its three forms.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "icc/cpp/buffers.h"
#include "icc/cpp/minloc.h"
#include "icc/cpp/operators.h"
#include "icc/cpp/request.h"

namespace icc::detail {

// What a call has beside its ranges and its operator.
struct Terms {
  Collective collective;
  int root = 0;
  const Blocks* input_blocks = nullptr;
  const Blocks* output_blocks = nullptr;
};

// An element need not have a default constructor.
template <typename T>
T blank() {
  if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else {
    return std::bit_cast<T>(std::array<std::byte, sizeof(T)>{});
  }
}

// The return types of these are deduced, so that their errors come before any that follow from
// them.
template <typename R>
auto check_range() {
  static_assert(Range<R>,
                "icc: this form takes ranges; wrap a single value as std::span(&value, 1)");
}

template <typename Result, typename Out>
auto check_output() {
  check_range<Out>();
  static_assert(!std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Out&>>>,
                "icc: the output is const; pass a range that can be written");
  static_assert(std::ranges::borrowed_range<Out>,
                "icc: the output is a temporary, so the result would be lost; name it");
}

template <typename Result, typename In>
auto check_input() {
  check_range<In>();
  static_assert(std::is_void_v<Result> || std::ranges::borrowed_range<In>,
                "icc: the input is a temporary, which would be gone before the call is; name it");
}

template <typename In, typename Out>
auto check_same_elements() {
  static_assert(std::is_same_v<ElementOf<In>, ElementOf<Out>>,
                "icc: the input and the output must have the same element type");
}

class Calls {
 public:
  int rank() const { return ask(iCC_g_Comm_rank); }
  int size() const { return ask(iCC_g_Comm_size); }

  iCC_g_Comm handle() const { return handle_.get(); }  // For the C interface. It stays ours.

 protected:
  // Result is void for a blocking call, Request or Plan.
  template <typename Result, typename In, typename Out, typename Op = NoOperator>
  Result issue(Terms terms, In&& in, Out&& out, Op op = {}) const {
    check_output<Result, Out>();
    check_input<Result, In>();
    check_same_elements<In, Out>();
    using T = ElementOf<Out>;
    const auto operation = operator_for<T>(std::move(op));
    Call call{terms.collective, terms.root,    datatype_of<T>(),
              operation.get(),  buffer_of(in), buffer_of(out)};
    std::array<Layout, 2> layouts;
    if (terms.input_blocks != nullptr || terms.output_blocks != nullptr) {
      layouts = {layout_of(terms.input_blocks), layout_of(terms.output_blocks)};
      call.layouts = layouts.data();
    }
    if constexpr (std::is_void_v<Result>) {
      check(run(call));
    } else if constexpr (std::is_same_v<Result, Request>) {
      return start(call);
    } else {
      return prepare(call, terms, Followed(std::addressof(in)), Followed(std::addressof(out)));
    }
  }

  template <typename Result, typename Values, typename Op = NoOperator>
  Result issue_in_place(Terms terms, Values&& values, Op op = {}) const {
    return issue<Result>(terms, values, std::forward<Values>(values), std::move(op));
  }

  // Runs a blocking call into a new vector.
  template <typename In, typename Op = NoOperator>
  std::vector<ElementOf<In>> collect(Terms terms, const In& in, long length, Op op = {}) const {
    const auto count = static_cast<std::size_t>(length);
    if constexpr (std::is_same_v<ElementOf<In>, bool>) {
      const auto flags = std::make_unique<bool[]>(count);
      issue<void>(terms, in, std::span(flags.get(), count), std::move(op));
      return std::vector<bool>(flags.get(), flags.get() + count);
    } else {
      std::vector<ElementOf<In>> out(count, blank<ElementOf<In>>());
      issue<void>(terms, in, out, std::move(op));
      return out;
    }
  }

  template <typename T>
  static std::span<T> one(T& value) {
    static_assert(!std::is_pointer_v<T>,
                  "icc: an address means nothing to other ranks; pass std::span(pointer, count)");
    return {std::addressof(value), 1};
  }

  std::shared_ptr<iCC_g_tcomm> handle_;

 private:
  int ask(long (*question)(iCC_g_Comm, long*)) const {
    long answer = 0;
    check(question(handle(), &answer));
    return static_cast<int>(answer);
  }

  // Where the lengths are plainly right, this inlines to the C call and costs nothing more.
  [[gnu::always_inline]] long run(const Call& call) const {
    void* const in = const_cast<void*>(call.input.data);
    void* const out = const_cast<void*>(call.output.data);
    const long count = call.input.size;
    if (count == call.output.size) {
      switch (call.collective) {
        case Collective::bcast:
          return iCC_g_Bcast(out, count, call.type, call.root, handle());
        case Collective::reduce:
          return iCC_g_Reduce(in, out, count, call.type, call.op, call.root, handle());
        case Collective::allreduce:
          return iCC_g_Allreduce(in, out, count, call.type, call.op, handle());
        case Collective::scan:
          return iCC_g_Scan(in, out, count, call.type, call.op, handle());
        case Collective::exscan:
          return iCC_g_Exscan(in, out, count, call.type, call.op, handle());
        default:
          break;
      }
    }
    return iCC_detail_run(&call, handle());
  }

  Request start(const Call& call) const {
    Request request;
    check(iCC_detail_start(&call, handle(), &request.handle_));
    return request;
  }

  Plan prepare(const Call& call, Terms terms, Followed input, Followed output) const {
    Plan plan;
    plan.call_ = call;
    plan.input_ = input;
    plan.output_ = output;
    if (terms.input_blocks != nullptr) plan.input_blocks_ = *terms.input_blocks;
    if (terms.output_blocks != nullptr) plan.output_blocks_ = *terms.output_blocks;
    check(iCC_detail_prepare(&call, handle(), &plan.request_.handle_));
    return plan;
  }
};

}  // namespace icc::detail
