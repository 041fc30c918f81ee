// What the engine needs to know of an MPI datatype.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "icc/base/memory.h"
#include "icc/base/type_signature.h"
#include "icc/mpi/types/number.h"
#include "icc/mpi/types/type_map.h"

namespace icc::core {

// As a Packer it describes an endless array of the type, so an offset may be negative.
class HostType final : public Packer {
 public:
  HostType(MPI_Datatype type, Meaning meant);

  std::int64_t size = 0;  // Of one element, packed.

  // Whether an array of the type is its own packed form, starting `first_byte` from its address.
  bool is_packed = false;
  std::int64_t first_byte = 0;

  Memory memory_at(const void* address) const {
    if (!is_packed) return {address, this};
    return displaced(static_cast<const std::byte*>(address), first_byte);
  }

  void pack(const std::byte* base, std::int64_t offset, std::int64_t length,
            std::byte* packed) const override;
  void unpack(std::byte* base, std::int64_t offset, std::int64_t length,
              const std::byte* packed) const override;

  std::int64_t extent = 0;
  Meaning meaning;

  // For signature_of.
  mutable std::once_flag signature_known;
  mutable Signature signature;

 private:
  PartLists lists_;
  TypeMap array_;
};

// The named types, hashed with linear probing. Only open_datatypes writes it.
class NamedTable {
 public:
  struct Slot {
    MPI_Datatype handle{};
    const HostType* datatype = nullptr;
  };

  // The handle's slot, or the empty one where it would go.
  Slot& slot_for(MPI_Datatype handle) {
    std::size_t index = (bits_of(handle) * kGoldenRatio) >> (64 - kIndexBits);
    while (slots_[index].handle != handle && slots_[index].datatype != nullptr) {
      index = (index + 1) % slots_.size();
    }
    return slots_[index];
  }

 private:
  static constexpr int kIndexBits = 9;
  static constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  static std::uint64_t bits_of(int handle) { return handle; }
  static std::uint64_t bits_of(const void* handle) {
    return reinterpret_cast<std::uintptr_t>(handle);
  }

  std::array<Slot, 1 << kIndexBits> slots_{};
};

extern NamedTable named_table;

// Null unless the type is one of named_types().
inline const HostType* find_named(MPI_Datatype type) { return named_table.slot_for(type).datatype; }

// Decodes the type on first use, and keeps the result on one of its attributes.
const HostType& unnamed_datatype(MPI_Datatype type);

// Once, before the rest. `quiet` is a communicator that returns its errors.
void open_datatypes(MPI_Comm quiet);

// Lasts as long as the type does. Throws Code::datatype_null for a null or uncommitted one.
inline const HostType& host_type_of(MPI_Datatype type) {
  const HostType* named = find_named(type);
  return named != nullptr ? *named : unnamed_datatype(type);
}

}  // namespace icc::core
