#include "icc/schedule/checker/contract.h"

namespace icc::core {
namespace {

Range block(const Shape& shape, std::span<const Range> listed, int rank) {
  return listed.empty() ? Range{rank * shape.bytes, shape.bytes} : listed[rank];
}

Range output_block(const Shape& shape, int rank) { return block(shape, shape.output_blocks, rank); }

Range input_block(const Shape& shape, int rank) {
  const bool swaps = shape.collective == Collective::alltoallv && shape.in_place;
  return block(shape, swaps ? shape.output_blocks : shape.input_blocks, rank);
}

Range gathered_from(const Shape& shape, int rank) {
  return shape.in_place ? output_block(shape, rank) : Range{0, shape.bytes};
}

}  // namespace

Contract contract_for(int rank, std::span<const Shape> shapes) {
  const Shape& shape = shapes[rank];
  const int last = static_cast<int>(shapes.size()) - 1;
  const bool is_root = rank == shape.root;
  const Range vector{0, shape.bytes};
  Contract contract{shape.in_place ? Buffer::output : Buffer::input, {}, {}};
  const auto supply_all_blocks = [&] {
    for (int other = 0; other <= last; ++other)
      contract.supplied.push_back(input_block(shape, other));
  };

  using enum Collective;
  switch (shape.collective) {
    case barrier:
      break;
    case bcast:
      contract.supplied_in = Buffer::output;
      if (is_root) contract.supplied = {vector};
      contract.promises = {{vector, 0, shape.root, shape.root}};
      break;
    case reduce:
    case allreduce:
      contract.supplied = {vector};
      if (is_root || shape.collective == allreduce) contract.promises = {{vector, 0, 0, last}};
      break;
    case scan:
    case exscan:
      contract.supplied = {vector};
      if (const int upto = shape.collective == scan ? rank : rank - 1; upto >= 0) {
        contract.promises = {{vector, 0, 0, upto}};
      }
      break;
    case gather:
    case gatherv:
    case allgather:
    case allgatherv:
      contract.supplied = {gathered_from(shape, rank)};
      for (int other = 0; other <= last && (is_root || !has_root(shape.collective)); ++other) {
        contract.promises.push_back(
            {output_block(shape, other), gathered_from(shapes[other], other).offset, other, other});
      }
      break;
    case scatter:
    case scatterv:
      contract.supplied_in = Buffer::input;
      if (is_root) supply_all_blocks();
      if (const Range own = input_block(shapes[shape.root], rank); !shape.in_place) {
        contract.promises = {{{0, own.length}, own.offset, shape.root, shape.root}};
      }
      break;
    case reduce_scatter:
    case reduce_scatter_block:
      supply_all_blocks();
      contract.promises = {
          {{0, contract.supplied[rank].length}, contract.supplied[rank].offset, 0, last}};
      break;
    case alltoall:
    case alltoallv:
      supply_all_blocks();
      for (int other = 0; other <= last; ++other) {
        contract.promises.push_back(
            {output_block(shape, other), input_block(shapes[other], rank).offset, other, other});
      }
      break;
  }
  return contract;
}

}  // namespace icc::core
