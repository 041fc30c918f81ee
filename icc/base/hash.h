// Hashes: for the checksums by which ranks compare what they have done, and for tables.
#pragma once

#include <cstddef>
#include <cstdint>

namespace icc::core {

// Checksums are added up, so every bit of a value must reach every bit of the result.
constexpr std::uint64_t scramble(std::uint64_t hash, std::uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
  return hash ^ (hash >> 32);
}

// A rank's share of a sum that is zero if all ranks have the same value.
constexpr std::uint64_t share_of_common(std::uint64_t value, int rank, int ranks) {
  return rank == 0 ? value * (1 - ranks) : value;
}

// Fibonacci hashing, to an index of `bits` bits.
inline std::size_t index_for(std::uint64_t key, int bits) {
  return (key * 0x9e3779b97f4a7c15) >> (64 - bits);
}

}  // namespace icc::core
