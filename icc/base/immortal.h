// A static object that is never destroyed, and so stays usable in exit handlers.
#pragma once

namespace icc {

template <typename T>
union Immortal {
  constexpr Immortal() : value() {}
  ~Immortal() {}

  T value;
};

}  // namespace icc
