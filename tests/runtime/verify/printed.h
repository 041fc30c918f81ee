// Checks that a call fails on every rank, and that only rank 0 says why.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>

#include "tests/support/host.h"

namespace icc::test {

inline void expect_report(long code, const std::string& words, const std::function<long()>& call) {
  testing::internal::CaptureStderr();
  const long returned = call();
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(returned, code) << words;
  if (world_rank() != 0) {
    EXPECT_EQ(printed, "");
    return;
  }
  EXPECT_TRUE(printed.starts_with("icc: ")) << printed;
  EXPECT_NE(printed.find(words), std::string::npos) << printed << "lacks: " << words;
  EXPECT_EQ(std::ranges::count(printed, '\n'), 1) << printed;
}

}  // namespace icc::test
