// What the tests of messages and grids share.
#pragma once

#include <icc/icc.h>

#include "tests/capi/requests/fixture.h"

namespace icc::test {

// Long enough for a rendezvous on every transport.
inline constexpr long kLong = 50'000;

class Messages : public Requests {
 protected:
  template <typename Call>
  static long code_of(Call call) {
    try {
      call();
      return iCC_g_OK;
    } catch (const Error& error) {
      return error.code();
    }
  }

  const Communicator all = icc::world();
  const int next = (rank + 1) % size;
  const int previous = (rank + last) % size;
};

}  // namespace icc::test

#define EXPECT_FAILS(code, ...)                                                   \
  EXPECT_EQ(code_of([&] { static_cast<void>(__VA_ARGS__); }), iCC_g_ERROR_##code) \
      << iCC_g_Error_detail()
