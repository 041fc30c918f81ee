// Vectors whose sizes do not fit 32 bits.

#include <gtest/gtest.h>

#include "tests/runtime/reference.h"

namespace icc::core {
namespace {

TEST(Huge, BcastByScatterAndAllgather) {
  const auto world = world_with({{"ICC_ALGORITHM", "bucket"}});
  EXPECT_EQ(
      run_and_compare(world->communicator(), {Collective::bcast, world->size(), (1 << 28) + 1}),
      "");
}

}  // namespace
}  // namespace icc::core
