#include "icc/schedule/checker/checker.h"

#include <algorithm>
#include <set>
#include <vector>

#include "icc/schedule/checker/contract.h"
#include "icc/schedule/checker/races.h"
#include "icc/schedule/checker/simulation.h"
#include "icc/schedule/checker/symbols.h"

namespace icc::core {
namespace {

constexpr int kOutput = static_cast<int>(Buffer::output);

SymbolBuffers initial_buffers(int rank, const Contract& contract, std::int64_t element) {
  SymbolBuffers buffers;
  const auto cover = [&](std::vector<Symbol>& buffer, Range range) {
    if (range.length > 0)
      buffer.resize(std::max<std::size_t>(buffer.size(), range.end() / element));
  };
  std::vector<Symbol>& source = buffers[static_cast<int>(contract.supplied_in)];
  for (const Range range : contract.supplied) {
    cover(source, range);
    for (std::int64_t index = range.offset / element; index < range.end() / element; ++index) {
      source[index] = {rank, static_cast<int>(index)};
    }
  }
  for (const Promise& promise : contract.promises) cover(buffers[kOutput], promise.output);
  return buffers;
}

// Notes up to two different terms among the results.
void check_output(int rank, const Shape& shape, const Contract& contract,
                  const std::vector<Symbol>& output, const Terms& terms, std::set<int>& results) {
  const std::string who = "rank " + std::to_string(rank);
  std::vector<Symbol> expected = initial_buffers(rank, contract, shape.element_size)[kOutput];
  for (const Promise& promise : contract.promises) {
    for (std::int64_t at = 0; at < promise.output.length; at += shape.element_size) {
      const std::int64_t index = (promise.output.offset + at) / shape.element_size;
      const Symbol symbol = expected[index] = output[index];
      if (symbol.term == Symbol::kUndefined) throw Flaw(who + " lacks a result");
      const Terms::Term& term = terms[symbol.term];
      if (symbol.origin != (promise.origin + at) / shape.element_size ||
          term.lowest != promise.first || term.highest != promise.last ||
          term.count != promise.last - promise.first + 1) {
        throw Flaw(who + " has a wrong result: " + terms.text(symbol.term));
      }
      if (!shape.commutative && !term.in_rank_order) throw Flaw(who + " breaks rank order");
      if (reduces(shape.collective) && results.size() < 2) results.insert(symbol.term);
    }
  }
  if (expected != output) throw Flaw(who + " writes outside its result");
}

int count_sends(const CallPlan& plan) {
  std::int64_t sends = 0;
  for (const Schedule& schedule : plan.schedules) {
    for (const Lane& lane : schedule.lanes) {
      sends += schedule.repeats * std::ranges::count(lane.steps, Action::send, &Step::action);
    }
  }
  return static_cast<int>(sends);
}

}  // namespace

Proof check(std::span<const Shape> shapes, std::span<const CallPlan> plans) {
  const int ranks = static_cast<int>(shapes.size());
  const Shape& first = shapes.front();
  Proof proof;
  std::vector<Contract> contracts;
  std::vector<SymbolBuffers> buffers;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const Schedule& schedule : plans[rank].schedules) check_for_races(schedule);
    contracts.push_back(contract_for(rank, shapes));
    buffers.push_back(initial_buffers(rank, contracts.back(), first.element_size));
    proof.most_sends = std::max(proof.most_sends, count_sends(plans[rank]));
  }

  Terms terms(ranks);
  simulate(plans, first, buffers, terms);

  std::set<int> results;
  for (int rank = 0; rank < ranks; ++rank) {
    check_output(rank, shapes[rank], contracts[rank], buffers[rank][kOutput], terms, results);
    if (first.collective == Collective::allreduce && !first.exact &&
        buffers[rank][kOutput] != buffers[0][kOutput]) {
      throw Flaw("ranks 0 and " + std::to_string(rank) + " bracket a result differently");
    }
  }

  if (results.size() == 1) proof.brackets = terms.text(*results.begin());
  return proof;
}

}  // namespace icc::core
