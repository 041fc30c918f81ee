// What the tests of the C++ interface share.
#pragma once

#include <gtest/gtest.h>
#include <icc/icc.h>

#include <optional>
#include <vector>

#include "tests/support/host.h"

namespace icc::test {

using Longs = std::vector<long>;

class RunningLibrary : public testing::Environment {
  void SetUp() override { environment_.emplace(); }
  void TearDown() override { environment_.reset(); }

  std::optional<icc::Environment> environment_;
};

inline const auto* const kRunningLibrary = testing::AddGlobalTestEnvironment(new RunningLibrary);

class Cpp : public testing::Test {
 protected:
  const Communicator world = icc::world();
  const int rank = world_rank();
  const int ranks = world_size();
  const int last = ranks - 1;
  const long triangle = ranks * (ranks + 1) / 2;  // The sum of rank + 1.
};

}  // namespace icc::test
