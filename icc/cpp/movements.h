// The collectives that move data. Each has a blocking form, a non-blocking one whose name starts
// with i, and a persistent one whose name ends in _plan. What only the root uses may be empty on
// the other ranks.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "icc/cpp/calls.h"

namespace icc::detail {

class Movements : public Calls {
 public:
  void barrier() const { check(iCC_g_Barrier(handle())); }
  Request ibarrier() const {
    return issue_in_place<Request>({Collective::barrier}, std::span<char>());
  }
  Plan barrier_plan() const {
    return issue_in_place<Plan>({Collective::barrier}, std::span<char>());
  }

  // The root's values go to every rank.
  template <Value T>
  [[nodiscard("a value is not changed in place")]] T bcast(const T& value, int root) const {
    T result = value;
    bcast(one(result), root);
    return result;
  }
  template <Range Values>
  void bcast(Values&& values, int root) const {
    issue_in_place<void>({Collective::bcast, root}, std::forward<Values>(values));
  }
  template <typename Values>
  Request ibcast(Values&& values, int root) const {
    return issue_in_place<Request>({Collective::bcast, root}, std::forward<Values>(values));
  }
  template <typename Values>
  Plan bcast_plan(Values&& values, int root) const {
    return issue_in_place<Plan>({Collective::bcast, root}, std::forward<Values>(values));
  }

  // The root gets each rank's equally long block, in rank order.
  template <Value T>
  [[nodiscard]] std::vector<T> gather(const T& value, int root) const {
    return gather(one(value), root);
  }
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> gather(const In& in, int root) const {
    return collect({Collective::gather, root}, in, rank() == root ? length(in) * size() : 0);
  }
  template <typename In, typename Out>
  void gather(In&& in, Out&& out, int root) const {
    issue<void>({Collective::gather, root}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request igather(In&& in, Out&& out, int root) const {
    return issue<Request>({Collective::gather, root}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan gather_plan(In&& in, Out&& out, int root) const {
    return issue<Plan>({Collective::gather, root}, std::forward<In>(in), std::forward<Out>(out));
  }

  // The root gets each rank's block, of any length.
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> gatherv(const In& in, int root) const {
    return gatherv(in, root, with_counts).values;
  }
  template <Range In>
  [[nodiscard]] Counted<ElementOf<In>> gatherv(const In& in, int root, WithCounts /*tag*/) const {
    return collect_counted({Collective::gatherv, root}, in, gather(length(in), root));
  }
  template <typename In, typename Out>
  void gatherv(In&& in, Out&& out, const Blocks& blocks, int root) const {
    issue<void>({Collective::gatherv, root, nullptr, &blocks}, std::forward<In>(in),
                std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request igatherv(In&& in, Out&& out, const Blocks& blocks, int root) const {
    return issue<Request>({Collective::gatherv, root, nullptr, &blocks}, std::forward<In>(in),
                          std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan gatherv_plan(In&& in, Out&& out, const Blocks& blocks, int root) const {
    return issue<Plan>({Collective::gatherv, root, nullptr, &blocks}, std::forward<In>(in),
                       std::forward<Out>(out));
  }

  // Every rank gets each rank's equally long block, in rank order.
  template <Value T>
  [[nodiscard]] std::vector<T> allgather(const T& value) const {
    return allgather(one(value));
  }
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> allgather(const In& in) const {
    return collect({Collective::allgather}, in, length(in) * size());
  }
  template <typename In, typename Out>
  void allgather(In&& in, Out&& out) const {
    issue<void>({Collective::allgather}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request iallgather(In&& in, Out&& out) const {
    return issue<Request>({Collective::allgather}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan allgather_plan(In&& in, Out&& out) const {
    return issue<Plan>({Collective::allgather}, std::forward<In>(in), std::forward<Out>(out));
  }

  // Every rank gets each rank's block, of any length.
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> allgatherv(const In& in) const {
    return allgatherv(in, with_counts).values;
  }
  template <Range In>
  [[nodiscard]] Counted<ElementOf<In>> allgatherv(const In& in, WithCounts /*tag*/) const {
    return collect_counted({Collective::allgatherv}, in, allgather(length(in)));
  }
  template <typename In, typename Out>
  void allgatherv(In&& in, Out&& out, const Blocks& blocks) const {
    issue<void>({Collective::allgatherv, 0, nullptr, &blocks}, std::forward<In>(in),
                std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request iallgatherv(In&& in, Out&& out, const Blocks& blocks) const {
    return issue<Request>({Collective::allgatherv, 0, nullptr, &blocks}, std::forward<In>(in),
                          std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan allgatherv_plan(In&& in, Out&& out, const Blocks& blocks) const {
    return issue<Plan>({Collective::allgatherv, 0, nullptr, &blocks}, std::forward<In>(in),
                       std::forward<Out>(out));
  }

  // Each rank gets an equal block of the root's input.
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> scatter(const In& in, int root) const {
    const long all = bcast(length(in), root);
    if (all % size() != 0) {
      throw Error(iCC_g_ERROR_UNEQUAL_COUNTS, "scatter: the root's " + std::to_string(all) +
                                                  " elements do not divide among " +
                                                  std::to_string(size()) + " ranks; use scatterv");
    }
    return collect({Collective::scatter, root}, in, all / size());
  }
  template <Range In>
  [[nodiscard]] Counted<ElementOf<In>> scatter(const In& in, int root, WithCounts /*tag*/) const {
    return all_from(root, scatter(in, root));
  }
  template <typename In, typename Out>
  void scatter(In&& in, Out&& out, int root) const {
    issue<void>({Collective::scatter, root}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request iscatter(In&& in, Out&& out, int root) const {
    return issue<Request>({Collective::scatter, root}, std::forward<In>(in),
                          std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan scatter_plan(In&& in, Out&& out, int root) const {
    return issue<Plan>({Collective::scatter, root}, std::forward<In>(in), std::forward<Out>(out));
  }

  // Each rank gets its block of the root's input. Only the root needs to know the blocks.
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> scatterv(const In& in, const Blocks& blocks,
                                                    int root) const {
    long count = 0;
    scatter(blocks.counts(), one(count), root);
    return collect({Collective::scatterv, root, &blocks}, in, std::max(count, 0L));
  }
  template <Range In>
  [[nodiscard]] Counted<ElementOf<In>> scatterv(const In& in, const Blocks& blocks, int root,
                                                WithCounts /*tag*/) const {
    return all_from(root, scatterv(in, blocks, root));
  }
  template <typename In, typename Out>
  void scatterv(In&& in, const Blocks& blocks, Out&& out, int root) const {
    issue<void>({Collective::scatterv, root, &blocks}, std::forward<In>(in),
                std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request iscatterv(In&& in, const Blocks& blocks, Out&& out, int root) const {
    return issue<Request>({Collective::scatterv, root, &blocks}, std::forward<In>(in),
                          std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan scatterv_plan(In&& in, const Blocks& blocks, Out&& out, int root) const {
    return issue<Plan>({Collective::scatterv, root, &blocks}, std::forward<In>(in),
                       std::forward<Out>(out));
  }

  // Block j of rank i's input becomes block i of rank j's output. The two may be one range.
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> alltoall(const In& in) const {
    return collect({Collective::alltoall}, in, length(in));
  }
  template <typename In, typename Out>
  void alltoall(In&& in, Out&& out) const {
    issue<void>({Collective::alltoall}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request ialltoall(In&& in, Out&& out) const {
    return issue<Request>({Collective::alltoall}, std::forward<In>(in), std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan alltoall_plan(In&& in, Out&& out) const {
    return issue<Plan>({Collective::alltoall}, std::forward<In>(in), std::forward<Out>(out));
  }

  // The same, with blocks of any length.
  template <Range In>
  [[nodiscard]] std::vector<ElementOf<In>> alltoallv(const In& in, const Blocks& sent) const {
    return alltoallv(in, sent, with_counts).values;
  }
  template <Range In>
  [[nodiscard]] Counted<ElementOf<In>> alltoallv(const In& in, const Blocks& sent,
                                                 WithCounts /*tag*/) const {
    std::vector<long> counts(static_cast<std::size_t>(size()));
    alltoall(sent.counts(), counts);
    return collect_counted({Collective::alltoallv, 0, &sent}, in, std::move(counts));
  }
  template <typename In, typename Out>
  void alltoallv(In&& in, const Blocks& sent, Out&& out, const Blocks& received) const {
    issue<void>({Collective::alltoallv, 0, &sent, &received}, std::forward<In>(in),
                std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Request ialltoallv(In&& in, const Blocks& sent, Out&& out, const Blocks& received) const {
    return issue<Request>({Collective::alltoallv, 0, &sent, &received}, std::forward<In>(in),
                          std::forward<Out>(out));
  }
  template <typename In, typename Out>
  Plan alltoallv_plan(In&& in, const Blocks& sent, Out&& out, const Blocks& received) const {
    return issue<Plan>({Collective::alltoallv, 0, &sent, &received}, std::forward<In>(in),
                       std::forward<Out>(out));
  }

 protected:
  template <typename In>
  static long length(const In& in) {
    return buffer_of(in).size;
  }

 private:
  template <typename In>
  Counted<ElementOf<In>> collect_counted(Terms terms, const In& in,
                                         std::vector<long> counts) const {
    const Blocks received = counts;
    terms.output_blocks = &received;
    return {collect(terms, in, total(received)), std::move(counts)};
  }

  template <typename T>
  Counted<T> all_from(int root, std::vector<T> values) const {
    std::vector<long> counts(static_cast<std::size_t>(size()));
    counts[static_cast<std::size_t>(root)] = std::ssize(values);
    return {std::move(values), std::move(counts)};
  }

  // A negative count is left for the library to refuse.
  static long total(const Blocks& blocks) {
    return std::max(std::accumulate(blocks.counts().begin(), blocks.counts().end(), 0L), 0L);
  }
};

}  // namespace icc::detail
