#include "icc/collectives/algorithms/registry.h"

#include <array>

// Declares a building block and takes its address, so that each needs only one line.
#define ICC_BUILDING_BLOCK(name)     \
  [] {                               \
    extern const BuildingBlock name; \
    return &(name);                  \
  }()

namespace icc::core {

std::span<const BuildingBlock* const> registry() {
  // clang-format off
  static constexpr std::array kBlocks = {
      ICC_BUILDING_BLOCK(kDisseminationBarrier),
      ICC_BUILDING_BLOCK(kTreeBcast),
      ICC_BUILDING_BLOCK(kTreeScatter),
      ICC_BUILDING_BLOCK(kDirectScatter),
      ICC_BUILDING_BLOCK(kDoublingAllreduce),
      ICC_BUILDING_BLOCK(kStarAllreduce),
      ICC_BUILDING_BLOCK(kMultiplyingAllreduce),
      ICC_BUILDING_BLOCK(kDoublingScan),
      ICC_BUILDING_BLOCK(kBruckAlltoall),
      ICC_BUILDING_BLOCK(kPairwiseAlltoall),
      ICC_BUILDING_BLOCK(kRingAlltoall),
      ICC_BUILDING_BLOCK(kBucketAllgather),
      ICC_BUILDING_BLOCK(kFoldedAllgather),
      ICC_BUILDING_BLOCK(kCirculantAllgather),
      ICC_BUILDING_BLOCK(kDirectAllgather),
      ICC_BUILDING_BLOCK(kHalvingAllgather),
      ICC_BUILDING_BLOCK(kSwingAllgather),
      ICC_BUILDING_BLOCK(kChainBcast),
      ICC_BUILDING_BLOCK(kChainScan),
      ICC_BUILDING_BLOCK(kTwinTreeBcast),
      ICC_BUILDING_BLOCK(kMeshTreeBcast),
      ICC_BUILDING_BLOCK(kFanOutBcast),
      ICC_BUILDING_BLOCK(kSharedSlicesAllgather),
  };
  // clang-format on
  return kBlocks;
}

}  // namespace icc::core
