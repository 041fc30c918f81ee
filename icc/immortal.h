// A static object that is never destroyed, and so stays usable in exit handlers.
#pragma once

namespace icc::core {

template <typename T>
union Immortal {
  constexpr Immortal() : value() {}
  ~Immortal() {}

  T value;
};

}  // namespace icc::core
