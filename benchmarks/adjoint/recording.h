// One call on active data, recorded on a tape of its own and checked.
#pragma once

#include <optional>

#include "benchmarks/adjoint/data.h"
#include "tools/harness/turn.h"

namespace icc::bench {

using adjoint::Double;

struct ActiveCall {
  const char* name;
  std::function<void(Double* x, Double* y, int count)> run;
  ByIndex value;    // Of y.
  ByIndex adjoint;  // Of x, when that of y is the rank's data.
};

// The life of a tape that holds one call, in steps that can be measured apart.
class Recording {
 public:
  Recording(const MpiJob& job, const ActiveCall& call, int count)
      : job_(job), call_(call), count_(count), x_(count), y_(count) {}

  void start() {
    tape_.emplace();
    for (int i = 0; i < count_; ++i) {
      x_[i] = datum(job_, job_.rank(), i);
      y_[i] = kUntouched;
      tape_->input(x_[i]);
    }
  }
  void forward() { call_.run(x_.data(), y_.data(), count_); }
  void seed() {
    for (int i = 0; i < count_; ++i) tape().adjoint(y_[i]) = datum(job_, job_.rank(), i);
  }
  void sweep_and_check() {
    seed();
    tape().reverse();
    const ByIndex value = [&](int i) { return y_[i].value(); };
    const ByIndex adjoint = [&](int i) { return tape().adjoint(x_[i]); };
    job_.require_equal(std::string("the value of ") + call_.name, count_, value, call_.value);
    job_.require_equal(std::string("the adjoint of ") + call_.name, count_, adjoint, call_.adjoint);
  }
  void free_tape() { tape_.reset(); }

  void check() {
    start();
    forward();
    sweep_and_check();
  }
  Turn forward_turn() {
    return turn_of(
        job_, [this] { start(); }, [this] { forward(); });
  }
  Turn reverse_turn() {
    const Action record = [this] {
      start();
      forward();
      seed();
    };
    return turn_of(job_, record, [this] { tape().reverse(); });
  }

 private:
  adjoint::Tape& tape() { return tape_.value(); }

  const MpiJob& job_;
  const ActiveCall& call_;
  int count_;
  std::vector<Double> x_, y_;
  std::optional<adjoint::Tape> tape_;
};

}  // namespace icc::bench
