// One side of a transfer, and what its datatype means.
#pragma once

#include <mpi.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "icc/cpp/bridge.h"

namespace icc::gmr {

// Decides which operators apply.
enum class Family : std::uint8_t {
  other,
  signed_integer,
  unsigned_integer,
  real,
  complex,
  logical,
  byte,
  pair
};

struct TypeFacts {
  MPI_Datatype handle;
  std::int64_t size;
  std::int64_t extent;
  std::int64_t true_lower_bound;
  std::int64_t true_extent;
  bool is_dense;            // An array of its element, with no gaps.
  bool is_disjoint = true;  // Its constructors cannot name a location twice.

  // Of a predefined type.
  Family family = Family::other;
  iCC_g_Datatype number = nullptr;                     // Null unless iCC has kernels for it.
  std::atomic<unsigned>* trusted_operators = nullptr;  // A bit for each that the host gets right.
  const TypeFacts* next = nullptr;

  const TypeFacts* element =
      nullptr;  // The one predefined type that it is made of, if there is one.
};

const TypeFacts* known_type(MPI_Datatype type);  // Null unless it is predefined, and has been used.

class Operand {
 public:
  Operand(void* address, int elements, MPI_Datatype datatype);  // Throws if they cannot be right.
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  const TypeFacts& type() const { return *type_; }
  std::int64_t bytes() const { return count * type_->size; }
  bool may_repeat() const {
    return !type_->is_disjoint || (count > 1 && type_->extent < type_->true_extent);
  }

  std::byte* buffer;
  int count;

 private:
  std::optional<TypeFacts> derived_;
  const TypeFacts* type_;
};

// Sets target = source op target, after copying the target to the result.
struct Access {
  const Operand* source;  // Null for MPI_NO_OP.
  const Operand* result;  // Null if it is not wanted.
  const Operand& target;
  MPI_Op op;

  bool combines() const { return op != MPI_REPLACE && op != MPI_NO_OP; }

  // Whether all the operands are made of the same predefined type.
  bool is_uniform() const;
};

}  // namespace icc::gmr
