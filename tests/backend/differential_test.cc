// Seeded random collectives, checked word by word, gaps included.
// FIRST_SEED and SEEDS in the environment replay one case or run more.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "tests/backend/draws.h"

namespace icc::test {
namespace {

int setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : fallback;
}

void try_seeds(Outcome (*attempt)(int, Draw&), int collectives) {
  const int first = setting("FIRST_SEED", 0);
  const int end = first + setting("SEEDS", 400);
  for (int seed = first; seed < end; ++seed) {
    SCOPED_TRACE("replay with FIRST_SEED=" + std::to_string(seed) + " SEEDS=1");
    Draw draw(seed);
    const auto [status, actual, expected] = attempt(seed % collectives, draw);
    ASSERT_EQ(status, MPI_SUCCESS);
    const auto [got, wanted] = std::ranges::mismatch(actual, expected);
    ASSERT_TRUE(got == actual.end()) << "word " << got - actual.begin() << " of " << actual.size()
                                     << " is " << *got << ", not " << *wanted;
  }
}

TEST(Differential, DataMovesAsTheHostMovesIt) { try_seeds(try_movement, kMovements); }

TEST(Differential, ReductionsMatchASerialReference) { try_seeds(try_reduction, kReductions); }

}  // namespace
}  // namespace icc::test

#ifdef __SANITIZE_ADDRESS__
// These suites keep their datatypes to the end, and the host does not free its records of them.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libmpich.so\nleak:libucs.so\n";
}
#endif
