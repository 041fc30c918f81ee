// The list of regions, and for each rank an index of its slices by address.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <sstream>
#include <utility>

#include "icc/gmr/region_state.h"

gmr_t* gmr_list = nullptr;

namespace icc::gmr {
namespace {

// So many destroyed regions are kept, so that a use of one can be told.
constexpr std::size_t kMostRemembered = 4096;

class SliceIndex {
 public:
  void insert(gmr_slice_t slice, gmr_t* region) {
    const auto start = reinterpret_cast<std::uintptr_t>(slice.base);
    const std::ptrdiff_t place = count_up_to(start);
    starts_.insert(starts_.begin() + place, start);
    entries_.insert(entries_.begin() + place, {start + slice.size, region});
  }

  void erase(gmr_slice_t slice) {
    const std::ptrdiff_t place = count_up_to(reinterpret_cast<std::uintptr_t>(slice.base)) - 1;
    starts_.erase(starts_.begin() + place);
    entries_.erase(entries_.begin() + place);
  }

  gmr_t* find(std::uintptr_t address) const {
    const std::ptrdiff_t place = count_up_to(address) - 1;
    return place >= 0 && address < entries_[place].end ? entries_[place].region : nullptr;
  }

 private:
  struct Entry {
    std::uintptr_t end;
    gmr_t* region;
  };

  // A binary search without branches, which would be mispredicted half the time.
  std::ptrdiff_t count_up_to(std::uintptr_t address) const {
    if (starts_.empty()) return 0;
    const std::uintptr_t* first = starts_.data();
    for (std::size_t length = starts_.size(); length > 1; length -= length / 2) {
      first = first[length / 2] <= address ? first + length / 2 : first;
    }
    return first - starts_.data() + (*first <= address ? 1 : 0);
  }

  std::vector<std::uintptr_t> starts_;
  std::vector<Entry> entries_;
};

struct RegionList {
  std::shared_mutex mutex;
  std::atomic<bool> has_threads = false;
  gmr_t* newest = nullptr;
  std::vector<SliceIndex> indices;  // By world rank.
  std::deque<std::unique_ptr<RegionState>> destroyed;
};

RegionList& region_list() {
  static RegionList& instance = *new RegionList;  // Exit handlers may still need it.
  return instance;
}

}  // namespace

void refuse_region(const gmr_t* handle) {
  if (handle == nullptr)
    throw UsageError(MPI_ERR_WIN, "the region is null; pass one from gmr_create or gmr_lookup");
  std::ostringstream text;
  text << "the region at " << handle << " has been destroyed; pass one that is in gmr_list";
  throw UsageError(MPI_ERR_WIN, text.str());
}

RegionState& list_region(std::unique_ptr<RegionState> region) {
  RegionList& all = region_list();
  all.has_threads = is_threaded();
  const std::lock_guard lock(all.mutex);
  all.indices.resize(std::max(all.indices.size(), region->slice_table.size()));
  for (int rank = 0; rank < region->nslices; ++rank) {
    if (region->slices[rank].size > 0) all.indices[rank].insert(region->slices[rank], region.get());
  }
  region->is_alive = true;
  region->prev = std::exchange(all.newest, region.get());
  (region->prev != nullptr ? region->prev->next : gmr_list) = region.get();
  return *region.release();
}

void unlist_region(RegionState& region) {
  RegionList& all = region_list();
  const std::lock_guard lock(all.mutex);
  for (int rank = 0; rank < region.nslices; ++rank) {
    if (region.slices[rank].size > 0) all.indices[rank].erase(region.slices[rank]);
  }
  (region.prev != nullptr ? region.prev->next : gmr_list) = region.next;
  (region.next != nullptr ? region.next->prev : all.newest) = region.prev;
  region.is_alive = false;
  region.slices = nullptr;
  region.nslices = 0;
  std::exchange(region.slice_table, {});
  std::exchange(region.members, {});
  all.destroyed.emplace_back(&region);
  if (all.destroyed.size() > kMostRemembered) all.destroyed.pop_front();
}

}  // namespace icc::gmr

using namespace icc::gmr;

gmr_t* gmr_lookup(void* ptr, int proc) {
  RegionList& all = region_list();
  std::shared_lock lock(all.mutex, std::defer_lock);
  if (all.has_threads.load(std::memory_order_relaxed)) lock.lock();
  if (proc < 0 || proc >= std::ssize(all.indices)) return nullptr;
  return all.indices[proc].find(reinterpret_cast<std::uintptr_t>(ptr));
}
