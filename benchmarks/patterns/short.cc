// Short calls with nothing between them, and a barrier that must serve the program's messages.
#include <algorithm>
#include <array>

#include "benchmarks/patterns/catalogue.h"

namespace icc::bench {
namespace {

struct ShortCall : Pattern {
  explicit ShortCall(const Scale& scale) : Pattern(scale, scale.length) {}
};

struct ShortBarrier : ShortCall {
  using ShortCall::ShortCall;

  void call(const EntryPoints& mpi, Step /*step*/) override { mpi.barrier(MPI_COMM_WORLD); }
  void expect(Step /*step*/, const Inputs& /*inputs*/,
              std::span<double> /*expected*/) const override {}
};

struct ShortBcast : ShortCall {
  using ShortCall::ShortCall;

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.bcast(bcast_buffer(0), length_, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; rank_ != 0 && i < length_; ++i) expected[i] = inputs.at(0, i);
  }
};

struct ShortReduce : ShortCall {
  using ShortCall::ShortCall;

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.reduce(input.data(), output.data(), length_, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; rank_ == 0 && i < length_; ++i) expected[i] = inputs.sum(i, 0, ranks_);
  }
};

struct ShortAllreduce : ShortCall {
  using ShortCall::ShortCall;

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.allreduce(input.data(), output.data(), length_, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < length_; ++i) expected[i] = inputs.sum(i, 0, ranks_);
  }
};

struct ShortScan : ShortCall {
  using ShortCall::ShortCall;

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.scan(input.data(), output.data(), length_, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < length_; ++i) expected[i] = inputs.sum(i, 0, rank_ + 1);
  }
};

class ShortAllgather : public Pattern {
 public:
  explicit ShortAllgather(const Scale& scale) : Pattern(scale, scale.length + scale.ranks) {}

  void call(const EntryPoints& mpi, Step /*step*/) override {
    mpi.allgather(input.data(), block_, MPI_DOUBLE, output.data(), block_, MPI_DOUBLE,
                  MPI_COMM_WORLD);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < block_ * ranks_; ++i) expected[i] = inputs.at(i / block_, i % block_);
  }

 private:
  int block_ = std::max(1, length_ / ranks_);
};

// The last rank's synchronous sends end only if rank 0 matches them from within its barrier.
class ServingBarrier : public Pattern {
 public:
  explicit ServingBarrier(const Scale& scale) : Pattern(scale, scale.length + kMessages) {}

  void call(const EntryPoints& mpi, Step /*step*/) override {
    std::array<MPI_Request, kMessages> receives{};
    const int sender = ranks_ - 1;
    for (int m = 0; rank_ == 0 && m < kMessages; ++m) {
      PMPI_Irecv(&output[m * each_], each_, MPI_DOUBLE, sender, m, MPI_COMM_WORLD, &receives[m]);
    }
    for (int m = 0; rank_ == sender && m < kMessages; ++m) {
      PMPI_Ssend(&input[m * each_], each_, MPI_DOUBLE, 0, m, MPI_COMM_WORLD);
    }
    mpi.barrier(MPI_COMM_WORLD);
    for (int m = 0; rank_ == 0 && m < kMessages; ++m) PMPI_Wait(&receives[m], MPI_STATUS_IGNORE);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    if (rank_ != 0) return;
    for (int i = 0; i < kMessages * each_; ++i) expected[i] = inputs.at(ranks_ - 1, i);
  }

 private:
  static constexpr int kMessages = 32;
  int each_ = std::max(1, length_ / kMessages);
};

}  // namespace

PatternGroup short_patterns() {
  return {"short",
          "Short calls back to back",
          false,
          {{"short_barrier", make_pattern<ShortBarrier>, {0}},
           {"short_bcast", make_pattern<ShortBcast>, {8}},
           {"short_reduce", make_pattern<ShortReduce>, {8}},
           {"short_allreduce", make_pattern<ShortAllreduce>, {8}},
           {"short_scan", make_pattern<ShortScan>, {8}},
           {"short_allgather", make_pattern<ShortAllgather>, {64}},
           {"serving_barrier", make_pattern<ServingBarrier>, {256}}}};
}

}  // namespace icc::bench
