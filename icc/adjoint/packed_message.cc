#include "icc/adjoint/packed_message.h"

#include <array>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "icc/adjoint/message_buffer.h"
#include "icc/mpi/large_counts.h"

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
  tangent = 0x9a4d'50c1'7a96'e7b1,
  forward_sweep = 0x9a4d'50c1'f03a'5ee9
};

struct Header {
  Mode mode;
  std::uint64_t call : 7;
  std::uint64_t has_channel : 1;
  std::uint64_t serial : 56;  // 0 if the sender is not recording.
  std::int64_t bytes;
  std::int64_t detail;  // The number of active elements, or the bytes of the tangent.
};
constexpr std::int64_t kHeaderBytes = sizeof(Header);

// Up to this length a copy costs less than the datatype that would save it.
constexpr std::int64_t kLongestCopied = 16 << 10;

const char* describe(Mode mode) {
  return mode == Mode::active          ? "active data"
         : mode == Mode::tangent       ? "data with a tangent"
         : mode == Mode::forward_sweep ? "the real numbers of an FW_ call"
                                       : "passive data";
}

Mode mode_of(const Transfer& transfer) {
  if (transfer.tangent) return Mode::tangent;
  if (transfer.receipt != nullptr) return Mode::forward_sweep;
  return is_active(transfer.data.type) ? Mode::active : Mode::passive;
}

AMPI_CallCode sender_named_by(int pairing) {
  if (pairing == AMPI_FROM_SEND) return AMPI_SEND;
  if (pairing == AMPI_FROM_BSEND) return AMPI_BSEND;
  return pairing == AMPI_FROM_RSEND ? AMPI_RSEND : AMPI_ISEND;
}

std::shared_ptr<PostedRequest> posting_of(const Transfer& transfer) {
  if (!transfer.has_request()) return nullptr;
  return std::make_shared<PostedRequest>(PostedRequest{transfer.peer, transfer.tag});
}

// `peer` is a rank of the state's communicator.
MessageId id_of(const Header& header, const std::shared_ptr<CommState>& state, int peer) {
  if (header.has_channel == 0) return {peer, header.serial, header.detail, state};
  return {state->world_rank_of(peer), header.serial, header.detail};
}

class Outgoing : public Message {
 public:
  Outgoing(const Transfer& transfer, MPI_Request& request)
      : Message(transfer),
        header_{mode_of(transfer),
                static_cast<std::uint8_t>(transfer.call),
                session().channel != MPI_COMM_NULL,
                0,
                transfer.data.bytes(),
                0} {
    state_->world_rank_of(transfer.peer);
    ActiveData active;
    if (header_.mode == Mode::active) active.add(transfer.data);
    header_.detail = transfer.tangent ? transfer.tangent->bytes() : active.actives();
    if (receipt_ != nullptr || (header_.mode == Mode::active && is_recording()))
      header_.serial = ++session().recorded_sends;

    request = MPI_REQUEST_NULL;
    if (transfer.call == AMPI_BSEND) {
      session().buffered_sends.send(packed(transfer, active), transfer.peer, transfer.tag,
                                    transfer.comm);
    } else if (receipt_ != nullptr && header_.bytes > kLongestCopied) {
      start(MessageBuffer(&header_, kHeaderBytes, transfer.data), transfer, request);
    } else {
      start(MessageBuffer(words_ = packed(transfer, active)), transfer, request);
    }

    if (header_.serial == 0) return;
    MessageId id = id_of(header_, state_, transfer.peer);
    if (receipt_ != nullptr) {
      receipt_->id = std::move(id);
    } else {
      posting_ = posting_of(transfer);
      record(send_action(transfer.call, std::move(id), posting_), active.elements());
    }
  }

 private:
  Words packed(const Transfer& transfer, const ActiveData& active) const {
    Words words =
        Words::for_bytes(kHeaderBytes + header_.bytes + (transfer.tangent ? header_.detail : 0));
    std::memcpy(words.bytes(), &header_, kHeaderBytes);
    std::byte* const body = words.bytes() + kHeaderBytes;
    header_.mode == Mode::active ? active.pack(body) : transfer.data.pack(body);
    if (transfer.tangent) transfer.tangent->pack(body + header_.bytes);
    return words;
  }

  static void start(const MessageBuffer& message, const Transfer& transfer, MPI_Request& request) {
    check(MPI_Isend(message.buffer, message.count, message.type, transfer.peer, transfer.tag,
                    transfer.comm, &request));
  }

  Header header_;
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
    const bool is_copied = mode_ != Mode::forward_sweep || capacity_ <= kLongestCopied;
    std::int64_t room = kHeaderBytes + (is_copied ? capacity_ : 0);
    if (mode_ == Mode::active) {
      active_.add(transfer.data);
    } else if (is_copied) {
      values_.emplace(transfer.data);
    }
    if (mode_ == Mode::passive) room += capacity_;
    if (transfer.tangent) room += tangents_.emplace(*transfer.tangent).bytes();
    // A communicator that is freed before the wait can no longer be asked.
    if (mode_ == Mode::active || mode_ == Mode::forward_sweep)
      state_->world_rank_of(transfer.peer == MPI_ANY_SOURCE ? 0 : transfer.peer);

    words_ = Words((room + 7) / 8);
    const MessageBuffer message = is_copied
                                      ? MessageBuffer(words_)
                                      : MessageBuffer(words_.data(), kHeaderBytes, transfer.data);
    check(MPI_Irecv(message.buffer, message.count, message.type, transfer.peer, transfer.tag,
                    transfer.comm, &request));
    if (mode_ != Mode::active || call_ != AMPI_IRECV || !is_recording()) return;
    posting_ = posting_of(transfer);
    record(irecv_action(posting_));
  }

  void complete(MPI_Status& status) override {
    const Header header = header_of(status);
    check_header(header, status.MPI_SOURCE);
    const std::byte* const body = words_.bytes() + (mode_ == Mode::passive ? 0 : kHeaderBytes);
    if (values_) values_->unpack(body, header.bytes);
    if (tangents_) tangents_->unpack(body + header.bytes, header.detail);
    if (mode_ == Mode::active) store_actives(header, body, status.MPI_SOURCE);
    check(ICC_WITH_LARGE_COUNT(MPI_Status_set_elements)(
        &status, MPI_BYTE, mode_ == Mode::active ? active_.bytes_in_memory() : header.bytes));
    if (receipt_ == nullptr) return;
    receipt_->id = id_of(header, state_, status.MPI_SOURCE);
    receipt_->bytes = header.bytes;
    receipt_->sent_by = static_cast<AMPI_CallCode>(header.call);
    receipt_->on_completion();
  }

 private:
  Header header_of(MPI_Status& status) const {
    MPI_Count length = 0;
    check(ICC_WITH_LARGE_COUNT(MPI_Get_elements)(&status, MPI_BYTE, &length));
    Header header{};
    if (length >= kHeaderBytes) std::memcpy(&header, words_.bytes(), sizeof header);
    for (const Mode mode : {Mode::active, Mode::tangent, Mode::forward_sweep}) {
      if (header.mode == mode) return header;
    }
    return {Mode::passive, 0, 0, 0, length, 0};
  }

  void check_header(const Header& header, int source) {
    const auto sender = [&] { return "rank " + to_string(source); };
    if (header.mode != mode_) {
      throw UsageError(MPI_ERR_TYPE, sender() + " sent " + describe(header.mode) +
                                         " to a receive of " + describe(mode_) +
                                         "; use the same kind at both ends");
    }
    if (header.bytes > capacity_ || (tangents_ && header.detail > tangents_->bytes())) {
      throw UsageError(MPI_ERR_TRUNCATE, sender() + " sent " + to_string(header.bytes) +
                                             " bytes to a receive of " + to_string(capacity_) +
                                             "; pass a larger count");
    }
    const auto sent_by = static_cast<AMPI_CallCode>(header.call);
    if (mode_ != Mode::passive && is_verifying() && sent_by != sender_named_by(pairing_)) {
      throw UsageError(MPI_ERR_ARG, std::string("the pairing is ") + kPairings[pairing_] + " but " +
                                        sender() + " called " + name_of(sent_by) +
                                        "; name the sender's call");
    }
    if (mode_ != Mode::active) return;
    if (header.bytes < capacity_) active_ = active_.front(header.bytes);
    if (active_.actives() != header.detail || active_.bytes() != header.bytes) {
      throw UsageError(MPI_ERR_TYPE, sender() + " sent " + to_string(header.detail) +
                                         " active elements where this type has " +
                                         to_string(active_.actives()) + "; use matching types");
    }
    if (header.serial != 0 && !is_recording()) {
      throw UsageError(
          MPI_ERR_OTHER,
          sender() + " recorded this message but this rank is not recording; record on both");
    }
  }

  void store_actives(const Header& header, const std::byte* body, int sender) {
    Words scratch;
    const double* const values = active_.unpack(body, scratch);
    if (header.serial == 0) return tool().write(active_.elements(), values);
    record(
        arrival_action(call_ == AMPI_RECV ? AMPI_RECV : AMPI_WAIT, id_of(header, state_, sender)),
        {}, active_.elements(), values);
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

Message::Message(const Transfer& transfer)
    : state_(comm_state_of(transfer.comm)), receipt_(transfer.receipt) {
  if (receipt_ != nullptr) receipt_->is_pending = true;
}

void Message::complete(MPI_Status& /*status*/) {
  if (receipt_ != nullptr) receipt_->on_completion();
}

Message::~Message() {
  if (receipt_ != nullptr) receipt_->is_pending = false;
  if (posting_ != nullptr) posting_->was_waited_for = true;
}

std::unique_ptr<Message> post(const Transfer& transfer, MPI_Request& request) {
  if (transfer.is_receive()) return std::make_unique<Incoming>(transfer, request);
  return std::make_unique<Outgoing>(transfer, request);
}

}  // namespace icc::ampi
