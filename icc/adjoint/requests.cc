#include "icc/adjoint/requests.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "icc/adjoint/errors.h"
#include "icc/adjoint/message_actions.h"
#include "icc/adjoint/send_queue.h"
#include "icc/base/immortal.h"

namespace icc::ampi {
namespace {

// MPI's handles cannot name them: a host may give all sends that are complete at once the same.
struct Slot {
  std::uintptr_t id = 0;  // Its index, under a count of its uses. 0 while it is free.
  std::uint32_t uses = 0;
  AMPI_CallCode call = AMPI_ISEND;
  int peer = 0;
  int tag = 0;
  std::unique_ptr<Message> message;  // Null if the call is a plain one.
};

constinit Immortal<std::vector<Slot>> all_slots;
constinit Immortal<std::vector<std::uint32_t>> all_unused_slots;
constinit std::vector<Slot>& slots = all_slots.value;
constinit std::vector<std::uint32_t>& unused_slots = all_unused_slots.value;

[[gnu::cold]] void add_slot() {
  slots.emplace_back();
  unused_slots.push_back(static_cast<std::uint32_t>(slots.size() - 1));
}

// Null if the call was a plain one, or the request is complete.
[[gnu::always_inline]] inline std::unique_ptr<Message> retire(AMPI_Request_S& request) {
  const auto id = reinterpret_cast<std::uintptr_t>(request.idx);
  const auto index = static_cast<std::uint32_t>(id);
  if (id == 0 || index >= slots.size() || slots[index].id != id) {
    if (request.plainRequest != MPI_REQUEST_NULL) refuse_unknown_request();
    return nullptr;
  }
  unused_slots.push_back(index);
  slots[index].id = 0;
  request.idx = nullptr;
  return std::move(slots[index].message);
}

}  // namespace

void start_request(const Transfer& transfer, AMPI_Request_S& request) {
  if (unused_slots.empty()) add_slot();
  const std::uint32_t index = unused_slots.back();
  Slot& slot = slots[index];
  const auto [buffer, count, type] = transfer.data;
  MPI_Request posted = MPI_REQUEST_NULL;
  if (!transfer.is_plain()) {
    slot.message = post(transfer, posted);
  } else if (transfer.is_receive()) {
    check(MPI_Irecv(buffer, count, type, transfer.peer, transfer.tag, transfer.comm, &posted));
  } else {
    check(MPI_Isend(buffer, count, type, transfer.peer, transfer.tag, transfer.comm, &posted));
  }
  unused_slots.pop_back();
  slot.id = (std::uintptr_t{++slot.uses} << 1 | 1) << 32 | index;
  slot.call = transfer.call;
  slot.peer = transfer.peer;
  slot.tag = transfer.tag;
  request = {.buf = buffer,
             .adjointBuf = nullptr,
             .count = count,
             .datatype = type,
             .endPoint = transfer.peer,
             .tag = transfer.tag,
             .pairedWith = static_cast<AMPI_PairedWith_E>(transfer.pairing),
             .comm = transfer.comm,
             .adjointTempBuf = nullptr,
             .adjointCount = 0,
             .plainRequest = posted,
             .bwRequest = MPI_REQUEST_NULL,
             .tracedRequest = posted,
             .shadowRequest = MPI_REQUEST_NULL,
             .origin = transfer.is_receive() ? AMPI_RECV_ORIGIN : AMPI_SEND_ORIGIN,
             .idx = reinterpret_cast<void*>(slot.id)};
}

int wait_for(const char* function, AMPI_Request_S* request, MPI_Status* status) {
  std::unique_ptr<Message> message;
  const auto where = [&] { return message != nullptr ? message->comm() : MPI_COMM_WORLD; };
  return guarded_on(function, where, [&] {
    message = retire(required(request, "the request"));
    if (message == nullptr) return check(MPI_Wait(&request->plainRequest, status));
    if (request->plainRequest == MPI_REQUEST_NULL) {
      throw UsageError(
          MPI_ERR_REQUEST,
          "plain MPI has completed the request, and its data is lost; use only AMPI_Wait "
          "or AMPI_Waitall");
    }
    finish(*message, request->plainRequest, status);
  });
}

void forget(AMPI_Request_S& request) { retire(request); }

void finish(Message& message, MPI_Request& request, MPI_Status* status) {
  MPI_Status unwanted;
  if (status == MPI_STATUS_IGNORE) status = &unwanted;
  await(request, status);
  message.complete(*status);
}

void refuse_unknown_request() {
  throw UsageError(
      MPI_ERR_REQUEST,
      "the request is unknown; pass one from AMPI_Isend or AMPI_Irecv, and wait for it once");
}

void check_none_pending() {
  for (const Slot& slot : slots) {
    if (slot.id == 0) continue;
    throw UsageError(MPI_ERR_PENDING, std::string("the request of ") + name_of(slot.call) + " " +
                                          describe_unwaited(slot.peer, slot.tag));
  }
}

}  // namespace icc::ampi
