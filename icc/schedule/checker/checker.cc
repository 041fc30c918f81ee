#include "icc/schedule/checker/checker.h"

#include <algorithm>
#include <set>
#include <vector>

#include "icc/schedule/binding.h"
#include "icc/schedule/checker/contract.h"
#include "icc/schedule/checker/races.h"
#include "icc/schedule/checker/simulation.h"
#include "icc/schedule/checker/symbols.h"
#include "icc/schedule/strides.h"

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

int count_sends(const Chunks& chunks) {
  std::int64_t sends = 0;
  for (const Schedule& schedule : chunks) {
    for (const Lane& lane : schedule.lanes) {
      sends += std::ranges::count(lane.steps, Action::send, &Step::action);
    }
  }
  return static_cast<int>(sends);
}

// Leaves with equal numbers have equal sizes in every call. A block has `block` leaves.
std::int64_t size_of_leaf(const Shape& shape, int rank, int ranks, std::int64_t block, Place leaf) {
  const Traits& traits = traits_of(shape.collective);
  if (traits.blocks != BlockSizes::uneven) return leaf.offset % block;
  const std::int64_t index = leaf.offset % (ranks * block);
  if (traits.blocks_in == BlocksIn::both) {
    const bool is_incoming = shape.in_place ? index < rank : leaf.buffer == Buffer::output;
    return is_incoming ? index * ranks + rank : std::int64_t{rank} * ranks + index;
  }
  const bool is_own_block = traits.blocks_in == BlocksIn::output
                                ? leaf.buffer == Buffer::input
                                : leaf.buffer == Buffer::output && !shape.in_place;
  if (is_own_block) return rank * block + index;
  const bool is_known = traits.shares_sizes || rank == shape.root || index / block == rank;
  return is_known ? index : -1;
}

Proof check_chunks(std::span<const Shape> shapes, std::span<const Chunks> chunks,
                   const Fits& fits) {
  const int ranks = static_cast<int>(shapes.size());
  const Shape& first = shapes.front();
  Proof proof;
  std::vector<Contract> contracts;
  std::vector<SymbolBuffers> buffers;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const Schedule& schedule : chunks[rank]) check_for_races(schedule);
    contracts.push_back(contract_for(rank, shapes));
    buffers.push_back(initial_buffers(rank, contracts.back(), first.element_size));
    proof.most_sends = std::max(proof.most_sends, count_sends(chunks[rank]));
  }

  Terms terms(ranks);
  simulate(chunks, first, buffers, fits, terms);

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

}  // namespace

Proof check_every_length(std::span<const Shape> shapes, std::span<const CallPlan> plans) {
  const int ranks = static_cast<int>(shapes.size());
  const bool has_blocks = traits_of(shapes[0].collective).blocks != BlockSizes::none;
  const std::int64_t block =
      plans[0].parts * (has_blocks ? 1 : std::ssize(plans[0].schedule.lanes));
  std::vector<Shape> in_leaves(shapes.begin(), shapes.end());
  std::vector<Chunks> schedules;
  for (int rank = 0; rank < ranks; ++rank) {
    Shape& shape = in_leaves[rank];
    shape.element_size = 1;
    shape.bytes = block;
    shape.input_blocks = shape.output_blocks = {};
    schedules.push_back({without_strides(plans[rank].schedule)});
  }
  std::vector<Buffer> sources(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    sources[rank] = contract_for(rank, in_leaves).supplied_in;
  return check_chunks(in_leaves, schedules, [&](int rank, Place place, int sender, int origin) {
    return size_of_leaf(shapes[rank], rank, ranks, block, place) ==
           size_of_leaf(shapes[sender], sender, ranks, block, {sources[sender], origin});
  });
}

Proof check(std::span<const Shape> shapes, std::span<const CallPlan> plans) {
  std::vector<Chunks> chunks(plans.size());
  std::ranges::transform(plans, shapes, chunks.begin(), bind_chunks);
  return check_chunks(shapes, chunks, {});
}

}  // namespace icc::core
