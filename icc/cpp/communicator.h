// A group of ranks that make the same calls in the same order.
#pragma once

#include <memory>
#include <string_view>

#include "icc/cpp/grids.h"

// A program that never calls MPI itself needs neither its header nor its compiler wrapper.
#if __has_include(<mpi.h>)
#include "iCC_mpi.h"
#endif

namespace icc {

// Copies share one communicator, which is freed with the last of them. Its collectives are in
// movements.h and reductions.h, and the rest of its calls in messages.h and grids.h.
class Communicator : public detail::Grids {
 public:
  Communicator() = default;  // Null: it has no ranks, and calls on it throw.

#ifdef ICC_MPI_H
  // Collective. It has the same ranks and any Cartesian shape, and is independent of `comm`.
  Communicator(MPI_Comm comm) { adopt(iCC_g_Comm_from_mpi, comm); }
#endif

  // Uses a handle of the C interface, which stays the caller's.
  explicit Communicator(iCC_g_Comm comm) { handle_ = {std::shared_ptr<void>(), comm}; }

  explicit operator bool() const { return handle() != iCC_g_COMM_NULL; }

  // The members in this rank's row, or column, of the mesh. Both are local, except over an MPI
  // with few tags, where the first call of either is collective and makes both.
  Communicator row() const { return line(false); }
  Communicator column() const { return line(true); }

  [[nodiscard]] Communicator duplicate() const {
    Communicator copy;
    copy.adopt(iCC_g_Comm_dup, handle());
    return copy;
  }

  // Those that pass the same color, ordered by key and then by rank. Null for iCC_g_UNDEFINED.
  [[nodiscard]] Communicator split(long color, long key = 0) const {
    Communicator part;
    part.adopt(iCC_g_Comm_split, handle(), color, key);
    return part;
  }

  // The same ranks on a grid, in row-major order. Lengths of 0 are chosen, as evenly as can be.
  [[nodiscard]] Communicator grid(const PerAxis& lengths, const PerAxis& periodic = {}) const {
    const bool has_periods = !periodic.values().empty();
    if (has_periods) check_axes(periodic, lengths.values().size(), "periods");
    Communicator shaped;
    shaped.adopt(iCC_g_Cart_create, handle(), std::ssize(lengths.values()), lengths.values().data(),
                 has_periods ? periodic.values().data() : nullptr);
    return shaped;
  }

  // The grid through this rank that has only the axes that are kept.
  [[nodiscard]] Communicator subgrid(const PerAxis& kept) const {
    check_axes(kept, shape().size(), "flags");
    Communicator part;
    part.adopt(iCC_g_Cart_sub, handle(), kept.values().data());
    return part;
  }

  // What the latest collective ran.
  std::string_view algorithm() const {
    const char* name = nullptr;
    detail::check(iCC_g_Comm_algorithm(handle(), &name));
    return name;
  }

 private:
  template <typename Make, typename... Arguments>
  void adopt(Make make, Arguments... arguments) {
    iCC_g_Comm made = iCC_g_COMM_NULL;
    detail::check(make(arguments..., &made));
    if (made != iCC_g_COMM_NULL) handle_ = {made, [](iCC_g_Comm comm) { iCC_g_Comm_free(&comm); }};
  }

  Communicator line(bool column) const {
    iCC_g_Comm owned_by_this = iCC_g_COMM_NULL;
    detail::check(iCC_detail_line(handle(), column, &owned_by_this));
    Communicator result;
    result.handle_ = {handle_, owned_by_this};
    return result;
  }
};

inline Communicator world() { return Communicator(iCC_g_COMM_WORLD); }
inline Communicator self() { return Communicator(iCC_g_COMM_SELF); }

}  // namespace icc
