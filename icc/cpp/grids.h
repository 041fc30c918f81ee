// What a communicator can do once it has the shape of a grid.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "icc/cpp/messages.h"

namespace icc {

// An integer or a bool for each axis: a list in braces, or a range.
class PerAxis {
 public:
  PerAxis() = default;

  template <std::integral... Numbers>
  PerAxis(Numbers... numbers) : values_{static_cast<long>(numbers)...} {}

  template <detail::Integers Numbers>
  PerAxis(const Numbers& numbers) : values_(std::begin(numbers), std::end(numbers)) {}

  const std::vector<long>& values() const { return values_; }
  long operator[](std::size_t axis) const { return values_[axis]; }

 private:
  std::vector<long> values_;
};

// The layout of a rank's block of a row-major array, with ghost cells on both sides of each axis.
struct Halo {
  PerAxis extents;       // Without the ghost cells.
  PerAxis widths;        // Of the ghost cells on each side.
  bool corners = false;  // Whether the diagonal neighbours take part.

  // The array's length, ghost cells included.
  std::size_t size() const {
    std::size_t cells = 1;
    for (std::size_t axis = 0; axis < std::min(extents.values().size(), widths.values().size());
         ++axis) {
      cells *= static_cast<std::size_t>(extents[axis] + 2 * widths[axis]);
    }
    return cells;
  }
};

// Either is no_rank beyond the edge of an axis that is not periodic.
struct Neighbours {
  int source;
  int destination;
};

namespace detail {

class Grids : public Messages {
 public:
  bool is_grid() const { return dimensions_or_undefined() != iCC_g_UNDEFINED; }

  // The length of each axis, and whether it wraps around.
  std::vector<int> shape() const {
    return per_axis<int>([&](long axes, long* lengths) {
      return iCC_g_Cart_get(handle(), axes, lengths, nullptr, nullptr);
    });
  }
  std::vector<bool> periodic() const {
    return per_axis<bool>([&](long axes, long* periods) {
      return iCC_g_Cart_get(handle(), axes, nullptr, periods, nullptr);
    });
  }

  std::vector<int> coordinates() const { return coordinates(rank()); }
  std::vector<int> coordinates(long member) const {
    return per_axis<int>(
        [&](long axes, long* place) { return iCC_g_Cart_coords(handle(), member, axes, place); });
  }

  // These two wrap around periodic axes, and give no_rank beyond the edge of any other.
  int rank_at(const PerAxis& place) const {
    check_axes(place, shape().size(), "coordinates");
    long member = no_rank;
    check(iCC_g_Cart_rank(handle(), place.values().data(), &member));
    return static_cast<int>(member);
  }
  int neighbour(const PerAxis& offsets) const {
    const std::vector<int> own = coordinates();
    check_axes(offsets, own.size(), "offsets");
    std::vector<long> place = offsets.values();
    for (std::size_t axis = 0; axis < own.size(); ++axis) place[axis] += own[axis];
    return rank_at(place);
  }

  // Local: whom a shift receives from and sends to.
  [[nodiscard]] Neighbours shift(long axis, long distance = 1) const {
    long source = no_rank;
    long destination = no_rank;
    check(iCC_g_Cart_shift(handle(), axis, distance, &source, &destination));
    return {static_cast<int>(source), static_cast<int>(destination)};
  }

  // Every rank sends its data so far along an axis. One that has no source gets nothing.
  template <Value T>
  [[nodiscard("a value is not changed in place")]] std::optional<T> shift(const T& value, long axis,
                                                                          long distance) const {
    T result = value;
    shift(one(value), one(result), axis, distance);
    return shift(axis, distance).source == no_rank ? std::nullopt : std::optional<T>(result);
  }
  template <Range Values>
  void shift(Values&& values, long axis, long distance) const {
    ishift(std::forward<Values>(values), axis, distance).wait();
  }
  template <Range In, Range Out>
  void shift(const In& in, Out&& out, long axis, long distance) const {
    ishift(in, std::forward<Out>(out), axis, distance).wait();
  }
  template <typename Values>
  Request ishift(Values&& values, long axis, long distance) const {
    return ishift(values, std::forward<Values>(values), axis, distance);
  }
  template <typename In, typename Out>
  Request ishift(In&& in, Out&& out, long axis, long distance) const {
    const Typed sent = input<Request>(std::forward<In>(in));
    const Typed room = output(std::forward<Out>(out));
    check_same_elements<In, Out>();
    if (sent.count != room.count) {
      throw Error(iCC_g_ERROR_UNEQUAL_COUNTS, "a shift's input has " + std::to_string(sent.count) +
                                                  " elements and its output " +
                                                  std::to_string(room.count) +
                                                  "; pass ranges of one length");
    }
    return started(iCC_g_Ishift, sent.data, room.data, room.count, room.type, axis, distance,
                   handle());
  }

  // Fills an array's ghost cells from the neighbours. Those beyond the grid's edge stay as they
  // are.
  template <typename Array>
  void halo_exchange(Array&& array, const Halo& halo) const {
    ihalo_exchange(std::forward<Array>(array), halo).wait();
  }
  template <typename Array>
  Request ihalo_exchange(Array&& array, const Halo& halo) const {
    const HaloCall call = call_of(output(std::forward<Array>(array)), halo);
    return started(iCC_detail_start_halo, &call, handle());
  }
  template <typename Array>
  Plan halo_exchange_plan(Array&& array, const Halo& halo) const {
    Plan plan;
    plan.output_ = Followed(std::addressof(array));
    const HaloCall call = call_of(output(std::forward<Array>(array)), halo);
    plan.call_.output = call.array;
    check(iCC_detail_prepare_halo(&call, handle(), &RequestAccess::handle_of(plan)));
    return plan;
  }

 protected:
  static void check_axes(const PerAxis& list, std::size_t axes, const char* name) {
    if (list.values().size() == axes) return;
    throw Error(iCC_g_ERROR_ARGUMENT, "there are " + std::to_string(list.values().size()) + " " +
                                          name + "; pass one for each of the grid's " +
                                          std::to_string(axes) + " axes");
  }

 private:
  long dimensions_or_undefined() const {
    long dimensions = 0;
    check(iCC_g_Cartdim_get(handle(), &dimensions));
    return dimensions;
  }

  template <typename T, typename Fill>
  std::vector<T> per_axis(Fill fill) const {
    std::vector<long> values(static_cast<std::size_t>(std::max(0L, dimensions_or_undefined())));
    check(fill(std::ssize(values), values.data()));
    return {values.begin(), values.end()};
  }

  static HaloCall call_of(const Typed& array, const Halo& halo) {
    const auto numbers = [](const PerAxis& list) {
      return Numbers{list.values().data(), std::ssize(list.values())};
    };
    return {{array.data, array.count},
            array.type,
            numbers(halo.extents),
            numbers(halo.widths),
            halo.corners};
  }
};

}  // namespace detail
}  // namespace icc
