// Calls whose length, root or counts are new each time, as in a factorisation or a particle code.
#include <algorithm>

#include "benchmarks/patterns/catalogue.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

// Uniform, within a third of `mean`. It costs the same whether or not the step varies.
int draw(int mean, Step step, int stream = 0) {
  const int reach = step.varies ? mean / 3 : 0;
  const std::uint64_t choices = 2 * reach + 1;
  return mean - reach + static_cast<int>(mix(step.number, stream) * choices >> 32);
}

int longest_draw(int mean) { return mean + mean / 3; }

class NewLengthBcast : public Pattern {
 public:
  NewLengthBcast(const Scale& scale, bool root_moves)
      : Pattern(scale, longest_draw(scale.length)), root_moves_(root_moves) {}

  void call(const EntryPoints& mpi, Step step) override {
    const int from = root(step);
    mpi.bcast(bcast_buffer(from), draw(length_, step), MPI_DOUBLE, from, MPI_COMM_WORLD);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    if (rank_ == root(step)) return;
    for (int i = 0; i < draw(length_, step); ++i) expected[i] = inputs.at(root(step), i);
  }

 private:
  int root(Step step) const { return root_moves_ ? moving_root(step) : 0; }

  bool root_moves_;
};

class NewLengthSum : public Pattern {
 public:
  NewLengthSum(const Scale& scale, bool to_all)
      : Pattern(scale, longest_draw(scale.length)), to_all_(to_all) {}

  void call(const EntryPoints& mpi, Step step) override {
    const int count = draw(length_, step);
    if (to_all_) {
      mpi.allreduce(input.data(), output.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else {
      mpi.reduce(input.data(), output.data(), count, MPI_DOUBLE, MPI_SUM, moving_root(step),
                 MPI_COMM_WORLD);
    }
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    if (!to_all_ && rank_ != moving_root(step)) return;
    for (int i = 0; i < draw(length_, step); ++i) expected[i] = inputs.sum(i, 0, ranks_);
  }

 private:
  bool to_all_;
};

// A block for each rank, laid end to end.
struct PackedBlocks {
  explicit PackedBlocks(int ranks) : counts(ranks), starts(ranks) {}

  // Block r is drawn from the stream first + r * stride.
  void redraw(int mean, Step step, int first = 0, int stride = 1) {
    for (int r = 0, start = 0; r < std::ssize(counts); start += counts[r++]) {
      counts[r] = draw(mean, step, first + r * stride);
      starts[r] = start;
    }
  }

  std::vector<int> counts;
  std::vector<int> starts;
};

class NewCounts : public Pattern {
 public:
  explicit NewCounts(const Scale& scale)
      : Pattern(scale, scale.ranks * longest_draw(mean_block(scale))),
        mean_(mean_block(scale)),
        blocks_(scale.ranks) {}

 protected:
  static int mean_block(const Scale& scale) { return std::max(1, scale.length / scale.ranks); }

  void expect_all_blocks(Step step, const Inputs& inputs, std::span<double> expected) const {
    for (int from = 0, at = 0; from < ranks_; ++from) {
      for (int i = 0; i < draw(mean_, step, from); ++i) expected[at++] = inputs.at(from, i);
    }
  }

  const int mean_;
  PackedBlocks blocks_;
};

struct NewCountsAllgatherv : NewCounts {
  using NewCounts::NewCounts;

  void call(const EntryPoints& mpi, Step step) override {
    blocks_.redraw(mean_, step);
    mpi.allgatherv(input.data(), blocks_.counts[rank_], MPI_DOUBLE, output.data(),
                   blocks_.counts.data(), blocks_.starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    expect_all_blocks(step, inputs, expected);
  }
};

struct NewCountsGatherv : NewCounts {
  using NewCounts::NewCounts;

  void call(const EntryPoints& mpi, Step step) override {
    blocks_.redraw(mean_, step);
    mpi.gatherv(input.data(), blocks_.counts[rank_], MPI_DOUBLE, output.data(),
                blocks_.counts.data(), blocks_.starts.data(), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    if (rank_ == 0) expect_all_blocks(step, inputs, expected);
  }
};

struct NewCountsScatterv : NewCounts {
  using NewCounts::NewCounts;

  void call(const EntryPoints& mpi, Step step) override {
    blocks_.redraw(mean_, step);
    mpi.scatterv(input.data(), blocks_.counts.data(), blocks_.starts.data(), MPI_DOUBLE,
                 output.data(), blocks_.counts[rank_], MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    int start = 0;
    for (int to = 0; to < rank_; ++to) start += draw(mean_, step, to);
    for (int i = 0; i < draw(mean_, step, rank_); ++i) expected[i] = inputs.at(0, start + i);
  }
};

// What rank s sends to rank d is drawn from the stream s * ranks + d.
class NewCountsAlltoallv : public NewCounts {
 public:
  using NewCounts::NewCounts;

  void call(const EntryPoints& mpi, Step step) override {
    sent_.redraw(mean_, step, rank_ * ranks_, 1);
    blocks_.redraw(mean_, step, rank_, ranks_);
    mpi.alltoallv(input.data(), sent_.counts.data(), sent_.starts.data(), MPI_DOUBLE, output.data(),
                  blocks_.counts.data(), blocks_.starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
  }

  void expect(Step step, const Inputs& inputs, std::span<double> expected) const override {
    for (int from = 0, at = 0; from < ranks_; ++from) {
      int start = 0;
      for (int to = 0; to < rank_; ++to) start += draw(mean_, step, from * ranks_ + to);
      const int count = draw(mean_, step, from * ranks_ + rank_);
      for (int i = 0; i < count; ++i) expected[at++] = inputs.at(from, start + i);
    }
  }

 private:
  PackedBlocks sent_{ranks_};
};

}  // namespace

PatternGroup changing_patterns() {
  const std::vector<std::int64_t> sizes{2 * kKiB, 24 * kKiB, 384 * kKiB};
  return {"changing",
          "New lengths, roots and counts in each call",
          true,
          {{"new_length_bcast", make_pattern<NewLengthBcast, false>, sizes},
           {"new_root_bcast", make_pattern<NewLengthBcast, true>, sizes},
           {"new_root_reduce", make_pattern<NewLengthSum, false>, sizes},
           {"new_length_allreduce", make_pattern<NewLengthSum, true>, sizes},
           {"new_allgatherv", make_pattern<NewCountsAllgatherv>, sizes},
           {"new_gatherv", make_pattern<NewCountsGatherv>, sizes},
           {"new_scatterv", make_pattern<NewCountsScatterv>, sizes},
           {"new_alltoallv", make_pattern<NewCountsAlltoallv>, sizes}}};
}

}  // namespace icc::bench
