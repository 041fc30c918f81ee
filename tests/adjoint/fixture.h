// What all the tests of Adjoinable MPI share.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "ampi/tape.h"
#include "tests/support/host.h"

namespace icc::test {

using adjoint::Double;
using adjoint::Float;
using adjoint::Tape;

inline void ok(int code) { EXPECT_EQ(code, MPI_SUCCESS); }

// Independent variables, which a call may overwrite.
class Variables {
 public:
  Variables(Tape& tape, const std::vector<double>& values)
      : tape_(tape), now_(values.begin(), values.end()) {
    for (Double& variable : now_) tape.input(variable);
    at_first_ = now_;
  }

  Double* data() { return now_.data(); }

  std::vector<double> values() const {
    std::vector<double> values;
    for (const Double& variable : now_) values.push_back(variable.value());
    return values;
  }

  // Adds to the adjoints of what they hold now.
  void seed(const std::vector<double>& adjoints) {
    for (size_t i = 0; i < adjoints.size(); ++i) tape_.adjoint(now_[i]) += adjoints[i];
  }

  // The adjoints of what they held at first.
  std::vector<double> gradient() const {
    std::vector<double> adjoints;
    for (const Double& variable : at_first_) adjoints.push_back(tape_.adjoint(variable));
    return adjoints;
  }

 private:
  Tape& tape_;
  std::vector<Double> now_, at_first_;
};

class AdjointTest : public testing::Test {
 protected:
  using Values = std::vector<double>;

  void SetUp() override { ASSERT_EQ(AMPI_Init_NT(nullptr, nullptr), MPI_SUCCESS); }

  MPI_Comm world = MPI_COMM_WORLD;
  const int rank = world_rank();
  const int size = world_size();
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  const int last = size - 1;
};

}  // namespace icc::test
