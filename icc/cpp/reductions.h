// The collectives that combine data element by element, in the three forms of movements.h. Each
// takes a value, one range to work on in place, or an input and an output.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "icc/cpp/movements.h"

namespace icc::detail {

class Reductions : public Movements {
 public:
  // Every rank gets the result.
  template <Value T, typename Op>
  [[nodiscard("a value is not changed in place")]] T allreduce(const T& value, Op op) const {
    T result = value;
    allreduce(one(result), std::move(op));
    return result;
  }
  template <Range Values, typename Op>
  void allreduce(Values&& values, Op op) const {
    issue_in_place<void>({Collective::allreduce}, std::forward<Values>(values), std::move(op));
  }
  template <typename Values, typename Op>
  Request iallreduce(Values&& values, Op op) const {
    return issue_in_place<Request>({Collective::allreduce}, std::forward<Values>(values),
                                   std::move(op));
  }
  template <typename Values, typename Op>
  Plan allreduce_plan(Values&& values, Op op) const {
    return issue_in_place<Plan>({Collective::allreduce}, std::forward<Values>(values),
                                std::move(op));
  }
  template <typename In, typename Out, typename Op>
  void allreduce(In&& in, Out&& out, Op op) const {
    issue<void>({Collective::allreduce}, std::forward<In>(in), std::forward<Out>(out),
                std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Request iallreduce(In&& in, Out&& out, Op op) const {
    return issue<Request>({Collective::allreduce}, std::forward<In>(in), std::forward<Out>(out),
                          std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Plan allreduce_plan(In&& in, Out&& out, Op op) const {
    return issue<Plan>({Collective::allreduce}, std::forward<In>(in), std::forward<Out>(out),
                       std::move(op));
  }

  // Only the root gets the result.
  template <Value T, typename Op>
  [[nodiscard("a value is not changed in place")]] std::optional<T> reduce(const T& value, Op op,
                                                                           int root) const {
    T result = value;
    reduce(one(result), std::move(op), root);
    return rank() == root ? std::optional<T>(result) : std::nullopt;
  }
  template <Range Values, typename Op>
  void reduce(Values&& values, Op op, int root) const {
    issue_in_place<void>({Collective::reduce, root}, std::forward<Values>(values), std::move(op));
  }
  template <typename Values, typename Op>
  Request ireduce(Values&& values, Op op, int root) const {
    return issue_in_place<Request>({Collective::reduce, root}, std::forward<Values>(values),
                                   std::move(op));
  }
  template <typename Values, typename Op>
  Plan reduce_plan(Values&& values, Op op, int root) const {
    return issue_in_place<Plan>({Collective::reduce, root}, std::forward<Values>(values),
                                std::move(op));
  }
  template <typename In, typename Out, typename Op>
  void reduce(In&& in, Out&& out, Op op, int root) const {
    issue<void>({Collective::reduce, root}, std::forward<In>(in), std::forward<Out>(out),
                std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Request ireduce(In&& in, Out&& out, Op op, int root) const {
    return issue<Request>({Collective::reduce, root}, std::forward<In>(in), std::forward<Out>(out),
                          std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Plan reduce_plan(In&& in, Out&& out, Op op, int root) const {
    return issue<Plan>({Collective::reduce, root}, std::forward<In>(in), std::forward<Out>(out),
                       std::move(op));
  }

  // Rank r gets the result of ranks 0 to r.
  template <Value T, typename Op>
  [[nodiscard("a value is not changed in place")]] T scan(const T& value, Op op) const {
    T result = value;
    scan(one(result), std::move(op));
    return result;
  }
  template <Range Values, typename Op>
  void scan(Values&& values, Op op) const {
    issue_in_place<void>({Collective::scan}, std::forward<Values>(values), std::move(op));
  }
  template <typename Values, typename Op>
  Request iscan(Values&& values, Op op) const {
    return issue_in_place<Request>({Collective::scan}, std::forward<Values>(values), std::move(op));
  }
  template <typename Values, typename Op>
  Plan scan_plan(Values&& values, Op op) const {
    return issue_in_place<Plan>({Collective::scan}, std::forward<Values>(values), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  void scan(In&& in, Out&& out, Op op) const {
    issue<void>({Collective::scan}, std::forward<In>(in), std::forward<Out>(out), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Request iscan(In&& in, Out&& out, Op op) const {
    return issue<Request>({Collective::scan}, std::forward<In>(in), std::forward<Out>(out),
                          std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Plan scan_plan(In&& in, Out&& out, Op op) const {
    return issue<Plan>({Collective::scan}, std::forward<In>(in), std::forward<Out>(out),
                       std::move(op));
  }

  // Rank r gets the result of ranks 0 to r - 1. Rank 0 gets nothing.
  template <Value T, typename Op>
  [[nodiscard("a value is not changed in place")]] std::optional<T> exscan(const T& value,
                                                                           Op op) const {
    T result = value;
    exscan(one(result), std::move(op));
    return rank() > 0 ? std::optional<T>(result) : std::nullopt;
  }
  template <Range Values, typename Op>
  void exscan(Values&& values, Op op) const {
    issue_in_place<void>({Collective::exscan}, std::forward<Values>(values), std::move(op));
  }
  template <typename Values, typename Op>
  Request iexscan(Values&& values, Op op) const {
    return issue_in_place<Request>({Collective::exscan}, std::forward<Values>(values),
                                   std::move(op));
  }
  template <typename Values, typename Op>
  Plan exscan_plan(Values&& values, Op op) const {
    return issue_in_place<Plan>({Collective::exscan}, std::forward<Values>(values), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  void exscan(In&& in, Out&& out, Op op) const {
    issue<void>({Collective::exscan}, std::forward<In>(in), std::forward<Out>(out), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Request iexscan(In&& in, Out&& out, Op op) const {
    return issue<Request>({Collective::exscan}, std::forward<In>(in), std::forward<Out>(out),
                          std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Plan exscan_plan(In&& in, Out&& out, Op op) const {
    return issue<Plan>({Collective::exscan}, std::forward<In>(in), std::forward<Out>(out),
                       std::move(op));
  }

  // Each rank gets an equal block of the result.
  template <Range In, typename Op>
  [[nodiscard]] std::vector<ElementOf<In>> reduce_scatter_block(const In& in, Op op) const {
    return collect({Collective::reduce_scatter_block}, in, (length(in) + size() - 1) / size(),
                   std::move(op));
  }
  template <typename In, typename Out, typename Op>
  void reduce_scatter_block(In&& in, Out&& out, Op op) const {
    issue<void>({Collective::reduce_scatter_block}, std::forward<In>(in), std::forward<Out>(out),
                std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Request ireduce_scatter_block(In&& in, Out&& out, Op op) const {
    return issue<Request>({Collective::reduce_scatter_block}, std::forward<In>(in),
                          std::forward<Out>(out), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Plan reduce_scatter_block_plan(In&& in, Out&& out, Op op) const {
    return issue<Plan>({Collective::reduce_scatter_block}, std::forward<In>(in),
                       std::forward<Out>(out), std::move(op));
  }

  // Rank r gets counts[r] elements of the result.
  template <Range In, typename Op>
  [[nodiscard]] std::vector<ElementOf<In>> reduce_scatter(const In& in, const Blocks& counts,
                                                          Op op) const {
    const auto own = static_cast<std::size_t>(rank());
    const long count = own < counts.counts().size() ? counts.counts()[own] : 0;
    return collect({Collective::reduce_scatter, 0, &counts}, in, std::clamp(count, 0L, length(in)),
                   std::move(op));
  }
  template <typename In, typename Out, typename Op>
  void reduce_scatter(In&& in, Out&& out, const Blocks& counts, Op op) const {
    issue<void>({Collective::reduce_scatter, 0, &counts}, std::forward<In>(in),
                std::forward<Out>(out), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Request ireduce_scatter(In&& in, Out&& out, const Blocks& counts, Op op) const {
    return issue<Request>({Collective::reduce_scatter, 0, &counts}, std::forward<In>(in),
                          std::forward<Out>(out), std::move(op));
  }
  template <typename In, typename Out, typename Op>
  Plan reduce_scatter_plan(In&& in, Out&& out, const Blocks& counts, Op op) const {
    return issue<Plan>({Collective::reduce_scatter, 0, &counts}, std::forward<In>(in),
                       std::forward<Out>(out), std::move(op));
  }

  // The sum of all ranks' values, rounded once. Its bits do not depend on how they are split.
  template <Value T>
  [[nodiscard]] T exact_sum(const T& value) const {
    return exact_sum(one(value));
  }
  template <Range In>
  [[nodiscard]] ElementOf<In> exact_sum(const In& in) const {
    using T = ElementOf<In>;
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, float>,
                  "icc: exact_sum takes doubles or floats; sums of integers are exact already");
    const Buffer values = buffer_of(in);
    T result{};
    check(iCC_g_Exact_sum(const_cast<void*>(values.data), values.size, datatype_of<T>(), &result,
                          handle()));
    return result;
  }
};

}  // namespace icc::detail
