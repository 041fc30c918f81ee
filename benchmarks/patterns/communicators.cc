// Allreduces on communicators that live for one call, or that have one member.
#include "benchmarks/patterns/catalogue.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

class SumOnCommunicator : public Pattern {
 public:
  explicit SumOnCommunicator(const Scale& scale) : Pattern(scale, scale.length) {}

 protected:
  void sum(const EntryPoints& mpi, MPI_Comm comm) {
    mpi.allreduce(input.data(), output.data(), length_, MPI_DOUBLE, MPI_SUM, comm);
  }
};

struct SumOnDuplicate : SumOnCommunicator {
  using SumOnCommunicator::SumOnCommunicator;

  void call(const EntryPoints& mpi, Step /*step*/) override {
    MPI_Comm comm = MPI_COMM_NULL;
    mpi.comm_dup(MPI_COMM_WORLD, &comm);
    sum(mpi, comm);
    mpi.comm_free(&comm);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < length_; ++i) expected[i] = inputs.sum(i, 0, ranks_);
  }
};

// Even and odd ranks part once each half has two members. The order of the members rotates.
struct SumOnSplit : SumOnCommunicator {
  using SumOnCommunicator::SumOnCommunicator;

  int parts() const { return ranks_ >= 4 ? 2 : 1; }

  void call(const EntryPoints& mpi, Step step) override {
    MPI_Comm comm = MPI_COMM_NULL;
    mpi.comm_split(MPI_COMM_WORLD, rank_ % parts(), (rank_ + moving_root(step)) % ranks_, &comm);
    sum(mpi, comm);
    mpi.comm_free(&comm);
  }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < length_; ++i) expected[i] = inputs.sum(i, rank_ % parts(), ranks_, parts());
  }
};

struct SumOnOneRank : SumOnCommunicator {
  using SumOnCommunicator::SumOnCommunicator;

  void call(const EntryPoints& mpi, Step /*step*/) override { sum(mpi, MPI_COMM_SELF); }

  void expect(Step /*step*/, const Inputs& inputs, std::span<double> expected) const override {
    for (int i = 0; i < length_; ++i) expected[i] = inputs.at(rank_, i);
  }
};

}  // namespace

PatternGroup communicator_patterns() {
  const std::vector<std::int64_t> sizes{8, 24 * kKiB};
  return {"communicators",
          "Short-lived and one-rank communicators",
          false,
          {{"dup_allreduce", make_pattern<SumOnDuplicate>, sizes},
           {"split_allreduce", make_pattern<SumOnSplit>, sizes},
           {"one_rank_allreduce", make_pattern<SumOnOneRank>, sizes}}};
}

}  // namespace icc::bench
