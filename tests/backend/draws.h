// The random parts of a differential case that data movement and reductions have in common.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

#include "icc/backend/has_persistent.h"
#include "tests/backend/layouts.h"
#include "tests/support/host.h"

// MPI_X, or MPI_X_c in a template whose Count is MPI_Count.
#if MPI_VERSION >= 4
#define ICC_COUNTED(function) \
  std::get<std::is_same_v<Count, int> ? 0 : 1>(std::pair(&(function), &function##_c))
#else
#define ICC_COUNTED(function) function
#endif

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES
#define ICC_PERSISTENT(Name) ICC_COUNTED(MPI_##Name##_init)
#else
#define ICC_PERSISTENT(Name) nullptr
#endif

// A function with the blocking collective's parameters, which makes the form that draw_ has drawn.
#define ICC_FORM(Name, name) \
  draw_.form_of(ICC_COUNTED(MPI_##Name), ICC_COUNTED(MPI_I##name), ICC_PERSISTENT(Name))

namespace icc::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(int limit) { return static_cast<int>(engine_() % limit); }
  bool flip() { return below(2) == 0; }
  Word word() { return static_cast<Word>(engine_()); }

  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(static_cast<int>(std::size(items)))];
  }

  const Layout& layout(bool (*suits)(int width)) {
    for (;;) {
      const Layout& candidate = pick(layouts());
      if (suits(candidate.width())) return candidate;
    }
  }

 private:
  std::mt19937_64 engine_;
};

// The world; a duplicate; its odd and even ranks; its ranks in reverse; this rank alone.
inline const std::vector<MPI_Comm>& communicators() {
  static const std::vector<MPI_Comm> all = [] {
    std::vector<MPI_Comm> made = {MPI_COMM_WORLD, {}, {}, {}, MPI_COMM_SELF};
    MPI_Comm_dup(MPI_COMM_WORLD, &made[1]);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &made[2]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &made[3]);
    return made;
  }();
  return all;
}

struct Draw {
  explicit Draw(std::uint64_t seed) : shared(seed), own(~seed * 1000 + world_rank()) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    root = shared.below(size);
  }

  // A block's length on which all ranks agree. A quarter are empty.
  int length() { return shared.below(4) == 0 ? 0 : 1 + shared.below(longest); }

  template <class Blocking, class Nonblocking, class Persistent>
  auto form_of(Blocking blocking, Nonblocking nonblocking, Persistent persistent) {
    return [=, form = shared.below(4)](auto... arguments) {
      if (form < 2) return blocking(arguments...);
      MPI_Request request = MPI_REQUEST_NULL;
      int status = MPI_SUCCESS;
      if constexpr (!std::is_null_pointer_v<Persistent>) {
        if (form == 3) status = persistent(arguments..., MPI_INFO_NULL, &request);
        if (request != MPI_REQUEST_NULL) status = MPI_Start(&request);
      }
      if (status == MPI_SUCCESS && request == MPI_REQUEST_NULL)
        status = nonblocking(arguments..., &request);
      if (status == MPI_SUCCESS) status = MPI_Wait(&request, MPI_STATUS_IGNORE);
      if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
      return status;
    };
  }

  static constexpr int kLongest[] = {1, 3, 3, 10, 10, 100, 100, 1000, 1000, 5000, 40000};

  Dice shared;  // Rolls alike on all members.
  Dice own;
  MPI_Comm comm = shared.pick(communicators());
  int longest = shared.pick(kLongest);
  bool in_place = shared.below(3) == 0;
  bool large_counts = shared.flip() && MPI_VERSION >= 4;
  int rank = 0;
  int size = 0;
  int root = 0;
};

// Random words, with a margin on both sides to catch a stray write.
struct Memory {
  Memory() = default;
  Memory(Dice& dice, int length) : words(length + 2 * kOverhang) {
    std::ranges::generate(words, [&dice] { return dice.word(); });
  }

  Word* base() { return words.data() + kOverhang; }

  Words words;
};

// What a case left in memory, beside what it should have.
struct Outcome {
  int status = MPI_SUCCESS;
  Words actual;
  Words expected;
};

// Each runs the collective with this index, below its limit, on random arguments.
constexpr int kMovements = 10;
constexpr int kReductions = 6;
Outcome try_movement(int index, Draw& draw);
Outcome try_reduction(int index, Draw& draw);

}  // namespace icc::test
