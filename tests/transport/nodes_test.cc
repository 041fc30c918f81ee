// The automatic choice and the hybrids, on whatever nodes the launcher has made.

#include <gtest/gtest.h>

#include "tests/runtime/reference.h"

namespace icc::core {
namespace {

TEST(Nodes, EveryCollectiveIsRightAcrossThem) {
  for (const char* algorithm : {"auto", "hybrid"}) {
    const auto world = world_with({{"ICC_ALGORITHM", algorithm}});
    unsigned seed = 0;
    for (const Collective collective : all_collectives()) {
      for (const int count : {1, 700, 40'001}) {
        const int root = static_cast<int>(++seed % world->size());
        const Scenario scenario{collective,    world->size(), count, root,
                                seed % 2 == 0, true,          8,     seed};
        EXPECT_EQ(run_and_compare(world->communicator(), scenario), "");
      }
    }
  }
}

#ifdef MPICH_VERSION  // Only its launcher fakes nodes here.
TEST(Nodes, AreFound) { EXPECT_EQ(world_with({})->topology().nodes(), 3); }
#endif

}  // namespace
}  // namespace icc::core
