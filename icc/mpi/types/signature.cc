#include "icc/mpi/types/signature.h"

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>

#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/type_graph.h"

namespace icc::core {
namespace {

constexpr std::uint64_t kPrime = (std::uint64_t{1} << 61) - 1;
constexpr std::uint64_t kBase = 0x13c6ef372fe94f83;

std::uint64_t times(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(left) * right % kPrime);
}

// A sequence of basic types, as the digits of a number in kBase, modulo kPrime.
struct Sequence {
  std::uint64_t value = 0;
  std::uint64_t scale = 1;  // kBase to the power of the length.
  bool has_packed = false;

  Sequence then(const Sequence& next) const {
    return {(times(value, next.scale) + next.value) % kPrime, times(scale, next.scale),
            has_packed || next.has_packed};
  }

  Sequence repeated(std::uint64_t count) const {
    Sequence result;
    for (Sequence doubled = *this; count > 0; count /= 2, doubled = doubled.then(doubled)) {
      if (count % 2 == 1) result = result.then(doubled);
    }
    return result;
  }

  // value / (scale - 1), which repeating the sequence does not change. The inverse is Fermat's.
  std::uint64_t hash() const {
    if (has_packed) return Signature::kMatchesAny;
    return times(value, Sequence{.scale = scale - 1}.repeated(kPrime - 2).scale);
  }
};

Sequence basic(Number number) {
  return {static_cast<std::uint64_t>(number.size) << 8 | static_cast<std::uint64_t>(number.family),
          kBase};
}

Sequence sequence_of(MPI_Datatype type) {
  return mpi::fold_type<Sequence>(
      type,
      [](const mpi::TypeConstructor& node, std::span<const Sequence* const> parts) -> Sequence {
        if (node.handle == MPI_PACKED) return {.has_packed = true};
        if (node.is_predefined) {
          const Meaning meaning = decoded_datatype(node.handle).meaning;
          return meaning.is_pair() ? basic(meaning.value).then(basic(meaning.index))
                                   : basic(meaning.value);
        }
        Sequence all;
        for (std::size_t part = 0; part < parts.size(); ++part) {
          if (mpi::size_of(node.parts[part]) == 0) continue;
          all = all.then(parts[part]->repeated(mpi::copies_of_part(node, part)));
        }
        return all;
      });
}

std::string name_of_type(MPI_Datatype type, std::uint64_t hash) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Type_get_name(type, name.data(), &length);
  if (length > 0) return name.data();
  // The digits only tell two unnamed types apart.
  return "a derived type with signature " + std::to_string(hash % 1000000);
}

}  // namespace

const Signature& signature_of(MPI_Datatype type) {
  const HostType& datatype = host_type_of(type);
  std::call_once(datatype.signature_known, [&] {
    const std::uint64_t hash = sequence_of(type).hash();
    datatype.signature = {hash, short_name(name_of_type(type, hash))};
  });
  return datatype.signature;
}

}  // namespace icc::core
