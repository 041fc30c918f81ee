// How the optional libraries use the decoder, cache and packer in libicc.so. They read a HostType's
// fields, so they must come from the same build as it.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <new>

#include "icc/cpp/bridge.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/packed_numbers.h"

namespace icc::bridged {

using core::displaced;
using core::Family;
using core::HostType;
using core::TypeStorage;

// These do what their namesakes in this folder do.
inline const HostType* find_named(MPI_Datatype type) {
  return iCC_detail_named_types->slot_for(type).datatype;
}

inline const HostType& decoded_datatype(MPI_Datatype type, TypeStorage* storage = nullptr) {
  std::exception_ptr failure;
  const HostType* const decoded = iCC_detail_decode(&type, storage, &failure);
  if (decoded == nullptr) std::rethrow_exception(failure);
  return *decoded;
}

inline core::PackedNumbers packed_numbers_of(MPI_Datatype type) {
  core::PackedNumbers numbers;
  std::exception_ptr failure;
  if (!iCC_detail_packed_numbers(&type, &numbers, &failure)) std::rethrow_exception(failure);
  return numbers;
}

inline void pack(const HostType& type, const void* array, std::int64_t bytes, void* packed) {
  if (!iCC_detail_pack(&type, array, bytes, packed)) throw std::bad_alloc();
}

inline void unpack(const HostType& type, void* array, std::int64_t bytes, const void* packed) {
  if (!iCC_detail_unpack(&type, array, bytes, packed)) throw std::bad_alloc();
}

}  // namespace icc::bridged
