// What the tests of requests share.
#pragma once

#include <cstdlib>
#include <string>

#include "tests/capi/fixture.h"

namespace icc::test {

class Requests : public Interface {
 protected:
  void TearDown() override {
    if (!setting_.empty()) restart_with("", "");
    Interface::TearDown();
  }

  // Restarts the library with one more setting, until the test ends.
  void restart_with(const std::string& setting, const std::string& value) {
    ASSERT_OK(iCC_g_Finalize());
    if (!setting_.empty()) unsetenv(setting_.c_str());
    setting_ = setting;
    if (!setting.empty()) setenv(setting.c_str(), value.c_str(), 1);
    ASSERT_OK(iCC_g_Group_init());
  }

  static iCC_g_Comm duplicate() {
    iCC_g_Comm copy = iCC_g_COMM_NULL;
    EXPECT_OK(iCC_g_Comm_dup(iCC_g_COMM_WORLD, &copy));
    return copy;
  }

  iCC_g_Request start_sum(int& value, iCC_g_Comm comm = iCC_g_COMM_WORLD) const {
    iCC_g_Request request = iCC_g_REQUEST_NULL;
    EXPECT_OK(iCC_g_Iallreduce(in_place, &value, 1, iCC_g_INT, iCC_g_ISUM, comm, &request));
    return request;
  }

  // Point-to-point in the host, during which no iCC call is made.
  static void host_send(int value, int to) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Issend(&value, 1, MPI_INT, to, 0, MPI_COMM_WORLD, &request);
    host_wait(request);
  }
  static int host_receive(int from) {
    int value = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, &request);
    host_wait(request);
    return value;
  }

 private:
  std::string setting_;
};

}  // namespace icc::test
