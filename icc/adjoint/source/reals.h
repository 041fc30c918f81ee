// Where the real numbers of a datatype lie. A transformed program has no types of a tool's to mark
// what is active, so all of them are.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "icc/adjoint/data.h"

namespace icc::ampi {

struct RealRun {
  bool operator==(const RealRun&) const = default;
  std::int64_t bytes() const { return count * (is_float ? 4 : 8); }

  std::int64_t offset;
  std::int64_t count;
  bool is_float;
};

// Those of one element. A complex number is two.
struct Reals {
  std::int64_t in_front(std::int64_t bytes) const;  // How many an array's first packed bytes hold.
  bool fill_the_type() const { return real_bytes == size; }

  // Appends the runs of the first `length` real numbers of an array at `offset`.
  void list(std::int64_t offset, std::int64_t length, std::vector<RealRun>& all) const;

  std::vector<RealRun> runs;
  std::vector<std::int64_t> packed_starts;  // Of each run.
  std::int64_t count = 0;
  std::int64_t real_bytes = 0;
  std::int64_t size = 0;
  std::int64_t extent = 0;
  bool is_predefined = false;
  bool has_complex = false;
};

// Throws if the type has real numbers of neither 4 nor 8 bytes.
const std::shared_ptr<const Reals>& reals_of(MPI_Datatype type);

// The real numbers in any number of buffers, as one array of doubles.
class RealArray {
 public:
  RealArray() = default;
  explicit RealArray(const Typed& data) { append(data); }

  void append(const Typed& data);
  void append(void* buffer, const Reals& reals, std::int64_t length);
  void append(void* base, RealRun run);

  std::int64_t size() const { return size_; }
  double* in_place() const;  // Null unless they are one array of doubles already.

  void copy_to(double* numbers) const;
  const double* read(Words& scratch) const;  // In place if possible.
  void write(const double* numbers) const;
  void add(const double* numbers) const;
  void zero() const;

 private:
  template <typename Visit>
  void for_each_run(Visit visit) const;

  std::vector<RealRun> runs_;  // The offsets are addresses.
  std::int64_t size_ = 0;
};

}  // namespace icc::ampi
