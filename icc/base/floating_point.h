// Prices are floating-point numbers, and all ranks must compare them alike.
#pragma once

#include <cfenv>

namespace icc::core {

// While one exists, the program's rounding mode, flushing of denormals and traps are set aside. The
// program does not see the exception flags that are raised meanwhile.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&programs_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t programs_;
};

}  // namespace icc::core
