// One execution of a test program, in a mode that the program need not know.
#pragma once

#include <deque>
#include <string>
#include <utility>

#include "tests/adjoint/fixture.h"

namespace icc::test {

enum class Mode { kHost, kPassive, kTangent, kActive };

// The fields of an element: an active double or float (d, f), a passive double or int (p, i), or
// an active double in a gap of the datatype (g).
inline const std::string kDouble = "d", kFloat = "f", kPair = "dd", kNested = "pdgddifdif";

// Carries the derivatives of every mode. Those of the other modes stay zero.
struct Number {
  Double value;
  double tangent = 0;

  friend Number operator+(const Number& x, const Number& y) {
    return {x.value + y.value, x.tangent + y.tangent};
  }
  friend Number operator*(const Number& x, const Number& y) {
    return {x.value * y.value, x.tangent * y.value.value() + x.value.value() * y.tangent};
  }
  friend Number sin(const Number& x) {
    return {sin(x.value), std::cos(x.value.value()) * x.tangent};
  }
};

// The start of a buffer, and of its shadow.
struct Place {
  void* data = nullptr;
  void* shadow = nullptr;
};

inline const Place kInPlace = {MPI_IN_PLACE, MPI_IN_PLACE};

// A multiple of 1/16 in (-1, 1), other than zero, that differs between ranks and streams.
inline double scattered(size_t index, int stream) {
  unsigned bits = index * 2654435761U + world_rank() * 40503U + stream * 977U;
  bits = (bits ^ (bits >> 13)) * 2246822519U;
  return (1 + (bits >> 20) % 15) / ((bits >> 31) != 0 ? 16.0 : -16.0);
}

class Trial {
 public:
  // The inputs lie `step` along the direction that tangent mode differentiates in.
  Trial(Mode mode, std::string fields, double step = 0, Tape* tape = nullptr)
      : mode_(mode), fields_(std::move(fields)), step_(step), tape_(tape) {
    const bool active = mode == Mode::kActive;
    slot_ = active ? sizeof(Double) : sizeof(double);
    if (fields_ == kFloat) slot_ = active ? sizeof(Float) : sizeof(float);
    make_type();
  }

  static double direction(size_t input) { return scattered(input, -1); }

  Mode mode() const { return mode_; }
  const std::string& fields() const { return fields_; }
  MPI_Datatype type() const { return type_; }
  int extent() const { return slot_ * static_cast<int>(fields_.size()); }

  // New elements that are nonlinear in new inputs. Floats hold their values and tangents exactly,
  // and no two ranks have the same value in the same place.
  Place buffer(int count) {
    const size_t bytes = static_cast<size_t>(count) * extent();
    Storage& storage = buffers_.emplace_back(
        Storage{count, std::vector<char>(bytes + 1), std::vector<char>(bytes + 1)});
    const Place place = {storage.data.data(), storage.shadow.data()};
    for (size_t i = 0; i < count * fields_.size(); ++i) {
      const size_t pick = (world_rank() * 13 + buffers_.size() * 29 + i * 7) % 61;
      const Number x = input((64 + pick) / 128.0);
      const bool passive = field(i) == 'p' || field(i) == 'i';
      store(place, i, passive ? Number{pick} : x * (x + Number{0.5}));
    }
    observe(place, count);
    return place;
  }

  Place at(Place place, int element) const { return shifted(place, element * extent()); }

  // Makes outputs that are nonlinear in what the elements hold now.
  void observe(Place place, int count) {
    Number before;
    for (size_t i = 0; i < count * fields_.size(); ++i) {
      const Number number = load(place, i);
      outputs.push_back(number * (number + Number{1}) + sin(before));
      before = number;
    }
  }

  // Observes every buffer. A sweep must need neither them nor the datatype.
  void finish() {
    for (Storage& storage : buffers_) {
      observe({storage.data.data(), storage.shadow.data()}, storage.count);
    }
    buffers_.clear();
    if (fields_.size() > 1) ok(AMPI_Type_free_NT(&type_));
  }

  // An index counts the fields of all the elements.
  char field(size_t index) const { return fields_[index % fields_.size()]; }

  Number load(Place place, size_t index) const {
    place = shifted(place, index * slot_);
    if (field(index) == 'p') return {*static_cast<double*>(place.data)};
    if (field(index) == 'i') return {*static_cast<int*>(place.data)};
    return field(index) == 'f' ? load_as<float>(place) : load_as<double>(place);
  }

  void store(Place place, size_t index, const Number& number) const {
    place = shifted(place, index * slot_);
    if (field(index) == 'p') {
      *static_cast<double*>(place.data) = number.value.value();
    } else if (field(index) == 'i') {
      *static_cast<int*>(place.data) = static_cast<int>(number.value.value());
    } else if (field(index) == 'f') {
      store_as<float>(place, number);
    } else {
      store_as<double>(place, number);
    }
  }

  std::vector<Double> inputs;
  std::vector<Number> outputs;

 private:
  struct Storage {
    int count;
    std::vector<char> data, shadow;
  };

  static Place shifted(Place place, size_t bytes) {
    return {static_cast<char*>(place.data) + bytes,
            place.shadow == nullptr ? nullptr : static_cast<char*>(place.shadow) + bytes};
  }

  Number input(double value) {
    const double tangent = direction(inputs.size());
    Double& variable = inputs.emplace_back(value + step_ * tangent);
    if (mode_ == Mode::kActive) tape_->input(variable);
    return {variable, mode_ == Mode::kTangent ? tangent : 0};
  }

  template <typename T>
  Number load_as(Place place) const {
    if (mode_ == Mode::kActive) return {*static_cast<adjoint::Active<T>*>(place.data)};
    return {*static_cast<T*>(place.data),
            place.shadow == nullptr ? 0 : *static_cast<T*>(place.shadow)};
  }

  template <typename T>
  void store_as(Place place, const Number& number) const {
    if (mode_ == Mode::kActive) {
      *static_cast<adjoint::Active<T>*>(place.data) = adjoint::Active<T>(number.value);
      return;
    }
    *static_cast<T*>(place.data) = static_cast<T>(number.value.value());
    if (place.shadow != nullptr) *static_cast<T*>(place.shadow) = static_cast<T>(number.tangent);
  }

  void make_type() {
    const bool marked = mode_ == Mode::kActive || (mode_ == Mode::kTangent && fields_.size() == 1);
    MPI_Datatype real = marked ? AMPI_ADOUBLE : MPI_DOUBLE;
    MPI_Datatype single = marked ? AMPI_AFLOAT : MPI_FLOAT;
    if (fields_.size() == 1) {
      type_ = fields_ == kFloat ? single : real;
      return;
    }
    if (fields_ == kPair) {
      ok(AMPI_Type_contiguous_NT(2, real, &type_));
    } else {
      MPI_Datatype strided = MPI_DATATYPE_NULL;
      MPI_Type_vector(2, 1, 2, real, &strided);
      MPI_Datatype inner = structure({real, MPI_INT, single}, {1, 1, 1}, {0, 1, 2}, 3);
      type_ = structure({MPI_DOUBLE, strided, inner}, {1, 1, 2}, {0, 1, 4}, 10);
      MPI_Type_free(&strided);
      ok(AMPI_Type_free_NT(&inner));
    }
    ok(AMPI_Type_commit_NT(&type_));
  }

  // Offsets and the extent are in slots.
  MPI_Datatype structure(std::vector<MPI_Datatype> types, std::vector<int> lengths,
                         std::vector<MPI_Aint> offsets, MPI_Aint slots) const {
    for (MPI_Aint& offset : offsets) offset *= slot_;
    MPI_Datatype tight = MPI_DATATYPE_NULL;
    MPI_Datatype padded = MPI_DATATYPE_NULL;
    ok(AMPI_Type_create_struct_NT(static_cast<int>(types.size()), lengths.data(), offsets.data(),
                                  types.data(), &tight));
    ok(AMPI_Type_create_resized_NT(tight, 0, slots * slot_, &padded));
    ok(AMPI_Type_free_NT(&tight));
    return padded;
  }

  Mode mode_;
  std::string fields_;
  double step_;
  Tape* tape_;
  int slot_ = 0;  // The bytes that each field has to itself.
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  std::deque<Storage> buffers_;
};

}  // namespace icc::test
