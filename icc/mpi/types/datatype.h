// What the engine and the optional libraries need to know of an MPI datatype, and its cache.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "icc/base/hash.h"
#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/base/type_signature.h"
#include "icc/mpi/types/number.h"
#include "icc/mpi/types/type_map.h"
#include "icc/ops/reduction.h"

namespace icc::core {

class HostType;
struct TypeStorage;

// All that a constructor needs to know of the types that it builds on.
struct DecodedType {
  TypeMap block(std::int64_t length, PartLists& lists) const {
    return length == 1 ? map : repeated(map, length, extent, lists);
  }

  TypeMap map;  // Of one element.
  MPI_Aint extent = 0;
  MPI_Aint lower_bound = 0;
  const HostType* element = nullptr;  // The one predefined type that it is made of, if any.
  bool is_disjoint = true;            // False if it may name a byte twice.
  bool has_marks = false;             // Or would have, were a count in it not 0.
};

// As a Packer it describes an endless array of the type, so an offset may be negative.
class HostType final : public TypeMapPacker, public DecodedType {
 public:
  explicit HostType(MPI_Datatype type, const Meaning* named = nullptr);

  // Null unless the type is a few short constructors on named types, and fits.
  static const HostType* decode_into(TypeStorage& storage, MPI_Datatype type);

  MPI_Datatype handle;    // Tells types apart, which an address does not.
  std::int64_t size = 0;  // Of one element, packed.

  // Whether an array of the type is its own packed form, starting `first_byte` from its address.
  bool is_packed = false;
  std::int64_t first_byte = 0;
  bool is_dense = false;  // Packed, and from its address.

  Memory memory_at(const void* address) const {
    if (!is_packed) return {address, this};
    return displaced(static_cast<const std::byte*>(address), first_byte);
  }

  // For just the packed bytes `used`. The padding after an element is no gap if it is the only one.
  Memory memory_at(const void* address, Range used) const {
    if (is_packed) return memory_at(address);
    const bool is_one_run =
        used.offset >= 0 && used.end() <= size && map.is_run() && map.displacement == 0;
    return {address, is_one_run ? nullptr : this};
  }

  MPI_Aint true_lower_bound = 0;
  MPI_Aint true_extent = 0;
  Meaning meaning;       // Nothing for a derived type.
  Kernel sum = nullptr;  // MPI_SUM's, if any, which short accumulates have no time to look up.

  mutable std::atomic<bool> is_known_committed = false;

  // What the library that set the marks has made of them.
  mutable std::shared_ptr<const void> marked_fields;

  // For signature_of.
  mutable std::once_flag signature_known;
  mutable Signature signature;

 private:
  HostType(MPI_Datatype type, std::span<std::byte> room) : handle(type), lists_(room) {}

  void complete();

  PartLists lists_;
};

// Room for one type for the length of one call. What it holds owns nothing, and is never destroyed.
struct TypeStorage {
  bool holds(const HostType& type) const { return static_cast<const void*>(&type) == this; }

  alignas(HostType) std::array<std::byte, sizeof(HostType)> object;
  alignas(TypeMap) std::array<std::byte, 2816> lists;
};

inline std::uint64_t bits_of(int handle) { return handle; }
inline std::uint64_t bits_of(const void* handle) {
  return reinterpret_cast<std::uintptr_t>(handle);
}

// The named types, hashed with linear probing. It is written once, on first need.
class NamedTable {
 public:
  struct Slot {
    MPI_Datatype handle{};
    const HostType* datatype = nullptr;
  };

  // The handle's slot, or the empty one where it would go.
  Slot& slot_for(MPI_Datatype handle) {
    std::size_t index = index_for(bits_of(handle), kIndexBits);
    while (slots_[index].handle != handle && slots_[index].datatype != nullptr) {
      index = (index + 1) % slots_.size();
    }
    return slots_[index];
  }

 private:
  static constexpr int kIndexBits = 9;

  std::array<Slot, 1 << kIndexBits> slots_{};
};

extern NamedTable named_table;

// Null unless the type is one of named_types().
inline const HostType* find_named(MPI_Datatype type) { return named_table.slot_for(type).datatype; }

// Decodes the type on first use, and keeps the result on one of its attributes. It needs only MPI,
// and takes an uncommitted type.
//
// Programs often make a type for one call, and setting and deleting an attribute would cost more
// than that call. So a simple type that has none is mostly decoded into `storage`, if there is one,
// and lasts until that is used again. Now and then it gets its attribute all the same, so that a
// long-lived type ends up with one.
const HostType& decoded_datatype(MPI_Datatype type, TypeStorage* storage = nullptr);

// The same, after open_datatypes. Throws as host_type_of does.
const HostType& unnamed_datatype(MPI_Datatype type, TypeStorage* storage = nullptr);

// `quiet` is a communicator that returns its errors and is never freed.
void open_datatypes(MPI_Comm quiet);

bool is_committed(MPI_Datatype type);  // After open_datatypes.

// Lasts as long as the type does. Throws Code::datatype_null for a null or uncommitted one.
inline const HostType& host_type_of(MPI_Datatype type) {
  const HostType* named = find_named(type);
  return named != nullptr ? *named : unnamed_datatype(type);
}

}  // namespace icc::core
