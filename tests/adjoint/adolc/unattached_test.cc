// A program that links ADOL-C without attaching it must not get wrong derivatives in silence.
#define AMPI_WITHOUT_ADOLC
#include <adolc/adolc.h>

#include "ampi/ampi.h"
#include "tests/adjoint/expect_error.h"

namespace icc::test {
namespace {

int sum_in_place(void* element) {
  return AMPI_Allreduce(MPI_IN_PLACE, element, 1, AMPI_ADOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

TEST(UnattachedAdolc, WarnsOnceAndRefusesWhileTaping) {
  ASSERT_EQ(AMPI_Init_NT(nullptr, nullptr), MPI_SUCCESS);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  double total = 1;
  for (const bool is_first : {true, false}) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(sum_in_place(&total), MPI_SUCCESS);
    const std::string message = testing::internal::GetCapturedStderr();
    EXPECT_EQ(message.find("linked but not attached") != message.npos, is_first) << message;
  }
  EXPECT_EQ(total, 4);

  trace_on(0);
  expect_error([&] { return sum_in_place(&total); }, {"ADOL-C is taping", "attach()"});
  trace_off();
  EXPECT_EQ(total, 4);
}

}  // namespace
}  // namespace icc::test
