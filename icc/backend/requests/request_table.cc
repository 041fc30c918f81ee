#include "icc/backend/requests/request_table.h"

#include <algorithm>
#include <functional>
#include <mutex>
#include <utility>

#include "icc/base/hash.h"

namespace icc::core {
namespace {

// Under the table's lock. An atomic addition would wait for the packets just written.
void add(std::atomic<int>& count, int amount) {
  count.store(count.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

}  // namespace

constinit Immortal<RequestTable> the_request_table;

void RequestTable::open(bool is_threaded) {
  std::construct_at(&mutex_, is_threaded);
  pool_ = std::make_unique<Pool<PendingCall>>(is_threaded);
}

PendingCall*& RequestTable::bin_of(MPI_Request handle) {
  return bins_[index_for(std::hash<MPI_Request>{}(handle), 32) & (bins_.size() - 1)];
}

void RequestTable::grow() {
  constexpr std::size_t kFewestBins = 64;
  std::vector<PendingCall*> empty(std::max(kFewestBins, 2 * bins_.size()));
  for (PendingCall* next : std::exchange(bins_, std::move(empty))) {
    while (PendingCall* const call = next)
      next = std::exchange(call->next_in_table, std::exchange(bin_of(call->handle), call));
  }
}

PendingCall& RequestTable::create() {
  const std::scoped_lock lock(mutex_);
  if (calls_ == std::ssize(bins_)) grow();
  PendingCall& call = pool_->borrow();
  call.owners = 1;
  add(calls_, 1);
  return call;
}

void RequestTable::list(PendingCall& call) {
  const std::scoped_lock lock(mutex_);
  call.next_in_table = std::exchange(bin_of(call.handle), &call);
}

void RequestTable::unlist_and_release(PendingCall& call) noexcept {
  const std::scoped_lock lock(mutex_);
  PendingCall** link = &bin_of(call.handle);
  while (*link != &call) link = &(*link)->next_in_table;
  *link = call.next_in_table;
  release_locked(call);
}

PendingCall* RequestTable::find_and_own(MPI_Request handle) noexcept {
  const std::scoped_lock lock(mutex_);
  PendingCall* call = bins_.empty() ? nullptr : bin_of(handle);
  while (call != nullptr && call->handle != handle) call = call->next_in_table;
  if (call == nullptr || call->owners == 0) return nullptr;  // Or it is a spare handle.
  ++call->owners;
  return call;
}

void RequestTable::activate_and_own(PendingCall& call) noexcept {
  const std::scoped_lock lock(mutex_);
  ++call.owners;
  if (!std::exchange(call.is_active, true)) add(active_, 1);
}

void RequestTable::deactivate(PendingCall& call) noexcept {
  if (call.record && !call.failure) backend_statistics().add(*call.record);
  call.record.reset();
  const std::scoped_lock lock(mutex_);
  if (std::exchange(call.is_active, false)) add(active_, -1);
}

void RequestTable::release(PendingCall& call) noexcept {
  const std::scoped_lock lock(mutex_);
  release_locked(call);
}

void RequestTable::release_locked(PendingCall& call) noexcept {
  if (--call.owners > 0) return;
  call.next_unowned = first_unowned_.load(std::memory_order_relaxed);
  first_unowned_.store(&call, std::memory_order_relaxed);
}

void RequestTable::recycle() noexcept {
  while (first_unowned_.load(std::memory_order_relaxed) != nullptr) {
    std::unique_lock lock(mutex_);
    PendingCall* const call = first_unowned_.load(std::memory_order_relaxed);
    if (call == nullptr) return;
    first_unowned_.store(call->next_unowned, std::memory_order_relaxed);
    add(calls_, -1);
    lock.unlock();  // The program's delete callbacks may run.

    deactivate(*call);
    call->failure = nullptr;
    call->plan = {};
    call->signatures.reset();
    call->op.reset();
    call->storage.end_call();
    call->own_communicator.reset();
    call->kept_attachment.reset();
    pool_->give_back(*call);
  }
}

}  // namespace icc::core
