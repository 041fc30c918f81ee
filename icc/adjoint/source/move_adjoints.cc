#include "icc/adjoint/source/move_adjoints.h"

namespace icc::ampi {

RealBlocks::RealBlocks(const TypedBlocks& blocks) : counts(blocks.size) {
  for (int block = 0; block < blocks.size; ++block) {
    const std::int64_t before = numbers.size();
    numbers.append(blocks[block]);
    counts[block] = numbers.size() - before;
  }
}

void move_adjoints(const Communicator& comm, Exchange exchange, const RealBlocks& in,
                   const RealBlocks& out) {
  Words out_copy;
  Words in_copy;
  if (!exchange.adds()) in_copy = Words(in.numbers.size());
  Side from{const_cast<double*>(out.numbers.read(out_copy)), out.counts};
  Side to{exchange.adds() ? const_cast<double*>(in.numbers.read(in_copy)) : in_copy.data(),
          in.counts};
  exchange.backward(comm, from, to);
  out.numbers.zero();
  if (!exchange.adds()) return in.numbers.add(in_copy.data());
  if (in_copy.data() != nullptr) in.numbers.write(in_copy.data());
}

}  // namespace icc::ampi
