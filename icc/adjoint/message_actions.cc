#include "icc/adjoint/message_actions.h"

#include <algorithm>
#include <utility>

#include "icc/adjoint/errors.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

enum class Direction : std::uint8_t { forward, backward };

int tag_for(MessageId id, Direction direction) {
  const std::uint64_t serials = (session().highest_tag - 1) / 2;
  return 1 + 2 * static_cast<int>(id.serial % serials) + static_cast<int>(direction);
}

// Tags wrap, so the first word repeats the serial number.
void send_along(MessageId id, Direction direction, int width, const double* numbers) {
  Words words(1 + id.actives * width);
  words.data()[0] = static_cast<double>(id.serial);
  std::copy_n(numbers, id.actives * width, words.data() + 1);
  session().sweep_sends.send(std::move(words), id.peer, tag_for(id, direction), session().channel);
}

void receive_along(MessageId id, Direction direction, int width, double* numbers) {
  const Words words(1 + id.actives * width);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  int length = 0;
  check(MPI_Irecv(words.data(), message_length(words), MPI_DOUBLE, id.peer, tag_for(id, direction),
                  session().channel, &request));
  await(request, &status);
  check(MPI_Get_count(&status, MPI_DOUBLE, &length));
  if (length != words.size() || words.data()[0] != static_cast<double>(id.serial)) {
    throw UsageError(
        MPI_ERR_OTHER,
        "world rank " + std::to_string(id.peer) +
            " is in another sweep; sweep the same recording with the same width on all ranks");
  }
  std::copy_n(words.data() + 1, id.actives * width, numbers);
}

class PostedAction : public Action {
 public:
  PostedAction(AMPI_CallCode call, std::shared_ptr<const PostedRequest> posting)
      : Action(call), posting_(std::move(posting)) {}

  bool is_pending() const override { return posting_ != nullptr && !posting_->was_waited_for; }

  void reverse(int /*width*/, const double* /*outputs*/, double* /*inputs*/) override {
    if (!is_pending()) return;
    throw UsageError(MPI_ERR_PENDING,
                     "the request " + describe_unwaited(posting_->peer, posting_->tag));
  }

 private:
  std::shared_ptr<const PostedRequest> posting_;
};

class SendAction : public PostedAction {
 public:
  SendAction(AMPI_CallCode call, MessageId id, std::shared_ptr<const PostedRequest> posting)
      : PostedAction(call, std::move(posting)), id_(id) {}

  void reverse(int width, const double* outputs, double* inputs) override {
    PostedAction::reverse(width, outputs, inputs);
    receive_along(id_, Direction::backward, width, inputs);
  }
  void tangent(int width, const double* inputs, double* /*outputs*/) override {
    send_along(id_, Direction::forward, width, inputs);
  }

 private:
  MessageId id_;
};

class ArrivalAction : public Action {
 public:
  ArrivalAction(AMPI_CallCode call, MessageId id) : Action(call), id_(id) {}

  void reverse(int width, const double* outputs, double* /*inputs*/) override {
    send_along(id_, Direction::backward, width, outputs);
  }
  void tangent(int width, const double* /*inputs*/, double* outputs) override {
    receive_along(id_, Direction::forward, width, outputs);
  }

 private:
  MessageId id_;
};

}  // namespace

std::string describe_unwaited(int peer, int tag) {
  return "with " + (peer == MPI_ANY_SOURCE ? "any rank" : "rank " + std::to_string(peer)) +
         " and " + (tag == MPI_ANY_TAG ? "any tag" : "tag " + std::to_string(tag)) +
         " was never waited for; call AMPI_Wait on it";
}

std::unique_ptr<Action> send_action(AMPI_CallCode code, MessageId id,
                                    std::shared_ptr<const PostedRequest> posting) {
  return std::make_unique<SendAction>(code, id, std::move(posting));
}

std::unique_ptr<Action> irecv_action(std::shared_ptr<const PostedRequest> posting) {
  return std::make_unique<PostedAction>(AMPI_IRECV, std::move(posting));
}

std::unique_ptr<Action> arrival_action(AMPI_CallCode code, MessageId id) {
  return std::make_unique<ArrivalAction>(code, id);
}

}  // namespace icc::ampi
