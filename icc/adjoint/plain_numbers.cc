// The tool of a program that has none: active elements are plain numbers, and nothing is recorded.
#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"

// NOLINTNEXTLINE: it is ADOL-C's, and null in a program without that.
[[gnu::weak, gnu::visibility("default")]] bool isTaping();

namespace icc::ampi {
namespace {

// Its elements would be taken for numbers, and the results would silently be wrong. Until it tapes,
// the elements may really be numbers.
void refuse_unattached_adolc() {
  if (isTaping == nullptr) return;
  constexpr const char* kCure =
      "include both ampi/ampi.h and adolc/adolc.h in one C++ file, outside any precompiled header, "
      "or call attach() of ampi/adolc.h";
  if (isTaping())
    throw UsageError(MPI_ERR_TYPE, std::string("ADOL-C is taping, but is not attached; ") + kCure);
  static bool has_warned = false;
  if (std::exchange(has_warned, true)) return;
  std::fprintf(stderr,
               "icc: ADOL-C is linked but not attached, so active elements are taken for plain "
               "numbers; if they are adoubles, %s\n",
               kCure);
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
