// The tool of a program that has none: active elements are plain numbers, and nothing is recorded.
#include <algorithm>

#include "icc/adjoint/action.h"

namespace icc::ampi {

constinit const AMPI_Tool kPlainNumbers = {
    .double_size = sizeof(double),
    .float_size = sizeof(float),
    .alignment = alignof(double),
    .is_recording = [] { return 0; },
    .read =
        [](AMPI_Elements elements, double* values) {
          for_each_span<float, double>(elements, [&](auto numbers) {
            values = std::copy(numbers.begin(), numbers.end(), values);
          });
        },
    .write =
        [](AMPI_Elements elements, const double* values) {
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
