// The main function of a GoogleTest suite that every rank runs. It asks for MPI_THREAD_MULTIPLE,
// unless ONE_THREAD is set.
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "tests/support/host.h"

namespace icc::test {
namespace {

// Rank 0 reports progress; every rank reports its own failures, each in one write.
class RankPrinter : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    test_ = &test;
    if (rank_ == 0) std::fprintf(stderr, "[ RUN ] %s.%s\n", test.test_suite_name(), test.name());
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "[ FAILED on rank %d ] %s\n%s:%d: %s\n", rank_,
                 test_ != nullptr ? test_->name() : "outside any test",
                 result.file_name() != nullptr ? result.file_name() : "unknown file",
                 result.line_number(), result.message());
    // This rank leaves the test early, so the others would wait for it until the time limit.
    if (result.fatally_failed()) MPI_Abort(MPI_COMM_WORLD, 1);
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override { test_ = nullptr; }

  int rank_ = world_rank();
  const testing::TestInfo* test_ = nullptr;
};

int run_tests() {
  testing::UnitTest& suite = *testing::UnitTest::GetInstance();
  testing::TestEventListeners& listeners = suite.listeners();
  delete listeners.Release(listeners.default_result_printer());
  // Ranks would overwrite each other's report. Without one, Bazel writes its own.
  delete listeners.Release(listeners.default_xml_generator());
  listeners.Append(new RankPrinter);

  const int failed_ranks = host_sum(RUN_ALL_TESTS() != 0 ? 1 : 0);
  if (world_rank() == 0) {
    std::fprintf(stderr, "%d tests ran on %d ranks, of which %d failed\n",
                 suite.test_to_run_count(), world_size(), failed_ranks);
  }
  return failed_ranks == 0 && suite.test_to_run_count() > 0 ? 0 : 1;
}

}  // namespace
}  // namespace icc::test

int main(int argc, char** argv) {
  int provided = 0;
  const int level = std::getenv("ONE_THREAD") != nullptr ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
  MPI_Init_thread(&argc, &argv, level, &provided);
  testing::InitGoogleTest(&argc, argv);
  const int status = icc::test::run_tests();
  MPI_Finalize();
  return status;
}
