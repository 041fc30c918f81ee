// Where an MPI datatype has active elements, found by decoding it.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace icc::ampi {

enum class Kind : std::uint8_t { passive, floats, doubles };

// Neighbouring active elements, or passive bytes.
struct Field {
  std::int64_t offset;
  std::int64_t count;
  Kind kind;

  std::int64_t bytes_in_memory() const;
  std::int64_t packed_bytes() const { return count * unit(kind); }

  static std::int64_t unit(Kind kind) {
    return kind == Kind::passive ? 1 : kind == Kind::floats ? 4 : 8;
  }
};

struct Layout {
  bool is_active() const { return holds_actives; }

  // Appends the fields of `count` elements at `offset`, joining those that touch.
  void append_to(std::vector<Field>& all, std::int64_t offset, std::int64_t count) const;

  std::vector<Field> fields;  // In the order in which they travel. None unless one is active.
  std::int64_t size = 0;      // Packed.
  std::int64_t extent = 0;
  bool holds_actives = false;  // Or would, were a count in it not 0.
  bool is_dense = false;       // Passive, and packed already.
};

struct NamedLayout {
  MPI_Datatype type;
  Layout layout;
  const NamedLayout* next;
};

// Those of the predefined types that have been used. Passive calls search it without a call.
inline constinit const NamedLayout* named_layouts = nullptr;

const Layout& find_layout(MPI_Datatype type);

// It lasts as long as the type.
inline const Layout& layout_of(MPI_Datatype type) {
  for (const NamedLayout* named = named_layouts; named != nullptr; named = named->next) {
    if (named->type == type) return named->layout;
  }
  return find_layout(type);
}

// Set AMPI_ADOUBLE and its like, for the current tool.
void make_active_datatypes();
void free_active_datatypes();

// MPI_DOUBLE for AMPI_ADOUBLE and so on. Other types stay as they are.
MPI_Datatype plain_type_of(MPI_Datatype type);

}  // namespace icc::ampi
