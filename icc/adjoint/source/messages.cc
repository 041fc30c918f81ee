// The point-to-point calls of a transformed program.
//
// A message's adjoint travels back between the reverse of its wait and the reverse of its start,
// just as the message travelled between its start and its wait. So the reverse sweep waits only
// where the forward one might have, and a long adjoint needs no copy.
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "ampi/ampi.h"
#include "icc/adjoint/point_to_point.h"
#include "icc/adjoint/source/stack.h"

namespace icc::ampi {
namespace {

// A shorter adjoint is sent from a copy. That costs little, and cannot block even in a program
// which relies on MPI to buffer its sends.
constexpr std::int64_t kLongestCopiedAdjoint = (64 << 10) / sizeof(double);

CallSignature signature_of(const char* function, const Transfer& transfer, const Reals& reals) {
  const bool receives = transfer.is_receive();
  return {function,
          {{{"count", transfer.data.count},
            type_argument(reals),
            {receives ? "source" : "destination", transfer.peer,
             receives && transfer.peer == MPI_ANY_SOURCE},
            {"tag", transfer.tag, receives && transfer.tag == MPI_ANY_TAG}}}};
}

class MessageCall;

struct WaitCall : ForwardCall {
  using ForwardCall::ForwardCall;
  std::vector<std::shared_ptr<MessageCall>> messages;
};

constinit WaitCall* current_wait = nullptr;

class MessageCall : public ForwardCall,
                    public Receipt,
                    public std::enable_shared_from_this<MessageCall> {
 public:
  MessageCall(const char* function, const Transfer& transfer,
              const std::shared_ptr<const Reals>& reals)
      : ForwardCall(signature_of(function, transfer, *reals), comm_state_of(transfer.comm)),
        reals_(reals),
        buffer_(transfer.data.buffer),
        count_(transfer.data.count),
        is_receive_(transfer.is_receive()),
        has_request_(transfer.has_request()) {}

  void on_completion() override {
    if (!has_request_) return;
    if (current_wait == nullptr) {
      throw UsageError(MPI_ERR_REQUEST, std::string("the request is from ") + signature.function +
                                            ", whose reverse would have no wait to start it; wait "
                                            "with FW_AMPI_Wait, in the same sweep");
    }
    current_wait->messages.push_back(shared_from_this());
  }

  // Null unless the reverse of its wait needs it.
  void* turned_adjoint() const {
    return is_receive_ && bytes > 0 ? adjoint_of(buffer_, "the buffer of FW_AMPI_Irecv") : nullptr;
  }

  // Its datatype would then lead to the values.
  void refuse_bottom() const {
    if (!is_receive_ || bytes == 0 || buffer_ != MPI_BOTTOM) return;
    throw UsageError(MPI_ERR_BUFFER,
                     "an Irecv at MPI_BOTTOM has no adjoint buffer; pass the address of the first "
                     "field, and a datatype that is relative to it");
  }

  // The reverse of its wait, which names no datatype.
  void start(void* adjoint) {
    if (is_receive_) return start_sending(adjoint, *reals_);
    receive_.emplace(*id, Direction::backward, count_ * reals_->count);
  }

  void check_adjoint(const CallSignature& reverse, void* adjoint, const Reals& reals) const {
    if (is_pending) refuse_mismatch(reverse, "FW_AMPI_Wait has not completed that in this sweep");
    if (reals.count > reals_->count) refuse_mismatch(reverse, "its datatype has more real numbers");
    if (!sent_ || sent_->size() == 0) return;
    if (adjoint != sent_from_)
      refuse_mismatch(reverse, "its buffer is not the adjoint that was named for the wait");
    if (reals.runs != reals_->runs || reals.extent != reals_->extent)
      refuse_mismatch(reverse, "the adjoint of an Irecv must be laid out as its buffer is");
  }

  // The reverse of its start.
  void finish(void* adjoint, const Reals& reals) {
    if (!id) return;  // It was passive, or had no peer.
    if (is_receive_) {
      if (!sent_) start_sending(adjoint, reals);
      if (send_) send_->wait();
      return sent_->zero();
    }
    if (!receive_) start(adjoint);
    RealArray adjoints;
    adjoints.append(adjoint, reals, count_ * reals.count);
    adjoints.add(receive_->wait(adjoints.size()));
  }

 private:
  void start_sending(void* adjoint, const Reals& reals) {
    const bool is_alike = reals.count == reals_->count;
    const std::int64_t length =
        is_alike ? reals_->in_front(bytes) : bytes / reals_->size * reals.count;
    RealArray& adjoints = sent_.emplace();
    adjoints.append(sent_from_ = adjoint, reals, length);
    // A Bsend did not wait for its receive, so the reverse of that must not wait for it either.
    if (sent_by != AMPI_BSEND && adjoints.in_place() != nullptr && length > kLongestCopiedAdjoint &&
        length <= std::numeric_limits<int>::max()) {
      send_.emplace(*id, Direction::backward, adjoints.in_place(), static_cast<int>(length));
    } else {
      send_copy(*id, Direction::backward, length, [&](double* copy) { adjoints.copy_to(copy); });
    }
  }

  std::shared_ptr<const Reals> reals_;
  const void* buffer_;
  int count_;
  bool is_receive_;
  bool has_request_;

  void* sent_from_ = nullptr;
  std::optional<RealArray> sent_;
  std::optional<SweepSend> send_;
  std::optional<SweepReceive> receive_;
};

template <typename Result>
int forward(const char* function, Transfer transfer, Result* result) {
  return guarded(function, transfer.comm, [&] {
    session();
    transfer.data.type = plain_numbers_type(transfer.data.type);
    const std::shared_ptr<const Reals>& reals = reals_of(transfer.data.type);
    auto call = std::make_shared<MessageCall>(function, transfer, reals);
    if (reals->count > 0) transfer.receipt = call;
    perform(transfer, result);
    push(std::move(call));
  });
}

int reverse(const char* function, Transfer transfer) {
  return in_reverse(function, [&] {
    transfer.data.type = plain_numbers_type(transfer.data.type);
    const Reals& reals = *reals_of(transfer.data.type);
    const CallSignature signature = signature_of(function, transfer, reals);
    const auto call = matching<MessageCall>(signature, transfer.comm);
    if (call->id) transfer.data.bytes();
    call->check_adjoint(signature, transfer.data.buffer, reals);
    pop();
    call->finish(transfer.data.buffer, reals);
  });
}

CallSignature wait_signature(const char* function, int count) {
  return {function, {{{"count", count}}}};
}

// body() waits, and returns a code. What it has completed needs its reverse even if it fails.
template <typename Body>
int forward_wait(const char* function, int count, Body body) {
  std::shared_ptr<WaitCall> call;
  const int code = guarded(function, MPI_COMM_WORLD, [&] {
    push(call = std::make_shared<WaitCall>(wait_signature(function, count), nullptr));
  });
  if (code != MPI_SUCCESS) return code;
  current_wait = call.get();
  const int result = body();
  current_wait = nullptr;
  return result;
}

int reverse_wait(const char* function, int count, std::optional<void*> named = {}) {
  return in_reverse(function, [&] {
    const auto call = matching<WaitCall>(wait_signature(function, count));
    std::vector<void*> adjoints;
    for (const auto& message : call->messages) {
      message->refuse_bottom();
      adjoints.push_back(named ? *named : message->turned_adjoint());
    }
    pop();
    for (std::size_t index = adjoints.size(); index-- > 0;)
      call->messages[index]->start(adjoints[index]);
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

#define ICC_TRANSFER(Name, suffix, call, Pairing, more, result)                                 \
  int FW_AMPI_##Name##suffix(void* buf, int count, MPI_Datatype datatype, int peer, int tag,    \
                             Pairing pairing, MPI_Comm comm ICC_LIST more) {                    \
    return forward("FW_AMPI_" #Name, {call, {buf, count, datatype}, peer, tag, pairing, comm},  \
                   result);                                                                     \
  }                                                                                             \
  int BW_AMPI_##Name##suffix(void* buf, int count, MPI_Datatype datatype, int peer, int tag,    \
                             Pairing pairing, MPI_Comm comm ICC_LIST more) {                    \
    return reverse("BW_AMPI_" #Name, {call, {buf, count, datatype}, peer, tag, pairing, comm}); \
  }

#define ICC_WAIT(Name, suffix, parameters, count, body, named)  \
  int FW_AMPI_##Name##suffix parameters {                       \
    const char* const function = "FW_AMPI_" #Name;              \
    return forward_wait(function, count, [&] { return body; }); \
  }                                                             \
  int BW_AMPI_##Name##suffix parameters { return reverse_wait("BW_AMPI_" #Name, count, named); }

#define ICC_WAITS(suffix, Request)                                                       \
  ICC_WAIT(Wait, suffix, (Request * request, MPI_Status * status), 1,                    \
           wait(function, request, status), {})                                          \
  ICC_WAIT(Wait_ST, suffix, (Request * request, void* buf, MPI_Status* status), 1,       \
           wait(function, request, status), buf)                                         \
  ICC_WAIT(Waitall, suffix, (int count, Request* requests, MPI_Status* statuses), count, \
           wait_all(function, count, requests, statuses), {})                            \
  ICC_WAIT(Awaitall, suffix, (int count, Request* requests, MPI_Status*), count,         \
           check_requests(function, count, requests), {})

// The two directions of a call have the same parameters, and each uses only some.
#pragma GCC diagnostic ignored "-Wunused-parameter"

AMPI_BEGIN_DECLARATIONS

ICC_TRANSFERS(ICC_TRANSFER)
ICC_WAITS(, AMPI_Request)
ICC_WAITS(_by_handle, MPI_Request)

AMPI_END_DECLARATIONS
