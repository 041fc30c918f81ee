// Differentiates a heat equation on a 2x2 mesh of ranks, and checks the gradient against finite
// differences. One reverse sweep runs the global sum, the halo exchanges and the broadcast
// backwards.
//
//   ./bazelw run //examples:adjoint_heat
#include <ampi/tape.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

using icc::adjoint::Double;

constexpr int kMesh = 2;   // Ranks along each side of the plate.
constexpr int kCells = 8;  // Cells along each side of a rank's tile.
constexpr int kSteps = 6;

using Parameters = std::array<Double, 3>;
constexpr std::array kNames{"diffusivity", "heater power", "heater position"};

// With a halo one cell deep, which stays at 0 on the edges of the plate.
using Tile = std::array<std::array<Double, kCells + 2>, kCells + 2>;

struct Place {
  int row, column;
};

int rank_at(int row, int column) {
  const bool is_inside = row >= 0 && row < kMesh && column >= 0 && column < kMesh;
  return is_inside ? row * kMesh + column : MPI_PROC_NULL;
}

void exchange_halos(Tile& u, Place place) {
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(kCells, 1, kCells + 2, AMPI_ADOUBLE, &column);
  MPI_Type_commit(&column);

  std::array<AMPI_Request, 8> requests{};
  int posted = 0;
  const auto trade = [&](Double& edge, Double& halo, int count, MPI_Datatype type, int peer) {
    AMPI_Irecv(&halo, count, type, peer, 0, AMPI_FROM_ISEND_WAITALL, MPI_COMM_WORLD,
               &requests[posted++]);
    AMPI_Isend(&edge, count, type, peer, 0, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD,
               &requests[posted++]);
  };
  trade(u[1][1], u[0][1], kCells, AMPI_ADOUBLE, rank_at(place.row - 1, place.column));
  trade(u[kCells][1], u[kCells + 1][1], kCells, AMPI_ADOUBLE, rank_at(place.row + 1, place.column));
  trade(u[1][1], u[1][0], 1, column, rank_at(place.row, place.column - 1));
  trade(u[1][kCells], u[1][kCells + 1], 1, column, rank_at(place.row, place.column + 1));
  AMPI_Waitall(posted, requests.data(), MPI_STATUSES_IGNORE);
  MPI_Type_free(&column);
}

// Heats a cold plate with rank 0's parameters, and returns its squared distance from temperature 1.
Double cost(Parameters parameters, Place place) {
  AMPI_Bcast(parameters.data(), parameters.size(), AMPI_ADOUBLE, 0, MPI_COMM_WORLD);
  const auto& [diffusivity, power, position] = parameters;

  Tile u;
  for (int step = 0; step < kSteps; ++step) {
    exchange_halos(u, place);
    const Tile old = u;
    for (int i = 1; i <= kCells; ++i) {
      for (int j = 1; j <= kCells; ++j) {
        const Double x = place.column * kCells + j - position;
        const Double y = place.row * kCells + i - position;
        const Double around = old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1];
        u[i][j] += diffusivity * (around - 4 * old[i][j]) + power * exp(-(x * x + y * y) / 16);
      }
    }
  }

  Double own = 0;
  for (int i = 1; i <= kCells; ++i) {
    for (int j = 1; j <= kCells; ++j) own += (u[i][j] - 1) * (u[i][j] - 1);
  }
  Double total;
  AMPI_Allreduce(&own, &total, 1, AMPI_ADOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

double central_difference(const Parameters& parameters, std::size_t k, Place place) {
  constexpr double kStep = 1e-5;
  Parameters above = parameters;
  Parameters below = parameters;
  above[k] += kStep;
  below[k] -= kStep;
  const double high = cost(above, place).value();
  const double low = cost(below, place).value();
  return (high - low) / (2 * kStep);
}

// Rank 0 owns the parameters, so it alone gets the gradient and can find a difference.
bool gradients_agree(int rank) {
  const Place place{rank / kMesh, rank % kMesh};
  Parameters parameters{0.2, 0.5, 6.0};

  icc::adjoint::Tape tape;
  for (Double& parameter : parameters) tape.input(parameter);
  const Double total = cost(parameters, place);
  if (rank == 0) tape.adjoint(total) = 1;  // Seeding every rank's copy would count it four times.
  tape.reverse();

  if (rank == 0) {
    std::printf("cost %.6f\n%-16s %16s %18s\n", total.value(), "derivative by", "adjoint",
                "finite difference");
  }
  bool all_agree = true;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const double estimate = central_difference(parameters, k, place);
    if (rank != 0) continue;
    const double adjoint = tape.adjoint(parameters[k]);
    const bool agrees = std::abs(adjoint - estimate) < 1e-6 * std::abs(estimate);
    std::printf("%-16s %16.8f %18.8f%s\n", kNames[k], adjoint, estimate, agrees ? "" : "  differs");
    all_agree = all_agree && agrees;
  }
  return all_agree;
}

}  // namespace

int main(int argc, char** argv) {
  AMPI_Init_NT(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool fills_mesh = ranks == kMesh * kMesh;
  if (!fills_mesh && rank == 0) {
    std::fprintf(stderr, "adjoint_heat needs %d ranks, not %d\n", kMesh * kMesh, ranks);
  }
  const bool succeeded = fills_mesh && gradients_agree(rank);
  AMPI_Finalize_NT();
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
