#include "icc/mpi/types/datatype.h"

#include <memory>
#include <mutex>
#include <vector>

#include "icc/base/failure.h"
#include "icc/mpi/host_failure.h"
#include "icc/mpi/types/decode.h"
#include "icc/mpi/types/kernels.h"
#include "icc/mpi/types/predefined.h"
#include "icc/mpi/types/type_constructor.h"

namespace icc::core {
namespace {

std::once_flag cache_is_open;
int cache_key = MPI_KEYVAL_INVALID;
std::mutex cache_mutex;

MPI_Comm quiet_comm;

int forget_type(MPI_Datatype /*type*/, int /*key*/, void* datatype, void* /*state*/) {
  delete static_cast<HostType*>(datatype);
  return MPI_SUCCESS;
}

void open_cache() {
  mpi::check(PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget_type, &cache_key, nullptr));
  for (const auto& [handle, meaning] : named_types()) {
    NamedTable::Slot& slot = named_table.slot_for(handle);
    // Never deleted, since a program may call a collective from an exit handler.
    if (slot.datatype == nullptr) slot = {handle, new HostType(handle, &meaning)};
  }
}

const HostType* find_cached(MPI_Datatype type) {
  void* datatype = nullptr;
  int found = 0;
  PMPI_Type_get_attr(type, cache_key, &datatype, &found);
  return found != 0 ? static_cast<const HostType*>(datatype) : nullptr;
}

// MPI has no query for this, but the hosts refuse to pack a type that is not.
bool is_committed(MPI_Datatype type) {
  const char in = 0;
  char out = 0;
  int position = 0;
  return PMPI_Pack(&in, 0, type, &out, 1, &position, quiet_comm) == MPI_SUCCESS;
}

}  // namespace

constinit NamedTable named_table;

HostType::HostType(MPI_Datatype type, const Meaning* named) : handle(type) {
  if (named != nullptr || mpi::is_predefined(type)) {
    meaning = named != nullptr ? *named : meaning_of_unnamed(type);
    map = predefined_type_map(type, meaning, lists_);
    element = this;
    sum = predefined_reduction(MPI_SUM, *this, meaning.value.family).value_or(Reduction{}).kernel;
  } else {
    static_cast<DecodedType&>(*this) = decode_derived(type, lists_);
  }
  size = map.size();
  mpi::check(PMPI_Type_get_extent(type, &lower_bound, &extent));
  mpi::check(PMPI_Type_get_true_extent(type, &true_lower_bound, &true_extent));
  // Two copies fix the step, and packing ignores the count.
  array_ = block(2, lists_);
  is_packed = array_.is_run();
  if (is_packed) first_byte = array_.displacement;
  is_dense = is_packed && first_byte == 0;
}

void open_datatypes(MPI_Comm quiet) {
  std::call_once(cache_is_open, open_cache);
  quiet_comm = quiet;
}

const HostType& decoded_datatype(MPI_Datatype type) {
  std::call_once(cache_is_open, open_cache);
  if (const HostType* named = find_named(type)) return *named;
  if (const HostType* cached = find_cached(type)) return *cached;
  auto decoded = std::make_unique<HostType>(type);
  if (mpi::size_of(type) != decoded->size) {
    throw Failure(Code::datatype_null,
                  "the host MPI's description of a datatype contradicts its size; set "
                  "ICC_DISABLE=1 to leave the calls to the host");
  }

  // Setting the attribute twice would delete what another thread is using.
  const std::lock_guard lock(cache_mutex);
  if (const HostType* cached = find_cached(type)) return *cached;
  if (PMPI_Type_set_attr(type, cache_key, decoded.get()) != MPI_SUCCESS) {
    throw Failure(Code::transport,
                  "the host MPI cannot set a datatype attribute; free some memory");
  }
  return *decoded.release();
}

const HostType& unnamed_datatype(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL || type == MPI_Datatype{}) {
    throw Failure(Code::datatype_null, "the datatype is null; pass a predefined or committed one");
  }
  const HostType* const cached = find_cached(type);
  if (cached != nullptr && cached->is_known_committed) return *cached;
  if (!is_committed(type)) {
    throw Failure(Code::datatype_null, "the datatype is not committed; call MPI_Type_commit first");
  }
  const HostType& decoded = decoded_datatype(type);
  decoded.is_known_committed = true;
  return decoded;
}

}  // namespace icc::core
