#include "icc/adjoint/packed_message.h"

#include <array>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

namespace icc::ampi {
namespace {

using std::to_string;

constexpr std::array kPairings = {"AMPI_TO_RECV",         "AMPI_FROM_SEND",
                                  "AMPI_TO_IRECV_WAIT",   "AMPI_TO_IRECV_WAITALL",
                                  "AMPI_FROM_ISEND_WAIT", "AMPI_FROM_ISEND_WAITALL",
                                  "AMPI_FROM_BSEND",      "AMPI_FROM_RSEND"};

// Passive data passes for a header with a chance of 2^-63.
enum class Mode : std::uint64_t {
  passive,
  active = 0x9a4d'50c1'ac71'7e35,
  tangent = 0x9a4d'50c1'7a96'e7b1
};

struct Header {
  Mode mode;
  std::uint64_t call : 8;
  std::uint64_t serial : 56;  // 0 if the sender is not recording.
  std::int64_t bytes;
  std::int64_t detail;  // The number of active elements, or the bytes of the tangent.
};
constexpr std::int64_t kHeaderBytes = sizeof(Header);

const char* describe(Mode mode) {
  return mode == Mode::active    ? "active data"
         : mode == Mode::tangent ? "data with a tangent"
                                 : "passive data";
}

Mode mode_of(const Transfer& transfer) {
  if (transfer.tangent) return Mode::tangent;
  return is_active(transfer.data.type) ? Mode::active : Mode::passive;
}

AMPI_CallCode sender_named_by(int pairing) {
  if (pairing == AMPI_FROM_SEND) return AMPI_SEND;
  if (pairing == AMPI_FROM_BSEND) return AMPI_BSEND;
  return pairing == AMPI_FROM_RSEND ? AMPI_RSEND : AMPI_ISEND;
}

std::shared_ptr<PostedRequest> posting_of(const Transfer& transfer) {
  if (transfer.call != AMPI_ISEND && transfer.call != AMPI_IRECV) return nullptr;
  return std::make_shared<PostedRequest>(PostedRequest{transfer.peer, transfer.tag});
}

class Outgoing : public Message {
 public:
  Outgoing(const Transfer& transfer, MPI_Request& request) : Message(transfer) {
    const int peer = state_->world_rank_of(transfer.peer);
    Header header{mode_of(transfer), static_cast<std::uint8_t>(transfer.call), 0,
                  transfer.data.bytes(), 0};
    ActiveData active;
    if (transfer.tangent) {
      header.detail = transfer.tangent->bytes();
      words_ = Words::for_bytes(kHeaderBytes + header.bytes + header.detail);
      transfer.data.pack(words_.bytes() + kHeaderBytes);
      transfer.tangent->pack(words_.bytes() + kHeaderBytes + header.bytes);
    } else {
      active.add(transfer.data);
      header.detail = active.actives();
      if (is_recording()) header.serial = ++session().recorded_sends;
      words_ = Words::for_bytes(kHeaderBytes + header.bytes);
      active.pack(words_.bytes() + kHeaderBytes);
    }
    std::memcpy(words_.bytes(), &header, sizeof header);
    if (transfer.call == AMPI_BSEND) {
      session().buffered_sends.send(std::move(words_), transfer.peer, transfer.tag, transfer.comm);
      request = MPI_REQUEST_NULL;
    } else {
      check(MPI_Isend(words_.data(), message_length(words_), MPI_DOUBLE, transfer.peer,
                      transfer.tag, transfer.comm, &request));
    }
    if (header.serial == 0) return;
    posting_ = posting_of(transfer);
    record(send_action(transfer.call, {peer, header.serial, active.actives()}, posting_),
           active.elements());
  }

 private:
  Words words_;
};

// Passive data whose type the program may free while the receive is pending.
struct ReceiveBuffer : Typed {
  explicit ReceiveBuffer(const Typed& data) : Typed(data) {
    if (type_of(type).is_dense && bytes() <= std::numeric_limits<int>::max()) {
      static_cast<Typed&>(*this) = {buffer, static_cast<int>(bytes()), MPI_BYTE};
    } else {
      check(MPI_Type_dup(data.type, &type));
    }
  }
  ~ReceiveBuffer() {
    if (type != MPI_BYTE) MPI_Type_free(&type);
  }
  ReceiveBuffer(const ReceiveBuffer&) = delete;
  ReceiveBuffer& operator=(const ReceiveBuffer&) = delete;
};

// Under ICC_VERIFY passive data comes this way too, with no header, so that one can be looked for.
class Incoming : public Message {
 public:
  Incoming(const Transfer& transfer, MPI_Request& request)
      : Message(transfer),
        mode_(mode_of(transfer)),
        call_(transfer.call),
        pairing_(transfer.pairing),
        capacity_(transfer.data.bytes()) {
    std::int64_t room = kHeaderBytes + capacity_;
    if (mode_ == Mode::active) {
      active_.add(transfer.data);
      // A communicator that is freed before the wait can no longer be asked.
      state_->world_rank_of(transfer.peer == MPI_ANY_SOURCE ? 0 : transfer.peer);
    } else {
      values_.emplace(transfer.data);
      room += transfer.tangent ? tangents_.emplace(*transfer.tangent).bytes() : capacity_;
    }
    words_ = Words::for_bytes(room);
    // As bytes it can take passive data of any length, and name that mistake.
    const bool as_bytes = words_.size() < std::numeric_limits<int>::max() / 8;
    check(MPI_Irecv(words_.data(), message_length(words_) * (as_bytes ? 8 : 1),
                    as_bytes ? MPI_BYTE : MPI_DOUBLE, transfer.peer, transfer.tag, transfer.comm,
                    &request));
    if (mode_ != Mode::active || call_ != AMPI_IRECV || !is_recording()) return;
    posting_ = posting_of(transfer);
    record(irecv_action(posting_));
  }

  void complete(MPI_Status& status) override {
    const Header header = header_of(status);
    check_header(header, "rank " + to_string(status.MPI_SOURCE));
    const std::byte* const body = words_.bytes() + (mode_ == Mode::passive ? 0 : kHeaderBytes);
    if (values_) values_->unpack(body, header.bytes);
    if (tangents_) tangents_->unpack(body + header.bytes, header.detail);
    if (mode_ == Mode::active) store_actives(header, body, status.MPI_SOURCE);
    check(MPI_Status_set_elements_x(
        &status, MPI_BYTE, mode_ == Mode::active ? active_.bytes_in_memory() : header.bytes));
  }

 private:
  Header header_of(MPI_Status& status) const {
    MPI_Count length = 0;
    check(MPI_Get_elements_x(&status, MPI_BYTE, &length));
    Header header{};
    if (length >= kHeaderBytes) std::memcpy(&header, words_.bytes(), sizeof header);
    if (header.mode == Mode::active || header.mode == Mode::tangent) return header;
    return {Mode::passive, 0, 0, length, 0};
  }

  void check_header(const Header& header, const std::string& sender) {
    if (header.mode != mode_) {
      throw UsageError(MPI_ERR_TYPE, sender + " sent " + describe(header.mode) +
                                         " to a receive of " + describe(mode_) +
                                         "; use the same kind at both ends");
    }
    if (header.bytes > capacity_ || (tangents_ && header.detail > tangents_->bytes())) {
      throw UsageError(MPI_ERR_TRUNCATE, sender + " sent " + to_string(header.bytes) +
                                             " bytes to a receive of " + to_string(capacity_) +
                                             "; pass a larger count");
    }
    const auto sent_by = static_cast<AMPI_CallCode>(header.call);
    if (mode_ != Mode::passive && is_verifying() && sent_by != sender_named_by(pairing_)) {
      throw UsageError(MPI_ERR_ARG, std::string("the pairing is ") + kPairings[pairing_] + " but " +
                                        sender + " called " + name_of(sent_by) +
                                        "; name the sender's call");
    }
    if (mode_ != Mode::active) return;
    if (header.bytes < capacity_) active_ = active_.front(header.bytes);
    if (active_.actives() != header.detail || active_.bytes() != header.bytes) {
      throw UsageError(MPI_ERR_TYPE, sender + " sent " + to_string(header.detail) +
                                         " active elements where this type has " +
                                         to_string(active_.actives()) + "; use matching types");
    }
    if (header.serial != 0 && !is_recording()) {
      throw UsageError(
          MPI_ERR_OTHER,
          sender + " recorded this message but this rank is not recording; record on both");
    }
  }

  void store_actives(const Header& header, const std::byte* body, int sender) {
    Words scratch;
    const double* const values = active_.unpack(body, scratch);
    if (header.serial == 0) return tool().write(active_.elements(), values);
    const MessageId id{state_->world_rank_of(sender), header.serial, header.detail};
    record(arrival_action(call_ == AMPI_RECV ? AMPI_RECV : AMPI_WAIT, id), {}, active_.elements(),
           values);
  }

  Mode mode_;
  AMPI_CallCode call_;
  int pairing_;
  std::int64_t capacity_;
  ActiveData active_;
  std::optional<ReceiveBuffer> values_;
  std::optional<ReceiveBuffer> tangents_;
  Words words_;
};

}  // namespace

void Transfer::refuse_pairing() const {
  std::string allowed;
  for (int each = 0; each < std::ssize(kPairings); ++each) {
    if ((allowed_pairings() >> each & 1) != 0)
      allowed += (allowed.empty() ? "" : " or ") + std::string(kPairings[each]);
  }
  const bool has_name = pairing >= 0 && pairing < std::ssize(kPairings);
  throw UsageError(MPI_ERR_ARG,
                   "the pairing with " +
                       (peer == MPI_ANY_SOURCE ? "any rank" : "rank " + to_string(peer)) + " is " +
                       (has_name ? kPairings[pairing] : to_string(pairing)) + "; pass " + allowed);
}

Message::Message(const Transfer& transfer) : state_(comm_state_of(transfer.comm)) {}

Message::~Message() {
  if (posting_ != nullptr) posting_->was_waited_for = true;
}

std::unique_ptr<Message> post(const Transfer& transfer, MPI_Request& request) {
  if (transfer.is_receive()) return std::make_unique<Incoming>(transfer, request);
  return std::make_unique<Outgoing>(transfer, request);
}

}  // namespace icc::ampi
