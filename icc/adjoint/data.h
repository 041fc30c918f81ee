// A caller's data, and how it is packed: active elements as plain numbers, all else as it is.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "ampi/tool.h"
#include "icc/adjoint/active_types.h"
#include "icc/adjoint/words.h"

namespace icc::ampi {

inline std::byte* displaced(void* base, std::int64_t bytes) {
  return core::displaced(static_cast<std::byte*>(base), bytes);
}

// At any alignment.
template <typename From, typename To>
void convert(const void* from, std::int64_t count, void* to) {
  if constexpr (std::is_same_v<From, To>) return void(std::memcpy(to, from, count * sizeof(To)));
  for (std::int64_t index = 0; index < count; ++index) {
    From number = 0;
    std::memcpy(&number, static_cast<const std::byte*>(from) + index * sizeof(From), sizeof(From));
    const auto converted = static_cast<To>(number);
    std::memcpy(static_cast<std::byte*>(to) + index * sizeof(To), &converted, sizeof(To));
  }
}

struct Typed {
  void* buffer = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_BYTE;

  std::int64_t bytes() const;  // Packed. Throws if the count or the buffer cannot be right.

  // For passive data. A short message fills the front.
  void pack(std::byte* packed) const { bridged::pack(type_of(type), buffer, bytes(), packed); }
  void unpack(const std::byte* packed, std::int64_t length) const {
    bridged::unpack(type_of(type), buffer, length, packed);
  }
};

// The type that tangent mode and source transformation mean: they have plain numbers only.
MPI_Datatype plain_numbers_type(MPI_Datatype type);

// Any number of active buffers, one after another.
class ActiveData {
 public:
  ActiveData() = default;
  explicit ActiveData(const Typed& data) { add(data); }

  void add(const Typed& data);
  void add(void* base, Field field);
  ActiveData front(std::int64_t length) const;  // What so many packed bytes fill.

  std::int64_t bytes() const { return bytes_; }
  std::int64_t bytes_in_memory() const;  // Which is what MPI counts.
  std::int64_t actives() const { return actives_; }
  bool has_passive_fields() const;
  AMPI_Elements elements() const {
    return {runs_.data(), runs_.size(), static_cast<std::size_t>(actives_)};
  }

  // `packed` is aligned for doubles.
  void pack(std::byte* packed) const;

  // Stores the passive fields, and returns the values that are for the tool to store.
  const double* unpack(const std::byte* packed, Words& scratch) const;

 private:
  std::vector<Field> fields_;  // The offsets are addresses.
  std::vector<AMPI_Run> runs_;
  std::int64_t bytes_ = 0;
  std::int64_t actives_ = 0;
  bool has_only_doubles_ = true;
};

}  // namespace icc::ampi
