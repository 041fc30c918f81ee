// The numbers of the built-in tape, and their arithmetic. Programs include tape.h.
#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace icc::adjoint {
namespace detail {

// Names a variable on the tape. It is never used twice, so those of an earlier tape count as
// constants, as 0 does.
using Id = std::uint64_t;

// The result of an operation with these operands and partial derivatives.
[[gnu::visibility("default")]] Id record(Id left, double by_left, Id right, double by_right);

struct Access;

}  // namespace detail

template <std::floating_point T>
class Active {
 public:
  Active() = default;

  template <typename Number>
  requires std::is_arithmetic_v<Number> Active(Number constant)
      : value_(static_cast<T>(constant)) {}

  template <typename Other>
  explicit(sizeof(Other) > sizeof(T)) Active(const Active<Other>& other)
      : value_(static_cast<T>(other.value_)), id_(other.id_) {}

  T value() const { return value_; }

  // f(*this), for a function f that the tape does not know.
  Active chain(double result, double derivative) const { return chain(result, derivative, {}, 0); }
  Active chain(double result, double by_this, const Active& other, double by_other) const {
    Active active(result);
    if ((id_ | other.id_) != 0) active.id_ = detail::record(id_, by_this, other.id_, by_other);
    return active;
  }

  friend Active operator+(const Active& x) { return x; }
  friend Active operator-(const Active& x) { return x.chain(-x.value_, -1); }
  friend Active operator+(const Active& x, const Active& y) {
    return x.chain(x.value_ + y.value_, 1, y, 1);
  }
  friend Active operator-(const Active& x, const Active& y) {
    return x.chain(x.value_ - y.value_, 1, y, -1);
  }
  friend Active operator*(const Active& x, const Active& y) {
    return x.chain(x.value_ * y.value_, y.value_, y, x.value_);
  }
  friend Active operator/(const Active& x, const Active& y) {
    const T ratio = x.value_ / y.value_;
    return x.chain(ratio, 1 / y.value_, y, -ratio / y.value_);
  }

  Active& operator+=(const Active& y) { return *this = *this + y; }
  Active& operator-=(const Active& y) { return *this = *this - y; }
  Active& operator*=(const Active& y) { return *this = *this * y; }
  Active& operator/=(const Active& y) { return *this = *this / y; }

  friend bool operator==(const Active& x, const Active& y) { return x.value_ == y.value_; }
  friend std::partial_ordering operator<=>(const Active& x, const Active& y) {
    return x.value_ <=> y.value_;
  }

  friend Active abs(const Active& x) { return x.value_ < 0 ? -x : x; }
  friend Active fabs(const Active& x) { return abs(x); }
  friend Active sin(const Active& x) { return x.chain(std::sin(x.value_), std::cos(x.value_)); }
  friend Active cos(const Active& x) { return x.chain(std::cos(x.value_), -std::sin(x.value_)); }
  friend Active log(const Active& x) { return x.chain(std::log(x.value_), 1 / x.value_); }
  friend Active atan(const Active& x) {
    return x.chain(std::atan(x.value_), 1 / (1 + x.value_ * x.value_));
  }
  friend Active exp(const Active& x) {
    const T result = std::exp(x.value_);
    return x.chain(result, result);
  }
  friend Active sqrt(const Active& x) {
    const T result = std::sqrt(x.value_);
    return x.chain(result, 1 / (2 * result));
  }
  friend Active tan(const Active& x) {
    const T result = std::tan(x.value_);
    return x.chain(result, 1 + result * result);
  }
  friend Active tanh(const Active& x) {
    const T result = std::tanh(x.value_);
    return x.chain(result, 1 - result * result);
  }
  friend Active pow(const Active& x, const Active& y) {
    const T result = std::pow(x.value_, y.value_);
    return x.chain(result, y.value_ == 0 ? 0 : y.value_ * std::pow(x.value_, y.value_ - 1), y,
                   result == 0 ? 0 : result * std::log(x.value_));
  }

 private:
  template <std::floating_point>
  friend class Active;
  friend struct detail::Access;

  T value_ = 0;
  detail::Id id_ = 0;
};

using Double = Active<double>;  // AMPI_ADOUBLE
using Float = Active<float>;    // AMPI_AFLOAT

}  // namespace icc::adjoint
