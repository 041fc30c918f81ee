// The tool of a program that has none: active elements are plain numbers, and nothing is recorded.
#include <algorithm>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"

// NOLINTNEXTLINE: it is ADOL-C's, and null in a program without that.
[[gnu::weak, gnu::visibility("default")]] bool isTaping();

namespace icc::ampi {
namespace {

// Its elements would be taken for numbers, and the derivatives would silently be wrong.
void refuse_unattached_adolc() {
  if (isTaping == nullptr || !isTaping()) return;
  throw UsageError(MPI_ERR_TYPE,
                   "ADOL-C is taping, but is not attached; include both ampi/ampi.h and "
                   "adolc/adolc.h in one file, and compile that as C++11 or later");
}

}  // namespace

constinit const AMPI_Tool kPlainNumbers = {
    .double_size = sizeof(double),
    .float_size = sizeof(float),
    .alignment = alignof(double),
    .is_recording = [] { return 0; },
    .read =
        [](AMPI_Elements elements, double* values) {
          refuse_unattached_adolc();
          for_each_span<float, double>(elements, [&](auto numbers) {
            values = std::copy(numbers.begin(), numbers.end(), values);
          });
        },
    .write =
        [](AMPI_Elements elements, const double* values) {
          refuse_unattached_adolc();
          for_each_span<float, double>(elements, [&](auto numbers) {
            std::copy_n(values, numbers.size(), numbers.begin());
            values += numbers.size();
          });
        },
    .record = nullptr,
    .construct = [](AMPI_Elements) {},
    .destroy = [](AMPI_Elements) {},
};

}  // namespace icc::ampi
