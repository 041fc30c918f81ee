#include "icc/backend/requests/offer.h"

#include <string>

#include "icc/backend/errors.h"
#include "icc/backend/requests/handles.h"
#include "icc/backend/requests/host_progress.h"
#include "icc/backend/requests/request_table.h"
#include "icc/backend/requests/starting.h"
#include "icc/backend/state.h"

namespace icc::core {
namespace {

class Acceptance {
 public:
  Acceptance(const Offer& offer, Attachment& attachment)
      : offer_(offer), attachment_(attachment), call_(request_table().create()) {
    call_.attachment = &attachment;
    if (offer.comm != MPI_COMM_WORLD) call_.kept_attachment = attachment.shared_from_this();
    call_.communicator = attachment.communicator;
    if (offer.operation) call_.op.emplace(offer.operation->first, offer.operation->second, true);
  }
  ~Acceptance() {
    if (!has_handle_) request_table().release(call_);
    request_table().recycle();
  }
  Acceptance(const Acceptance&) = delete;
  Acceptance& operator=(const Acceptance&) = delete;

  // Returns the reason, if there is one, to leave the call to the host after all.
  std::optional<Reason> run() {
    if (const std::optional<Reason> reason = lack_of_progress(attachment_, offer_.kind, false))
      return reason;
    Communicator& communicator = *call_.communicator;
    const bool is_persistent = offer_.kind == RequestKind::persistent;
    // Connecting waits for the others, which only the set-up of a persistent call may do.
    if (!communicator.is_connected() && !is_persistent && communicator.size() > 1)
      return Reason::unconnected;

    const std::optional<Reason> reason = operator_for_host();
    if (reason && !communicator.verifies()) return reason;
    if (is_persistent || !communicator.is_connected()) {
      communicator.check_arguments(offer_.collective, std::ref(*this));
      if (!communicator.is_connected() && !connect_communicator(attachment_, offer_.comm))
        return attachment_.reason;
    }
    if (is_persistent) {
      communicator.verify(offer_.collective, std::ref(*this));
      return reason ? reason : set_up_persistent();
    }
    prepare_progress(communicator.backlog());
    if (reason) {
      communicator.start_verification(offer_.collective, std::ref(*this));
      ensure_progress();
    } else {
      start_once();
    }
    return reason;
  }

  // The describer that a Communicator asks for.
  void operator()(Call& call) const {
    if (offer_.request == nullptr)
      throw Failure(Code::argument, "the address of the request is null; pass that of a variable");
    Communicator& communicator = *call_.communicator;
    offer_.build(
        {communicator, call, {communicator, call_.storage, call_.op ? &*call_.op : nullptr, true}});
  }

 private:
  std::optional<Reason> operator_for_host() const {
    if (!call_.op) return {};
    if (!call_.op->is_taken()) return Reason::operator_and_type;
    return lack_of_progress(attachment_, offer_.kind, call_.op->calls_host());
  }

  void start_once() {
    call_.row = offer_.names.nonblocking;
    make_generalised_request(call_);
    has_handle_ = true;
    try {
      start_pending(call_, [&] {
        call_.communicator->start_unless_refused(call_, offer_.collective, std::ref(*this));
      });
    } catch (...) {
      free_unused_request(call_);
      throw;
    }
    *offer_.request = call_.handle;
  }

  std::optional<Reason> set_up_persistent() {
    const Stopwatch stopwatch;
    call_.own_communicator = call_.communicator->connect_child(offer_.comm, offer_.comm, true);
    if (call_.own_communicator == nullptr) return Reason::out_of_tags;
    call_.communicator = call_.own_communicator.get();
    call_.communicator->prepare(call_, offer_.collective, std::ref(*this));
    prepare_progress(call_.backlog());
    call_.row = offer_.names.start;
    make_persistent_receive(call_);
    has_handle_ = true;
    *offer_.request = call_.handle;
    if (profiles) backend_statistics().add(record_of(call_, offer_.names.init, stopwatch));
    return {};
  }

  const Offer& offer_;
  Attachment& attachment_;
  PendingCall& call_;
  bool has_handle_ = false;  // So it is the program's.
};

void warn_unless_reproducible(const Offer& offer, const Attachment& attachment, Reason reason) {
  const Communicator* const communicator = attachment.communicator;
  if (!offer.operation || communicator == nullptr || communicator->rank() != 0) return;
  if (!communicator->world().settings().reproducible) return;
  communicator->world().warn_once(
      std::string("ICC_REPRODUCIBLE does not hold for a reduction that goes to the host: ")
          .append(text_of(reason)));
}

}  // namespace

Answer answer(const Offer& offer) {
  const char* const name =
      offer.kind == RequestKind::persistent ? offer.names.init : offer.names.nonblocking;
  Diagnosis diagnosis;
  try {
    const Target target = target_of_request(offer.comm);
    const std::optional<Reason> reason =
        target.attachment != nullptr ? Acceptance(offer, *target.attachment).run() : target.reason;
    if (!reason) return {};
    if (target.attachment != nullptr) warn_unless_reproducible(offer, *target.attachment, *reason);
    if (backend_logs()) log_host_call(name, *reason, offer.comm);
    return {.is_left_to_host = true, .reason = *reason};
  } catch (...) {
    diagnosis = diagnose(offer.comm, name, std::current_exception());
  }
  return {diagnosis.raise()};
}

}  // namespace icc::core
