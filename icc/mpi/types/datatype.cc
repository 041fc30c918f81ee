#include "icc/mpi/types/datatype.h"

#include <memory>
#include <mutex>

#include "icc/base/failure.h"
#include "icc/mpi/types/decode.h"
#include "icc/mpi/types/predefined.h"
#include "icc/mpi/types/type_recipe.h"

namespace icc::core {
namespace {

MPI_Comm quiet_comm;
int cache_key = MPI_KEYVAL_INVALID;
std::mutex cache_mutex;

int forget(MPI_Datatype /*type*/, int /*key*/, void* datatype, void* /*state*/) {
  delete static_cast<HostType*>(datatype);
  return MPI_SUCCESS;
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

HostType::HostType(MPI_Datatype type, Meaning meant) : meaning(meant) {
  const TypeMap element = mpi::is_predefined(type) ? predefined_type_map(type, meaning, lists_)
                                                   : type_map_of(type, lists_);
  size = element.size();
  MPI_Aint lower_bound = 0;
  MPI_Aint host_extent = 0;
  PMPI_Type_get_extent(type, &lower_bound, &host_extent);
  extent = host_extent;
  // Two copies fix the step, and packing ignores the count.
  array_ = repeated(element, 2, extent, lists_);
  is_packed = array_.is_run();
  if (is_packed) first_byte = array_.displacement;
}

void HostType::pack(const std::byte* base, std::int64_t offset, std::int64_t length,
                    std::byte* packed) const {
  pack_type_map(array_, base, offset, length, packed);
}

void HostType::unpack(std::byte* base, std::int64_t offset, std::int64_t length,
                      const std::byte* packed) const {
  unpack_type_map(array_, base, offset, length, packed);
}

void open_datatypes(MPI_Comm quiet) {
  quiet_comm = quiet;
  PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &cache_key, nullptr);
  for (const auto& [handle, meaning] : named_types()) {
    NamedTable::Slot& slot = named_table.slot_for(handle);
    if (slot.datatype != nullptr) continue;
    // Never deleted, since a program may call a collective from an exit handler.
    slot = {handle, new HostType(handle, meaning)};
  }
}

const HostType& unnamed_datatype(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL || type == MPI_Datatype{}) {
    throw Failure(Code::datatype_null, "the datatype is null; pass a predefined or committed one");
  }
  if (const HostType* cached = find_cached(type)) return *cached;
  if (!is_committed(type)) {
    throw Failure(Code::datatype_null, "the datatype is not committed; call MPI_Type_commit first");
  }
  auto decoded = std::make_unique<HostType>(type, meaning_of(type));
  MPI_Count host_size = 0;
  PMPI_Type_size_x(type, &host_size);
  if (host_size != decoded->size) {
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

}  // namespace icc::core
