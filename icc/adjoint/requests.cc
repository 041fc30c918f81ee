#include "icc/adjoint/requests.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "icc/adjoint/errors.h"
#include "icc/adjoint/message_actions.h"
#include "icc/adjoint/outbox.h"

namespace icc::ampi {
namespace {

// MPI's handles cannot name them: a host may give all sends that are complete at once the same.
struct Slot {
  std::uintptr_t ticket = 0;  // Its index, under a count of its uses. 0 while it is free.
  std::uint32_t uses = 0;
  AMPI_CallCode call = AMPI_ISEND;
  int peer = 0;
  int tag = 0;
  std::unique_ptr<Message> message;  // Null if the call is a plain one.
};

struct Slots {
  std::vector<Slot> all;
  std::vector<std::uint32_t> unused;
};

Slots& slots() {
  static Slots& instance = *new Slots;  // Exit handlers may still need it.
  return instance;
}

Slot* slot_of(const AMPI_Request_S& request) {
  const auto ticket = reinterpret_cast<std::uintptr_t>(request.idx);
  const auto index = static_cast<std::uint32_t>(ticket);
  if (ticket == 0 || index >= slots().all.size() || slots().all[index].ticket != ticket)
    return nullptr;
  return &slots().all[index];
}

}  // namespace

void start_request(const Transfer& transfer, AMPI_Request_S& request) {
  Slots& table = slots();
  if (table.unused.empty()) {
    table.all.emplace_back();
    table.unused.push_back(static_cast<std::uint32_t>(table.all.size() - 1));
  }
  const std::uint32_t index = table.unused.back();
  Slot& slot = table.all[index];
  const auto [buffer, count, type] = transfer.data;
  MPI_Request posted = MPI_REQUEST_NULL;
  if (!transfer.is_plain()) {
    slot.message = post(transfer, posted);
  } else if (transfer.is_receive()) {
    check(MPI_Irecv(buffer, count, type, transfer.peer, transfer.tag, transfer.comm, &posted));
  } else {
    check(MPI_Isend(buffer, count, type, transfer.peer, transfer.tag, transfer.comm, &posted));
  }
  table.unused.pop_back();
  slot.ticket = (std::uintptr_t{++slot.uses} << 1 | 1) << 32 | index;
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
             .idx = reinterpret_cast<void*>(slot.ticket)};
}

MPI_Comm comm_of(const AMPI_Request_S* request) {
  const Slot* const slot = request != nullptr ? slot_of(*request) : nullptr;
  return slot != nullptr && slot->message != nullptr ? slot->message->comm() : MPI_COMM_NULL;
}

void wait_for(AMPI_Request_S& request, MPI_Status* status) {
  std::unique_ptr<Message> message;
  if (Slot* const slot = slot_of(request)) {
    slots().unused.push_back(static_cast<std::uint32_t>(slot->ticket));
    slot->ticket = 0;
    message = std::move(slot->message);
    request.idx = nullptr;
  } else if (request.plainRequest != MPI_REQUEST_NULL) {
    refuse_unknown_request();
  }
  if (message == nullptr) return check(MPI_Wait(&request.plainRequest, status));
  finish(*message, request.plainRequest, status);
}

void finish(Message& message, MPI_Request& request, MPI_Status* status) {
  MPI_Status unwanted;
  if (status == MPI_STATUS_IGNORE) status = &unwanted;
  await(request, status);
  message.complete(*status);
}

void refuse_unknown_request() {
  throw Failure(
      MPI_ERR_REQUEST,
      "the request is unknown; pass one from AMPI_Isend or AMPI_Irecv, and wait for it once");
}

void check_none_pending() {
  for (const Slot& slot : slots().all) {
    if (slot.ticket == 0) continue;
    throw Failure(MPI_ERR_PENDING, std::string("the request of ") + name_of(slot.call) + " " +
                                       describe_unwaited(slot.peer, slot.tag));
  }
}

}  // namespace icc::ampi
