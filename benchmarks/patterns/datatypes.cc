// Calls with derived datatypes, a program's own operator, or MAXLOC.
#include <algorithm>
#include <array>
#include <cmath>

#include "benchmarks/patterns/catalogue.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

int square_side(int elements) { return std::max(1, static_cast<int>(std::sqrt(elements))); }

// A tile of a matrix: so many rows, each of `width` doubles and `pitch` from the next.
struct Tile {
  int rows;
  int width;
  int pitch;

  int extent() const { return rows * pitch; }

  MPI_Datatype uncommitted_type() const {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(rows, width, pitch, MPI_DOUBLE, &type);
    return type;
  }

  template <typename Visit>
  void for_each_index(Visit visit) const {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < width; ++column) visit(row * pitch + column);
    }
  }
};

// Owns the datatypes that last for a whole cell.
class TypedPattern : public Pattern {
 public:
  ~TypedPattern() override {
    for (MPI_Datatype& type : types_) MPI_Type_free(&type);
  }

 protected:
  using Pattern::Pattern;

  void keep(MPI_Datatype type) {
    MPI_Type_commit(&type);
    types_.push_back(type);
  }

  std::vector<MPI_Datatype> types_;
};

// BLACS describes each panel that it sends with a type of its own.
class NewTypeBcast : public Pattern {
 public:
  explicit NewTypeBcast(const Scale& scale) : Pattern(scale, panel(scale.length).extent()) {}

  void call(const EntryPoints& mpi, Step step) override {
    MPI_Datatype type = panel_.uncommitted_type();
    mpi.type_commit(&type);
    const int root = moving_root(step);
    mpi.bcast(bcast_buffer(root), 1, type, root, MPI_COMM_WORLD);
    mpi.type_free(&type);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    const int root = moving_root(step);
    if (rank_ != root) panel_.for_each_index([&](int i) { expected[i] = inputs.at(root, i); });
  }

 private:
  static Tile panel(int length) {
    const int rows = std::min(length, 16);
    return {rows, length / rows, 3 * (length / rows)};
  }

  Tile panel_ = panel(length_);
};

// One double of every three: the first, or else one at random.
class SparseBcast : public TypedPattern {
 public:
  SparseBcast(const Scale& scale, bool scattered)
      : TypedPattern(scale, kPitch * scale.length), indices_(length_) {
    for (int i = 0; i < length_; ++i) {
      indices_[i] = kPitch * i + (scattered ? static_cast<int>(mix(0, i) % kPitch) : 0);
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (scattered) {
      MPI_Type_create_indexed_block(length_, 1, indices_.data(), MPI_DOUBLE, &type);
    } else {
      type = Tile{length_, 1, kPitch}.uncommitted_type();
    }
    keep(type);
  }

  void call(const EntryPoints& mpi, Step step) override {
    const int root = moving_root(step);
    mpi.bcast(bcast_buffer(root), 1, types_[0], root, MPI_COMM_WORLD);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    if (rank_ == moving_root(step)) return;
    for (const int i : indices_) expected[i] = inputs.at(moving_root(step), i);
  }

 private:
  static constexpr int kPitch = 3;
  std::vector<int> indices_;
};

// The program's own sum, of plain doubles or of one square tile of a wide matrix.
class UserSum : public TypedPattern {
 public:
  UserSum(const Scale& scale, bool tiled)
      : TypedPattern(scale, shape(scale.length, tiled).extent()), tiled_(tiled) {
    tile = shape(length_, tiled);
    if (tiled) keep(tile.uncommitted_type());
    MPI_Op_create(tiled ? add_tile : add_doubles, /*commute=*/1, &sum_);
  }
  ~UserSum() override { MPI_Op_free(&sum_); }

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.allreduce(input.data(), output.data(), tiled_ ? 1 : length_,
                  tiled_ ? types_[0] : MPI_DOUBLE, sum_, MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    tile.for_each_index([&](int i) { expected[i] = inputs.sum(i, 0, ranks_); });
  }

 private:
  static Tile shape(int length, bool tiled) {
    constexpr int kGap = 1000;
    const int side = square_side(length);
    return tiled ? Tile{side, side, side + kGap} : Tile{1, length, length};
  }

  static void add(const Tile& where, const void* from, void* to) {
    where.for_each_index(
        [&](int i) { static_cast<double*>(to)[i] += static_cast<const double*>(from)[i]; });
  }
  static void add_doubles(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
    add({1, *count, *count}, from, to);
  }
  static void add_tile(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
    if (*count != 0) add(tile, from, to);
  }

  static inline Tile tile;  // MPI gives an operator no state of its own.
  bool tiled_;
  MPI_Op sum_ = MPI_OP_NULL;
};

// A search for pivots. A check sees each result as two doubles: the value, then its owner.
class Maxloc : public Pattern {
 public:
  explicit Maxloc(const Scale& scale)
      : Pattern(scale, std::max(2, scale.length)), own_(input.size() / 2), best_(own_.size()) {}

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.allreduce(own_.data(), best_.data(), pairs(), MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  }

  void call_for_check(const EntryPoints& mpi, Step step) override {
    for (int i = 0; i < pairs(); ++i) own_[i] = {with_ties(input[i]), rank_};
    std::ranges::fill(best_, Candidate{-1, -1});
    call(mpi, step);
    for (int i = 0; i < pairs(); ++i) {
      output[2 * i] = best_[i].value;
      output[2 * i + 1] = best_[i].owner;
    }
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < pairs(); ++i) {
      int owner = 0;
      for (int rank = 1; rank < ranks_; ++rank) {
        if (with_ties(inputs.at(rank, i)) > with_ties(inputs.at(owner, i))) owner = rank;
      }
      expected[2 * i] = with_ties(inputs.at(owner, i));
      expected[2 * i + 1] = owner;
    }
  }

 private:
  struct Candidate {
    double value;
    int owner;
  };

  static double with_ties(double value) { return static_cast<int>(value) % 16; }
  int pairs() const { return static_cast<int>(own_.size()); }

  std::vector<Candidate> own_;
  std::vector<Candidate> best_;
};

// A parallel FFT's change from slabs of rows to slabs of columns, with a subarray for each peer.
class Transpose : public TypedPattern {
 public:
  explicit Transpose(const Scale& scale)
      : TypedPattern(scale, scale.ranks * block_side(scale) * block_side(scale)),
        side_(block_side(scale)),
        ones_(ranks_, 1),
        zeros_(ranks_, 0) {
    for (int to = 0; to < ranks_; ++to) keep_block({side_, side_ * ranks_}, {0, side_ * to});
    for (int from = 0; from < ranks_; ++from) {
      keep_block({side_ * ranks_, side_}, {side_ * from, 0});
    }
  }

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.alltoallw(input.data(), ones_.data(), zeros_.data(), types_.data(), output.data(),
                  ones_.data(), zeros_.data(), types_.data() + ranks_, MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < std::ssize(expected); ++i) {
      const int row = i / side_;
      const int column = rank_ * side_ + i % side_;
      expected[i] = inputs.at(row / side_, row % side_ * side_ * ranks_ + column);
    }
  }

 private:
  static int block_side(const Scale& scale) { return square_side(scale.length / scale.ranks); }

  void keep_block(std::array<int, 2> slab, std::array<int, 2> corner) {
    const std::array block{side_, side_};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_subarray(2, slab.data(), block.data(), corner.data(), MPI_ORDER_C, MPI_DOUBLE,
                             &type);
    keep(type);
  }

  int side_;
  std::vector<int> ones_;
  std::vector<int> zeros_;
};

}  // namespace

PatternGroup datatype_patterns() {
  return {"datatypes",
          "Derived datatypes and operators",
          false,
          {{"new_type_bcast", make_pattern<NewTypeBcast>, {kKiB, 96 * kKiB}},
           {"strided_bcast", make_pattern<SparseBcast, false>, {kKiB, 512 * kKiB}},
           {"scattered_bcast", make_pattern<SparseBcast, true>, {kKiB, 512 * kKiB}},
           {"user_sum", make_pattern<UserSum, false>, {8, 96 * kKiB}},
           {"user_sum_of_tile", make_pattern<UserSum, true>, {2 * kKiB, 288 * kKiB}},
           {"maxloc", make_pattern<Maxloc>, {16, 96 * kKiB}},
           {"transpose", make_pattern<Transpose>, {16 * kKiB, kMiB}}}};
}

}  // namespace icc::bench
