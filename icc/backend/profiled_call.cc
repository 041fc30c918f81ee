#include "icc/backend/profiled_call.h"

#include <exception>

#include "icc/backend/errors.h"
#include "icc/runtime/profile/arrival.h"

namespace icc::core {
namespace {

// An error here is the program's, and its own call will meet it too.
void check_arrival_on_host(Collective check, int root, MPI_Comm comm) {
  const int input = 0;
  int output = 0;
  if (check == Collective::bcast) PMPI_Bcast(&output, 1, MPI_INT, root, comm);
  if (check == Collective::reduce) PMPI_Reduce(&input, &output, 1, MPI_INT, MPI_SUM, root, comm);
  if (check == Collective::scan) PMPI_Scan(&input, &output, 1, MPI_INT, MPI_SUM, comm);
  if (check == Collective::barrier) PMPI_Barrier(comm);
}

class Measurement {
 public:
  explicit Measurement(const ProfiledCall& call) : call_(call) {}
  ~Measurement() { release_types(); }
  Measurement(const Measurement&) = delete;
  Measurement& operator=(const Measurement&) = delete;

  // Returns false if it is for the host to make the call, which can then begin at once.
  bool offer_to_icc() {
    const bool is_checked = backend_checks_arrival();  // Not if this very call starts iCC.
    target_ = target_of(call_.comm);
    const std::optional<Reason> reason =
        target_.attachment != nullptr ? run_on(*target_.attachment, is_checked) : target_.reason;
    if (!reason) return true;
    // The host's error handler may free the communicator, and without threads nothing holds that.
    if (storage_ != nullptr && !mpi::is_threaded()) release_types();
    record_.host_reason = text_of(*reason);
    if (backend_logs()) log_host_call(name_of(call_.collective), *reason, call_.comm);
    if (reason != Reason::null_communicator && profiles) wait_on_host(is_checked);
    return false;
  }

  void count() {
    record_.seconds = stopwatch_.seconds();
    if (profiles) backend_statistics().add(record_);
  }

 private:
  std::optional<Reason> run_on(Attachment& attachment, bool is_checked) {
    Communicator& communicator = *attachment.communicator;
    const bool is_threaded = communicator.engine().is_threaded();
    CallStorage& storage = attachment.storage;
    storage_ = &storage;
    if (call_.operation) op_.emplace(call_.operation->first, call_.operation->second, is_threaded);
    const auto fill_in = [&](Call& call) {
      call_.build({communicator, call, {communicator, storage, op_ ? &*op_ : nullptr}});
    };
    const bool is_taken = !op_ || op_->is_taken();
    if (!is_taken && !communicator.verifies()) return Reason::operator_and_type;

    // To MPI a refused call was never made, so it must have no check and no turn.
    communicator.check_arguments(call_.collective, [&](Call& call) {
      fill_in(call);
      record_.bytes = known_bytes(call.shape, communicator.size());
    });
    if (!communicator.is_connected() && !connect_communicator(attachment, call_.comm))
      return attachment.reason;
    if (!is_taken) {
      communicator.verify(call_.collective, fill_in);
      return Reason::operator_and_type;
    }
    if (!is_threaded) storage.end_call();  // The call must pay for its types as it always does.
    if (is_checked) wait_on_engine(attachment);
    if (record_.turn == Turn::host) return Reason::turn;

    if (call_.copy(attachment)) {
      record_.algorithm = "copy";
      return {};
    }
    communicator.run_unless_refused(call_.collective, fill_in);
    check_own_block(storage.own_bytes_sent, storage.own_bytes_received);
    record_.algorithm = communicator.last_algorithm();
    return {};
  }

  // A comparison starts each call level. After that barrier no rank needs another to advance iCC's
  // pending calls, which the host would not do.
  void wait_on_engine(Attachment& attachment) {
    Communicator& communicator = *attachment.communicator;
    std::optional<Collective> check =
        arrival_check_for(call_.collective, record_.bytes.value_or(0), communicator.size());
    if (communicator.world().settings().compare) {
      check = Collective::barrier;
      record_.turn = turn_of(communicator.id(), attachment.turns_taken++);
    }
    if (check) communicator.check_arrival(*check, call_.sizes.root);
    end_waiting(check.has_value());
  }

  // In its turn the host has a barrier of its own, to warm its code as iCC's has warmed iCC's.
  void wait_on_host(bool is_checked) {
    std::optional<Collective> check = Collective::barrier;
    if (!record_.turn) {
      record_.bytes = call_.sizes.length(call_.collective, call_.comm);
      if (!is_checked || !record_.bytes || !is_within_world(call_.comm)) return;
      check = mpi::is_inter(call_.comm)
                  ? arrival_check_for(call_.collective)
                  : arrival_check_for(call_.collective, *record_.bytes, mpi::ranks_in(call_.comm));
    }
    if (check) check_arrival_on_host(*check, call_.sizes.root, call_.comm);
    end_waiting(check.has_value());
  }

  // Without a check there was none, and the time so far was the profile's own.
  void end_waiting(bool has_waited) {
    if (!has_waited) stopwatch_ = {};
    record_.waiting_seconds = has_waited ? stopwatch_.seconds() : 0;
  }

  void release_types() {
    if (storage_ != nullptr) std::exchange(storage_, nullptr)->end_call();
  }

  const ProfiledCall& call_;
  CallRecord record_{name_of(call_.collective)};
  Stopwatch stopwatch_;
  // These hold what another thread may free during the check.
  Target target_;
  CallStorage* storage_ = nullptr;
  std::optional<HostOperator> op_;
};

}  // namespace

int make_and_count(const ProfiledCall& call) {
  Diagnosis diagnosis;
  {
    Measurement measurement(call);
    bool is_made = false;
    try {
      is_made = measurement.offer_to_icc();
    } catch (...) {
      diagnosis = diagnose(call.comm, name_of(call.collective), std::current_exception());
    }
    if (diagnosis.error_class == MPI_SUCCESS) {
      const int result = is_made ? MPI_SUCCESS : call.host();
      measurement.count();
      return result;
    }
  }
  return diagnosis.raise();
}

}  // namespace icc::core
