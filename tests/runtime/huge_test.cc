// A real vector whose size does not fit 32 bits.

#include <gtest/gtest.h>

#include "icc/ops/builtin.h"
#include "tests/runtime/reference.h"

namespace icc::core {
namespace {

TEST(Huge, FiveGiBAreBroadcastAndSummed) {
  std::vector<std::int64_t> vector((std::int64_t{5} << 27) + 1);
  for (const auto& [transport, algorithm] : {std::pair{"auto", "auto"}, {"p2p", "bucket"}}) {
    const auto world = world_with({{"ICC_TRANSPORT", transport}, {"ICC_ALGORITHM", algorithm}});
    for (std::int64_t index = 0; index < std::ssize(vector); ++index)
      vector[index] = world->rank() == 0 ? index : -1;
    for (const Collective collective : {Collective::bcast, Collective::allreduce}) {
      world->communicator().run(collective, [&](Call& call) {
        call.shape.in_place = true;
        call.shape.bytes = 8 * std::ssize(vector);
        call.output = vector.data();
        if (reduces(collective)) call.reduction = *builtin_reduction(Element::int64, Operator::sum);
      });
    }
    std::int64_t wrong = 0;
    for (std::int64_t index = 0; index < std::ssize(vector); ++index)
      wrong += vector[index] != index * world->size();
    EXPECT_EQ(wrong, 0);
  }
}

}  // namespace
}  // namespace icc::core
