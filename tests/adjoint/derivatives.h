// Runs a program in every mode, and checks the modes against each other.
#pragma once

#include <array>
#include <functional>

#include "tests/adjoint/calls.h"

namespace icc::test {

using Program = std::function<void(Calls&)>;

class Derivatives {
 public:
  // A program that `computes` in its calls rounds its floats there. One that only moves them is as
  // exact as with doubles.
  static void check(const Program& program, const std::string& fields, bool computes = false) {
    SCOPED_TRACE("fields " + fields);
    const bool has_floats = fields.find('f') != std::string::npos;
    const double tolerance = has_floats && computes ? 1e-5 : 1e-12;
    const Derivatives modes(program, fields);

    const std::vector<double> host = values(modes.run(Mode::kHost));
    const Calls tangent = modes.run(Mode::kTangent);
    expect_close(values(modes.run(Mode::kPassive)), host, tolerance, "passive values");
    expect_close(values(tangent), host, tolerance, "values in tangent mode");
    modes.check_differences(tangent, has_floats ? 0x1p-10 : 0x1p-18, has_floats ? 5e-3 : 1e-7);

    std::array<std::vector<double>, kWidth> gradients;
    {
      Tape tape;
      const Calls active = modes.run(Mode::kActive, 0, &tape);
      expect_close(values(active), host, tolerance, "active values");
      for (int stream = 0; stream < kWidth; ++stream) {
        tape.zero_adjoints();
        seed(tape, active, 0, stream);
        tape.reverse();
        gradients[stream] = gradient(tape, active, 0);
      }
    }
    check_dot_product(tangent, gradients[0], tolerance);

    Tape tape(kWidth);
    const Calls active = modes.run(Mode::kActive, 0, &tape);
    for (int lane = 0; lane < kWidth; ++lane) seed(tape, active, lane, lane);
    tape.reverse();
    for (int lane = 0; lane < kWidth; ++lane) {
      expect_close(gradient(tape, active, lane), gradients[lane], 1e-12, "vector adjoints");
    }
  }

 private:
  static constexpr int kWidth = 3;

  Derivatives(const Program& program, const std::string& fields)
      : program_(program), fields_(fields) {}

  Calls run(Mode mode, double step = 0, Tape* tape = nullptr) const {
    Calls calls(mode, fields_, step, tape);
    program_(calls);
    calls.finish();
    return calls;
  }

  static std::vector<double> values(const Trial& trial) {
    std::vector<double> result;
    for (const Number& output : trial.outputs) result.push_back(output.value.value());
    return result;
  }

  static void seed(Tape& tape, const Trial& trial, int lane, int stream) {
    for (size_t i = 0; i < trial.outputs.size(); ++i) {
      tape.adjoint(trial.outputs[i].value, lane) += scattered(i, stream);
    }
  }

  static std::vector<double> gradient(Tape& tape, const Trial& trial, int lane) {
    std::vector<double> result;
    for (const Double& input : trial.inputs) result.push_back(tape.adjoint(input, lane));
    return result;
  }

  static void expect_close(const std::vector<double>& actual, const std::vector<double>& expected,
                           double tolerance, const char* what) {
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); ++i) {
      if (std::abs(actual[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i]))) continue;
      ADD_FAILURE() << what << ": " << actual[i] << " at " << i << " should be " << expected[i];
      return;
    }
  }

  void check_differences(const Trial& tangent, double step, double tolerance) const {
    const std::vector<double> above = values(run(Mode::kPassive, step));
    const std::vector<double> below = values(run(Mode::kPassive, -step));
    std::vector<double> tangents, slopes;
    for (size_t i = 0; i < above.size(); ++i) {
      // Rounding errors are relative to the value, and not to the slope.
      const double scale = 1 + std::abs(above[i]);
      tangents.push_back(tangent.outputs[i].tangent / scale);
      slopes.push_back((above[i] - below[i]) / (2 * step) / scale);
    }
    expect_close(tangents, slopes, tolerance, "tangents against finite differences");
  }

  static void check_dot_product(const Trial& tangent, const std::vector<double>& adjoints,
                                double tolerance) {
    std::array<double, 3> sums = {};
    auto& [of_outputs, of_inputs, squares] = sums;
    for (size_t i = 0; i < tangent.outputs.size(); ++i) {
      const double term = scattered(i, 0) * tangent.outputs[i].tangent;
      of_outputs += term;
      squares += term * term;
    }
    for (size_t i = 0; i < adjoints.size(); ++i) of_inputs += adjoints[i] * Trial::direction(i);
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_GT(squares, 0);
    EXPECT_NEAR(of_inputs, of_outputs, tolerance * std::sqrt(squares)) << "the dot products";
  }

  const Program& program_;
  const std::string& fields_;
};

}  // namespace icc::test
