#include "icc/backend/requests/persistent.h"

#include "icc/backend/requests/handles.h"
#include "icc/backend/requests/request_table.h"
#include "icc/backend/requests/starting.h"

namespace icc::core {
namespace {

// Null unless the request is one of our persistent ones, which the program then still owns.
PendingCall* find_persistent(const MPI_Request* request) {
  if (!request_table().has_any() || request == nullptr) return nullptr;
  PendingCall* const call = request_table().find_and_own(*request);
  if (call == nullptr) return nullptr;
  const bool is_persistent = call->is_persistent();
  request_table().release(*call);
  return is_persistent ? call : nullptr;
}

int refuse_active(const PendingCall& call) {
  const mpi::UsageError error(MPI_ERR_REQUEST, "the request is active; wait for it first");
  return diagnose(call, std::make_exception_ptr(error)).raise();
}

int restart(PendingCall& call) {
  if (!call.is_signalled) return refuse_active(call);
  request_table().deactivate(call);  // In case the last wait was not one of ours.
  Diagnosis diagnosis;
  try {
    call.storage.refresh_copy();
    start_pending(call, [&] { call.communicator->restart(call, nullptr); });
    if (call.communicator->size() == 1) wait_for(call);
    return PMPI_Start(&call.handle);
  } catch (...) {
    diagnosis = diagnose(call, std::current_exception());
  }
  return diagnosis.raise();
}

}  // namespace

int start_one(MPI_Request* request, decltype(&PMPI_Start) next) {
  PendingCall* const call = find_persistent(request);
  return call != nullptr ? restart(*call) : next(request);
}

// The host's requests start in runs, so that all keep the order of the array.
int start_all(int count, MPI_Request* requests, decltype(&PMPI_Startall) next) {
  if (!request_table().has_any() || requests == nullptr) return next(count, requests);
  int first = 0;
  for (int index = 0; index < count; ++index) {
    PendingCall* const call = find_persistent(&requests[index]);
    if (call == nullptr) continue;
    int result = index > first ? next(index - first, &requests[first]) : MPI_SUCCESS;
    if (result == MPI_SUCCESS) result = restart(*call);
    if (result != MPI_SUCCESS) return result;
    first = index + 1;
  }
  return first == count ? MPI_SUCCESS : next(count - first, &requests[first]);
}

int free_one(MPI_Request* request, decltype(&PMPI_Request_free) next) {
  PendingCall* const call = find_persistent(request);
  if (call == nullptr) return next(request);
  const int result = free_persistent_receive(*call, request);
  request_table().recycle();
  return result;
}

}  // namespace icc::core
