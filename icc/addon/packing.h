// MPI_Pack and MPI_Unpack, for MPI_BOTTOM too, which MPICH 4 refuses there.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

namespace icc::addon {

// Adds as integers, since MPI_BOTTOM makes a null base legal.
inline std::byte* displaced(void* base, std::int64_t bytes) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base) + bytes);
}

int packed_length(std::int64_t bytes);  // Throws if it is more than MPI can pack at once.

// `bytes` is the size of all `count` elements.
void pack(void* buffer, int count, MPI_Datatype type, std::byte* packed, std::int64_t bytes);
void unpack(void* buffer, int count, MPI_Datatype type, const std::byte* packed,
            std::int64_t bytes);

}  // namespace icc::addon
