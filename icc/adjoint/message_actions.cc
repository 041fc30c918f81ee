#include "icc/adjoint/message_actions.h"

#include <algorithm>
#include <utility>

#include "icc/adjoint/errors.h"

namespace icc::ampi {
namespace {

void send_along(const MessageId& id, Direction direction, int width, const double* numbers) {
  send_copy(id, direction, id.actives * width,
            [&](double* copy) { std::copy_n(numbers, id.actives * width, copy); });
}

void receive_along(const MessageId& id, Direction direction, int width, double* numbers) {
  const std::int64_t length = id.actives * width;
  std::copy_n(SweepReceive(id, direction, length).wait(length), length, numbers);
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
      : PostedAction(call, std::move(posting)), id_(std::move(id)) {}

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
  ArrivalAction(AMPI_CallCode call, MessageId id) : Action(call), id_(std::move(id)) {}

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
  return std::make_unique<SendAction>(code, std::move(id), std::move(posting));
}

std::unique_ptr<Action> irecv_action(std::shared_ptr<const PostedRequest> posting) {
  return std::make_unique<PostedAction>(AMPI_IRECV, std::move(posting));
}

std::unique_ptr<Action> arrival_action(AMPI_CallCode code, MessageId id) {
  return std::make_unique<ArrivalAction>(code, std::move(id));
}

}  // namespace icc::ampi
