// Point-to-point messages that MPI cannot take as they are: those with active data or a tangent,
// and those of a forward sweep. Each is a header and packed data in one MPI message, so it matches
// exactly as the program expects.
#pragma once

#include <mpi.h>

#include <memory>
#include <optional>

#include "ampi/types.h"
#include "icc/adjoint/comm_state.h"
#include "icc/adjoint/data.h"
#include "icc/adjoint/message_actions.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {

// What the reverse sweep of a transformed program needs to know of a message.
struct Receipt {
  virtual ~Receipt() = default;
  virtual void on_completion() = 0;

  std::optional<MessageId> id;  // Known once it has been sent, or has arrived.
  bool is_pending = false;
  std::int64_t bytes = 0;
  AMPI_CallCode sent_by = AMPI_SEND;
};

// The arguments of a send or a receive.
struct Transfer {
  bool is_receive() const { return call == AMPI_RECV || call == AMPI_IRECV; }
  bool has_request() const { return call == AMPI_ISEND || call == AMPI_IRECV; }

  // Whether the plain MPI call serves. Throws if the pairing is wrong.
  bool is_plain() const {
    if (pairing < 0 || pairing > AMPI_FROM_RSEND || (allowed_pairings() >> pairing & 1) == 0)
      refuse_pairing();
    if (peer == MPI_PROC_NULL) return true;
    return !tangent && receipt == nullptr && !is_active(data.type) &&
           !(is_receive() && is_verifying());
  }

  unsigned allowed_pairings() const {
    constexpr unsigned kToOne = 1 << AMPI_TO_RECV | 1 << AMPI_TO_IRECV_WAIT;
    constexpr unsigned kToAny = kToOne | 1 << AMPI_TO_IRECV_WAITALL;
    return is_receive() ? ~kToAny : call == AMPI_BSEND || call == AMPI_RSEND ? kToOne : kToAny;
  }
  [[noreturn, gnu::cold]] void refuse_pairing() const;

  AMPI_CallCode call;
  Typed data;
  int peer;
  int tag;
  int pairing;
  MPI_Comm comm;
  std::optional<Typed> tangent{};
  std::shared_ptr<Receipt> receipt{};
};

class Message {
 public:
  explicit Message(const Transfer& transfer);
  virtual ~Message();  // It ends with the wait, whether or not that succeeds.
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

  MPI_Comm comm() const { return state_->host(); }

  // Once MPI has completed the request. It corrects the status's count.
  virtual void complete(MPI_Status& status);

 protected:
  std::shared_ptr<CommState> state_;
  std::shared_ptr<PostedRequest> posting_;  // Of a recorded non-blocking call.
  std::shared_ptr<Receipt> receipt_;
};

std::unique_ptr<Message> post(const Transfer& transfer, MPI_Request& request);

}  // namespace icc::ampi
