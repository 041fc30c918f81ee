// A pattern: a series of MPI calls as an application makes them, and the right result of each.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

namespace icc::bench {

// The calls that the drop-in may take.
// clang-format off
#define ICC_PATTERN_CALLS(X) \
  X(Allgather, allgather) X(Allgatherv, allgatherv) X(Allreduce, allreduce) \
  X(Alltoallv, alltoallv) X(Alltoallw, alltoallw) X(Barrier, barrier) X(Bcast, bcast) \
  X(Gatherv, gatherv) X(Reduce, reduce) X(Scan, scan) X(Scatterv, scatterv) \
  X(Comm_dup, comm_dup) X(Comm_free, comm_free) X(Comm_split, comm_split) \
  X(Type_commit, type_commit) X(Type_free, type_free)
// clang-format on

// One side's entry points. An error in any of them ends the job.
struct EntryPoints {
#define ICC_MEMBER(Name, name) decltype(&PMPI_##Name) name;
  ICC_PATTERN_CALLS(ICC_MEMBER)
#undef ICC_MEMBER
};

// A call's place in its series, which is the same on all ranks.
struct Step {
  std::uint32_t number;
  bool varies;  // If not, every length and count stays at its mean.
};

// Well-mixed bits that every rank can compute for any other.
constexpr std::uint32_t mix(std::uint64_t first, std::uint64_t second) {
  std::uint64_t bits = (first << 32 | second) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
  return static_cast<std::uint32_t>(bits >> 32);
}

// Every rank's input to a checked call. The values are whole numbers, so sums are exact.
struct Inputs {
  int seed;

  double at(int rank, int index) const { return mix(seed * 65537U + rank, index) >> 12; }

  // Over the ranks first, first + stride and so on, below end.
  double sum(int index, int first, int end, int stride = 1) const {
    double total = 0;
    for (int rank = first; rank < end; rank += stride) total += at(rank, index);
    return total;
  }
};

// What a pattern is made for.
struct Scale {
  int rank;
  int ranks;
  int length;  // The cell's size, in doubles.
};

class Pattern {
 public:
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  virtual ~Pattern() = default;

  // What is timed.
  virtual void call(const EntryPoints& mpi, Step step) = 0;

  // The same call, for a pattern that must convert `input` before it and `output` after it.
  virtual void call_for_check(const EntryPoints& mpi, Step step) { call(mpi, step); }

  // Works out, without MPI, the elements of `output` that the call must write. It leaves the rest.
  virtual void expect(Step step, const Inputs& inputs, std::span<double> expected) const = 0;

  std::vector<double> input;
  std::vector<double> output;

 protected:
  Pattern(const Scale& scale, int buffer_length)
      : input(buffer_length),
        output(buffer_length),
        rank_(scale.rank),
        ranks_(scale.ranks),
        length_(scale.length) {}

  int moving_root(Step step) const { return static_cast<int>(step.number % ranks_); }
  double* bcast_buffer(int root) { return (rank_ == root ? input : output).data(); }

  const int rank_;
  const int ranks_;
  const int length_;
};

}  // namespace icc::bench
