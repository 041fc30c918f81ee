// Averages gradients in bf16. Each layer's sum travels while the next layer is being computed.
//
//   g++ -std=c++20 gradient_averaging.cc $(pkg-config --cflags --libs icc) -o gradient_averaging
//   mpiexec.mpich -n 4 ./gradient_averaging
#include <icc/icc.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kLayers = 6;
constexpr int kWeights = 20'000;

using Layer = std::vector<icc::BFloat16>;

// Stands for back-propagation on one rank's batch.
float gradient(int rank, int layer, int weight) {
  return std::sin(static_cast<float>(weight + 100 * layer) + 0.7F * static_cast<float>(rank));
}

std::vector<Layer> average_gradients(const icc::Communicator& world) {
  const int rank = world.rank();
  const auto ranks = static_cast<float>(world.size());
  std::vector<Layer> layers(kLayers, Layer(kWeights));
  std::vector<icc::Request> requests;
  for (int layer = kLayers - 1; layer >= 0; --layer) {
    for (int weight = 0; weight < kWeights; ++weight) {
      layers[layer][weight] = icc::BFloat16(gradient(rank, layer, weight) / ranks);
    }
    requests.push_back(world.iallreduce(layers[layer], icc::sum));
  }
  icc::wait_all(requests);
  return layers;
}

// However the sum is bracketed, a term is rounded at most once for each rank, by a factor within
// 2^-8 of 1. The float reference is rounded as often, within 2^-24.
long count_outside_bound(const std::vector<Layer>& layers, int ranks) {
  const double growth = std::pow(1 + 0x1p-8, ranks) - 1 + std::pow(1 + 0x1p-24, ranks) - 1;
  long outside = 0;
  for (int layer = 0; layer < kLayers; ++layer) {
    for (int weight = 0; weight < kWeights; ++weight) {
      float reference = 0;
      double magnitude = 0;
      for (int rank = 0; rank < ranks; ++rank) {
        const float term = gradient(rank, layer, weight) / static_cast<float>(ranks);
        reference += term;
        magnitude += std::abs(term);
      }
      const bool is_inside = std::abs(layers[layer][weight] - reference) <= growth * magnitude;
      if (!is_inside) ++outside;
    }
  }
  return outside;
}

}  // namespace

int main() {
  // Without the thread, requests would advance only inside calls of the library.
  const icc::Environment environment({.progress_thread = true});
  const icc::Communicator world = icc::world();
  const std::vector<Layer> layers = average_gradients(world);
  const long outside = world.allreduce(count_outside_bound(layers, world.size()), icc::max);
  if (world.rank() == 0) {
    std::printf("%ld of %d averages are outside the error bound\n", outside, kLayers * kWeights);
  }
  return outside == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
