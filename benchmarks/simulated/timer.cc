// Times one collective at several lengths under SimGrid, and checks the results on every rank.
//
// Usage: timer COLLECTIVE COUNT...   where each COUNT is the call's count of doubles.
// Rank 0 prints "cell COUNT SECONDS WRONG_ELEMENTS" for each. The timed calls are MPI_X, which is
// iCC if the drop-in is linked in. All other traffic is PMPI_X, which is always SimGrid's.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

#ifndef SMPI_H  // For tools that read this file with another MPI's header.
extern "C" void smpi_execute(double seconds);
#endif

namespace {

constexpr int kRoot = 0;
constexpr double kUnwritten = -1;
// Far longer than the timer's own messages take, which keeps them out of the timed calls.
constexpr double kPauseSeconds = 1;

using Vector = std::vector<double>;

// One rank's part in one call. Each method makes the call, and counts the wrong elements. Rank r
// contributes r * stride + i at index i, so no two elements are alike and all sums are exact.
class Trial {
 public:
  explicit Trial(int count) : count_(count) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    whole_ = std::int64_t{count} * ranks_;
  }

  std::int64_t bcast() const {
    Vector data = contribution(count_);
    MPI_Bcast(data.data(), count_, MPI_DOUBLE, kRoot, MPI_COMM_WORLD);
    return count_wrong(data, [&](std::int64_t i) { return element(kRoot, i); });
  }

  std::int64_t reduce() const {
    Vector in = contribution(count_), out(on_root(count_), kUnwritten);
    MPI_Reduce(in.data(), out.data(), count_, MPI_DOUBLE, MPI_SUM, kRoot, MPI_COMM_WORLD);
    return count_wrong(out, [&](std::int64_t i) { return sum(i); });
  }

  std::int64_t allreduce() const {
    Vector in = contribution(count_), out(count_, kUnwritten);
    MPI_Allreduce(in.data(), out.data(), count_, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return count_wrong(out, [&](std::int64_t i) { return sum(i); });
  }

  std::int64_t allgather() const {
    Vector in = contribution(count_), out(whole_, kUnwritten);
    MPI_Allgather(in.data(), count_, MPI_DOUBLE, out.data(), count_, MPI_DOUBLE, MPI_COMM_WORLD);
    return count_wrong(out, [&](std::int64_t i) { return element(i / count_, i % count_); });
  }

  std::int64_t reduce_scatter_block() const {
    Vector in = contribution(whole_), out(count_, kUnwritten);
    MPI_Reduce_scatter_block(in.data(), out.data(), count_, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return count_wrong(out, [&](std::int64_t i) { return sum(in_own_block(i)); });
  }

  std::int64_t gather() const {
    Vector in = contribution(count_), out(on_root(whole_), kUnwritten);
    MPI_Gather(in.data(), count_, MPI_DOUBLE, out.data(), count_, MPI_DOUBLE, kRoot,
               MPI_COMM_WORLD);
    return count_wrong(out, [&](std::int64_t i) { return element(i / count_, i % count_); });
  }

  std::int64_t scatter() const {
    Vector in = contribution(on_root(whole_)), out(count_, kUnwritten);
    MPI_Scatter(in.data(), count_, MPI_DOUBLE, out.data(), count_, MPI_DOUBLE, kRoot,
                MPI_COMM_WORLD);
    return count_wrong(out, [&](std::int64_t i) { return element(kRoot, in_own_block(i)); });
  }

  std::int64_t alltoall() const {
    Vector in = contribution(whole_), out(whole_, kUnwritten);
    MPI_Alltoall(in.data(), count_, MPI_DOUBLE, out.data(), count_, MPI_DOUBLE, MPI_COMM_WORLD);
    return count_wrong(
        out, [&](std::int64_t i) { return element(i / count_, in_own_block(i % count_)); });
  }

 private:
  double element(std::int64_t rank, std::int64_t i) const {
    return static_cast<double>(rank * whole_ + i);
  }
  double sum(std::int64_t i) const { return (element(0, i) + element(ranks_ - 1, i)) * ranks_ / 2; }
  std::int64_t in_own_block(std::int64_t i) const { return std::int64_t{rank_} * count_ + i; }
  std::int64_t on_root(std::int64_t length) const { return rank_ == kRoot ? length : 0; }

  Vector contribution(std::int64_t length) const {
    Vector data(length);
    std::iota(data.begin(), data.end(), element(rank_, 0));
    return data;
  }

  template <typename Expected>
  static std::int64_t count_wrong(const Vector& result, Expected expected) {
    std::int64_t wrong = 0;
    for (std::int64_t i = 0; i < std::ssize(result); ++i) wrong += result[i] != expected(i) ? 1 : 0;
    return wrong;
  }

  int count_;
  int rank_ = 0;
  int ranks_ = 0;
  std::int64_t whole_ = 0;  // The elements in a block from every rank, and the stride.
};

struct Collective {
  std::string_view name;
  std::int64_t (Trial::*run)() const;
};

constexpr auto kCollectives = std::to_array<Collective>({
    {"bcast", &Trial::bcast},
    {"reduce", &Trial::reduce},
    {"allreduce", &Trial::allreduce},
    {"allgather", &Trial::allgather},
    {"reduce_scatter_block", &Trial::reduce_scatter_block},
    {"gather", &Trial::gather},
    {"scatter", &Trial::scatter},
    {"alltoall", &Trial::alltoall},
});

void stop(const char* reason) {
  std::fprintf(stderr, "timer: %s\n", reason);
  std::abort();
}

double greatest(double value) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

// The ranks have one clock, so they can agree on an instant and all start at it.
void measure(const Collective& collective, int count, bool prints) {
  const double start = greatest(PMPI_Wtime()) + kPauseSeconds;
  if (PMPI_Wtime() > start) stop("the network is too slow for the ranks to start together");
  smpi_execute(start - PMPI_Wtime());
  const auto wrong = static_cast<double>((Trial(count).*collective.run)());
  const double seconds = PMPI_Wtime() - start;
  smpi_execute(kPauseSeconds);

  const std::array<double, 2> own = {seconds, wrong};
  std::array<double, 2> worst = {};
  PMPI_Reduce(own.data(), worst.data(), 2, MPI_DOUBLE, MPI_MAX, kRoot, MPI_COMM_WORLD);
  if (!prints) return;
  std::printf("cell %d %.6e %.0f\n", count, worst[0], worst[1]);
  std::fflush(stdout);
}

}  // namespace

// SimGrid loads the program as a shared object, and looks main up.
[[gnu::visibility("default")]] int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::string_view name = argc > 1 ? argv[1] : "";
  const auto* collective = std::find_if(kCollectives.begin(), kCollectives.end(),
                                        [&](const Collective& each) { return each.name == name; });
  if (collective == kCollectives.end()) stop("usage: timer COLLECTIVE COUNT...");
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);

  // iCC and some host models set the communicator up in their first call.
  if ((Trial(1).*collective->run)() != 0) stop("a call with one element gave a wrong result");
  for (int i = 2; i < argc; ++i) {
    measure(*collective, static_cast<int>(std::strtol(argv[i], nullptr, 10)), rank == kRoot);
  }
  MPI_Finalize();
  return 0;
}
