// The tool of a program that has none: active elements are plain numbers, and nothing is recorded.
#include <algorithm>
#include <span>

#include "icc/adjoint/action.h"

namespace icc::ampi {
namespace {

template <typename Visit>
void for_each_plain_run(AMPI_Elements elements, Visit visit) {
  for (const AMPI_Run& run : std::span(elements.runs, elements.run_count)) {
    if (run.is_float != 0) {
      visit(static_cast<float*>(run.first), run.count);
    } else {
      visit(static_cast<double*>(run.first), run.count);
    }
  }
}

}  // namespace

constinit const AMPI_Tool kPlainNumbers = {
    .double_size = sizeof(double),
    .float_size = sizeof(float),
    .alignment = alignof(double),
    .is_recording = [] { return 0; },
    .read =
        [](AMPI_Elements elements, double* values) {
          for_each_plain_run(elements, [&](auto* numbers, std::size_t count) {
            values = std::copy_n(numbers, count, values);
          });
        },
    .write =
        [](AMPI_Elements elements, const double* values) {
          for_each_plain_run(elements, [&](auto* numbers, std::size_t count) {
            std::copy_n(values, count, numbers);
            values += count;
          });
        },
    .record = nullptr,
    .construct = [](AMPI_Elements) {},
    .destroy = [](AMPI_Elements) {},
};

}  // namespace icc::ampi
