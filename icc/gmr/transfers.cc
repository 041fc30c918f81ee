// Checks each transfer, and hands it to the way that the region has.
#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <sstream>
#include <string>

#include "icc/gmr/direct.h"
#include "icc/gmr/host_rma.h"
#include "icc/gmr/region_state.h"
#include "icc/gmr/repeats.h"

namespace icc::gmr {
namespace {

using std::to_string;

constexpr std::int64_t kShortBytes = 32 << 10;

[[noreturn, gnu::cold]] void refuse_target(const RegionState& region, int proc) {
  if (!region.is_locked)
    throw UsageError(MPI_ERR_RMA_SYNC, "the region is unlocked; call gmr_lockall first");
  throw UsageError(MPI_ERR_RANK,
                   "world rank " + to_string(proc) + " of " + to_string(region.nslices) +
                       " is not a member of the region's group; pass the world rank of one");
}

[[noreturn, gnu::cold]] void refuse_range(const Operand& target, gmr_slice_t slice, int proc,
                                          std::int64_t start, __int128 first, __int128 end) {
  std::ostringstream text;
  if (start < 0 || start >= slice.size) {
    text << "the address " << static_cast<void*>(target.buffer) << ", at offset " << start
         << ", lies outside";
  } else {
    text << "the " << target.bytes() << " bytes from offset " << static_cast<std::int64_t>(first)
         << " to " << static_cast<std::int64_t>(end) << " do not fit";
  }
  text << " world rank " << proc << "'s slice of " << slice.size << " bytes at " << slice.base
       << "; stay inside it";
  throw UsageError(MPI_ERR_RMA_RANGE, text.str());
}

// Of the target's buffer in its slice.
std::int64_t checked_offset(const Operand& target, gmr_slice_t slice, int proc) {
  const std::int64_t start =
      target.buffer == MPI_BOTTOM
          ? 0
          : static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(target.buffer) -
                                      reinterpret_cast<std::uintptr_t>(slice.base));
  __int128 first = start;
  __int128 end = start;
  if (target.bytes() > 0) {
    const __int128 strides = __int128{target.type.extent} * (target.count - 1);
    first += target.type.true_lower_bound + std::min<__int128>(strides, 0);
    end = first + target.type.true_extent + (strides < 0 ? -strides : strides);
  }
  if (start < 0 || start >= slice.size || first < 0 || end > slice.size)
    refuse_range(target, slice, proc, start, first, end);
  return start;
}

[[noreturn, gnu::cold]] void refuse_local(const Operand& local, const Operand& target) {
  if (local.bytes() == target.bytes())
    throw UsageError(MPI_ERR_BUFFER, "a local buffer of " + to_string(local.bytes()) +
                                         " bytes is null; pass an address");
  throw UsageError(MPI_ERR_TYPE, "the local data has " + to_string(local.bytes()) +
                                     " bytes and the remote " + to_string(target.bytes()) +
                                     "; make the counts and types agree");
}

void check_local(const Operand* local, const Operand& target) {
  if (local == nullptr) return;
  const bool is_null =
      local->buffer == nullptr && local->type.true_lower_bound <= 0 && local->bytes() > 0;
  if (is_null || local->bytes() != target.bytes()) refuse_local(*local, target);
}

void check_elements(Access& access) {
  if (!access.is_uniform())
    throw UsageError(
        MPI_ERR_TYPE,
        "the datatypes are not all made of one predefined type; use the same throughout");
  if (!access.combines()) return;
  access.kernel = iCC_detail_kernel(&access.op, access.target.type.element);
  if (access.kernel != nullptr) return;
  throw UsageError(MPI_ERR_OP, "the operator is not one that MPI defines on " +
                                   name_of(*access.target.type.element) +
                                   "; pass a predefined one that is");
}

void transfer(RegionState& region, const Member& member, const Access& access,
              std::int64_t offset) {
  if (!region.shares_memory) return access_through_host(access, member.rank, offset, region.window);
  access_directly(access, member.mapped + offset, *member.lock);
  note_direct_call(region);
}

void perform(RegionState& region, Access access, int proc) {
  if (!region.is_locked || proc < 0 || proc >= region.nslices ||
      region.members[proc].rank == Member::kNone)
    refuse_target(region, proc);
  const std::int64_t offset = checked_offset(access.target, region.slices[proc], proc);
  check_local(access.source, access.target);
  check_local(access.result, access.target);
  if (access.target.bytes() == 0) return;
  if (access.combines() || (access.source != nullptr && access.result != nullptr))
    check_elements(access);
  const Member& member = region.members[proc];
  if (access.combines() && access.target.may_repeat()) {
    const auto transfer_block = [&](const Access& block, std::int64_t shift) {
      transfer(region, member, block, offset + shift);
    };
    const auto complete = [&] {
      if (!region.shares_memory) check(MPI_Win_flush_local(member.rank, region.window));
    };
    if (accumulate_if_repeated(access, transfer_block, complete)) return;
  }
  transfer(region, member, access, offset);
}

// A short transfer of an array within a node needs none of the general machinery, which would cost
// more than its copy. Anything unusual, and any mistake, is left to that machinery.
template <typename Lock, typename Move>
bool try_fast_path(gmr_t* handle, const void* local, const void* remote, std::int64_t bytes,
                   int proc, Move move) {
  auto* const region = static_cast<RegionState*>(handle);
  // A destroyed region has no slices.
  if (region == nullptr || proc < 0 || proc >= region->nslices || !region->is_locked) return false;
  const Member& member = region->members[proc];
  const gmr_slice_t slice = region->slices[proc];
  const auto offset = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(remote) -
                                                reinterpret_cast<std::uintptr_t>(slice.base));
  if (member.mapped == nullptr || local == nullptr || bytes <= 0 || bytes > kShortBytes ||
      offset < 0 || offset > slice.size - bytes || overlap(local, member.mapped + offset, bytes))
    return false;
  {
    const Lock lock(*member.lock);
    move(member.mapped + offset);
  }
  note_direct_call(*region);
  return true;
}

using Reading = std::shared_lock<SliceLock>;
using Writing = std::lock_guard<SliceLock>;

[[gnu::noinline]] const HostType& unnamed_type(MPI_Datatype type, TypeStorage& storage) {
  if (type != MPI_DATATYPE_NULL) return bridged::decoded_datatype(type, &storage);
  throw UsageError(MPI_ERR_TYPE, "a datatype is null; pass one such as MPI_DOUBLE");
}

[[noreturn, gnu::cold]] void refuse_count(int count) {
  throw UsageError(MPI_ERR_COUNT, "a size or count is " + to_string(count) +
                                      "; pass 0 or more, and less than 2^63 bytes");
}

struct Data {
  void* buffer;
  int count;
  MPI_Datatype type;

  Operand operand(TypeStorage& storage) const {
    const HostType* const named = find_named(type);
    const HostType& decoded = named != nullptr ? *named : unnamed_type(type, storage);
    std::int64_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow(count, decoded.size, &bytes)) refuse_count(count);
    return {static_cast<std::byte*>(buffer), count, decoded};
  }
};

int get(const char* function, gmr_t* handle, Data remote, Data local, int proc) {
  return on_region(function, handle, [&](RegionState& region) {
    std::array<TypeStorage, 2> types;
    const Operand result = local.operand(types[0]);
    perform(region, {nullptr, &result, remote.operand(types[1]), MPI_NO_OP}, proc);
  });
}

int update(const char* function, gmr_t* handle, Data local, Data remote, MPI_Op op, int proc) {
  return on_region(function, handle, [&](RegionState& region) {
    std::array<TypeStorage, 2> types;
    const Operand source = local.operand(types[0]);
    perform(region, {&source, nullptr, remote.operand(types[1]), op}, proc);
  });
}

int get_and_update(const char* function, gmr_t* handle, Data local, Data out, Data remote,
                   MPI_Op op, int proc) {
  if (op == MPI_NO_OP) return get(function, handle, remote, out, proc);
  return on_region(function, handle, [&](RegionState& region) {
    std::array<TypeStorage, 3> types;
    const Operand source = local.operand(types[0]);
    const Operand result = out.operand(types[1]);
    perform(region, {&source, &result, remote.operand(types[2]), op}, proc);
  });
}

}  // namespace
}  // namespace icc::gmr

using namespace icc::gmr;

int gmr_get(gmr_t* mreg, void* src, void* dst, int size, int target) {
  const auto copy = [&](const std::byte* remote) { iCC_detail_copy(dst, remote, size, size); };
  if (try_fast_path<Reading>(mreg, dst, src, size, target, copy)) return 0;
  return get(__func__, mreg, {src, size, MPI_BYTE}, {dst, size, MPI_BYTE}, target);
}

int gmr_put(gmr_t* mreg, void* src, void* dst, int size, int target) {
  const auto copy = [&](std::byte* remote) { iCC_detail_copy(remote, src, size, size); };
  if (try_fast_path<Writing>(mreg, src, dst, size, target, copy)) return 0;
  return update(__func__, mreg, {src, size, MPI_BYTE}, {dst, size, MPI_BYTE}, MPI_REPLACE, target);
}

int gmr_accumulate(gmr_t* mreg, void* src, void* dst, int count, MPI_Datatype type, int proc) {
  if (const HostType* const named = find_named(type); named != nullptr && named->sum != nullptr) {
    const auto add = [&](std::byte* remote) {
      named->sum(static_cast<const std::byte*>(src), remote, remote, count, named);
    };
    if (try_fast_path<Writing>(mreg, src, dst, count * named->size, proc, add)) return 0;
  }
  return update(__func__, mreg, {src, count, type}, {dst, count, type}, MPI_SUM, proc);
}

int gmr_get_accumulate(gmr_t* mreg, void* src, void* out, void* dst, int count, MPI_Datatype type,
                       MPI_Op op, int proc) {
  return get_and_update(__func__, mreg, {src, count, type}, {out, count, type}, {dst, count, type},
                        op, proc);
}

int gmr_fetch_and_op(gmr_t* mreg, void* src, void* out, void* dst, MPI_Datatype type, MPI_Op op,
                     int proc) {
  return get_and_update(__func__, mreg, {src, 1, type}, {out, 1, type}, {dst, 1, type}, op, proc);
}

int gmr_get_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type, void* dst,
                  int dst_count, MPI_Datatype dst_type, int proc) {
  return get(__func__, mreg, {src, src_count, src_type}, {dst, dst_count, dst_type}, proc);
}

int gmr_put_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type, void* dst,
                  int dst_count, MPI_Datatype dst_type, int proc) {
  return update(__func__, mreg, {src, src_count, src_type}, {dst, dst_count, dst_type}, MPI_REPLACE,
                proc);
}

int gmr_accumulate_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type, void* dst,
                         int dst_count, MPI_Datatype dst_type, int proc) {
  return update(__func__, mreg, {src, src_count, src_type}, {dst, dst_count, dst_type}, MPI_SUM,
                proc);
}

int gmr_get_accumulate_typed(gmr_t* mreg, void* src, int src_count, MPI_Datatype src_type,
                             void* out, int out_count, MPI_Datatype out_type, void* dst,
                             int dst_count, MPI_Datatype dst_type, MPI_Op op, int proc) {
  return get_and_update(__func__, mreg, {src, src_count, src_type}, {out, out_count, out_type},
                        {dst, dst_count, dst_type}, op, proc);
}
