#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

namespace icc::test {

// The call must fail, and print a message that has all the parts.
inline void expect_error(const std::function<int()>& call, const std::vector<std::string>& parts) {
  testing::internal::CaptureStderr();
  const int code = call();
  const std::string message = testing::internal::GetCapturedStderr();
  EXPECT_NE(code, MPI_SUCCESS);
  for (const std::string& part : parts) EXPECT_NE(message.find(part), message.npos) << message;
}

}  // namespace icc::test
