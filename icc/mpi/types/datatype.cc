#include "icc/mpi/types/datatype.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <new>

#include "icc/base/failure.h"
#include "icc/mpi/host.h"
#include "icc/mpi/host_failure.h"
#include "icc/mpi/types/decode.h"
#include "icc/mpi/types/kernels.h"
#include "icc/mpi/types/predefined.h"
#include "icc/mpi/types/reduction_table.h"
#include "icc/mpi/types/type_constructor.h"

namespace icc::core {
namespace {

std::once_flag cache_is_open;
int cache_key = MPI_KEYVAL_INVALID;
std::mutex cache_mutex;

MPI_Comm quiet_comm;

// A prime, so that types which are used in a cycle take turns.
constexpr unsigned kDecodingsPerAttribute = 127;
constinit std::atomic<unsigned> decodings = 0;  // Threads may lose a count, which does no harm.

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
  fill_reduction_table();
}

const HostType* find_cached(MPI_Datatype type) {
  void* datatype = nullptr;
  int found = 0;
  PMPI_Type_get_attr(type, cache_key, &datatype, &found);
  return found != 0 ? static_cast<const HostType*>(datatype) : nullptr;
}

bool is_null_type(MPI_Datatype type) { return type == MPI_DATATYPE_NULL || type == MPI_Datatype{}; }

[[gnu::noinline]] const HostType& decode_and_cache(MPI_Datatype type) {
  auto decoded = std::make_unique<HostType>(type);

  // Setting the attribute twice would delete what another thread is using.
  const std::lock_guard lock(cache_mutex);
  if (const HostType* cached = find_cached(type)) return *cached;
  if (PMPI_Type_set_attr(type, cache_key, decoded.get()) != MPI_SUCCESS) {
    throw Failure(Code::transport,
                  "the host MPI cannot set a datatype attribute; free some memory");
  }
  return *decoded.release();
}

const HostType& decode_uncached(MPI_Datatype type, TypeStorage* storage) {
  if (storage != nullptr) {
    const unsigned count = decodings.load(std::memory_order_relaxed) + 1;
    decodings.store(count, std::memory_order_relaxed);
    if (count % kDecodingsPerAttribute != 0) {
      if (const HostType* decoded = HostType::decode_into(*storage, type)) return *decoded;
    }
  }
  return decode_and_cache(type);
}

[[noreturn, gnu::cold]] void refuse_type(const char* why) {
  throw Failure(Code::datatype_null, why);
}

}  // namespace

constinit NamedTable named_table;

HostType::HostType(MPI_Datatype type, const Meaning* named) : handle(type) {
  if (named != nullptr || mpi::is_predefined(type)) {
    meaning = named != nullptr ? *named : meaning_of_unnamed(type);
    map = predefined_type_map(type, meaning, lists_);
    mpi::check(PMPI_Type_get_extent(type, &lower_bound, &extent));
    element = this;
    sum = predefined_reduction(MPI_SUM, *this, meaning.value.family).value_or(Reduction{}).kernel;
  } else {
    static_cast<DecodedType&>(*this) = decode_derived(type, lists_);
  }
  complete();
}

const HostType* HostType::decode_into(TypeStorage& storage, MPI_Datatype type) {
  const auto destroy = [](HostType* failed) { std::destroy_at(failed); };
  std::unique_ptr<HostType, decltype(destroy)> decoded(new (storage.object.data())
                                                           HostType(type, storage.lists));
  if (!decode_short(type, decoded->lists_, *decoded)) return nullptr;
  decoded->complete();
  return decoded->lists_.has_allocated() ? nullptr : decoded.release();
}

void HostType::complete() {
  size = map.size();
  if (mpi::size_of(handle) != size) {
    refuse_type(
        "the host MPI's description of a datatype contradicts its size; set ICC_DISABLE=1 to leave "
        "the calls to the host");
  }
  mpi::check(PMPI_Type_get_true_extent(handle, &true_lower_bound, &true_extent));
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

const HostType& decoded_datatype(MPI_Datatype type, TypeStorage* storage) {
  std::call_once(cache_is_open, open_cache);
  if (const HostType* named = find_named(type)) return *named;
  if (const HostType* cached = find_cached(type)) return *cached;
  return decode_uncached(type, storage);
}

// MPI has no query for this, but the hosts refuse to send or to pack a type that is not. Sending to
// nobody is the cheaper, except that SimGrid does not check it.
bool is_committed(MPI_Datatype type) {
  if (is_null_type(type)) return false;
  const char in = 0;
  if (!mpi::kSimulated) return PMPI_Send(&in, 1, type, MPI_PROC_NULL, 0, quiet_comm) == MPI_SUCCESS;
  char out = 0;
  int position = 0;
  return PMPI_Pack(&in, 0, type, &out, 1, &position, quiet_comm) == MPI_SUCCESS;
}

const HostType& unnamed_datatype(MPI_Datatype type, TypeStorage* storage) {
  if (is_null_type(type)) refuse_type("the datatype is null; pass a predefined or committed one");
  const HostType* const cached = find_cached(type);
  if (cached != nullptr && cached->is_known_committed) return *cached;
  if (!is_committed(type)) refuse_type("the datatype is not committed; call MPI_Type_commit first");
  const HostType& decoded = cached != nullptr ? *cached : decode_uncached(type, storage);
  decoded.is_known_committed.store(true, std::memory_order_release);
  return decoded;
}

}  // namespace icc::core
