#include "icc/adjoint/message_actions.h"

#include <algorithm>
#include <utility>

#include "icc/adjoint/errors.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

enum class Direction : std::uint8_t { forward, backward };

int tag_for(Link link, Direction direction) {
  const std::uint64_t serials = (session().highest_tag - 1) / 2;
  return 1 + 2 * static_cast<int>(link.serial % serials) + static_cast<int>(direction);
}

// Tags wrap, so the first word repeats the serial number.
void send_along(Link link, Direction direction, int width, const double* numbers) {
  Words words(1 + link.actives * width);
  words.data()[0] = static_cast<double>(link.serial);
  std::copy_n(numbers, link.actives * width, words.data() + 1);
  session().sweep_sends.send(std::move(words), link.peer, tag_for(link, direction),
                             session().channel);
}

void receive_along(Link link, Direction direction, int width, double* numbers) {
  const Words words(1 + link.actives * width);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  int length = 0;
  check(MPI_Irecv(words.data(), message_length(words), MPI_DOUBLE, link.peer,
                  tag_for(link, direction), session().channel, &request));
  await(request, &status);
  check(MPI_Get_count(&status, MPI_DOUBLE, &length));
  if (length != words.size() || words.data()[0] != static_cast<double>(link.serial)) {
    throw Failure(
        MPI_ERR_OTHER,
        "world rank " + std::to_string(link.peer) +
            " is in another sweep; sweep the same recording with the same width on all ranks");
  }
  std::copy_n(words.data() + 1, link.actives * width, numbers);
}

class PostedAction : public Action {
 public:
  PostedAction(AMPI_CallCode call, std::shared_ptr<const Posting> posting)
      : Action(call), posting_(std::move(posting)) {}

  bool is_pending() const override { return posting_ != nullptr && !posting_->was_waited_for; }

  void reverse(int /*width*/, const double* /*outputs*/, double* /*inputs*/) override {
    if (!is_pending()) return;
    throw Failure(MPI_ERR_PENDING,
                  "the request " + describe_unwaited(posting_->peer, posting_->tag));
  }

 private:
  std::shared_ptr<const Posting> posting_;
};

class SendAction : public PostedAction {
 public:
  SendAction(AMPI_CallCode call, Link link, std::shared_ptr<const Posting> posting)
      : PostedAction(call, std::move(posting)), link_(link) {}

  void reverse(int width, const double* outputs, double* inputs) override {
    PostedAction::reverse(width, outputs, inputs);
    receive_along(link_, Direction::backward, width, inputs);
  }
  void tangent(int width, const double* inputs, double* /*outputs*/) override {
    send_along(link_, Direction::forward, width, inputs);
  }

 private:
  Link link_;
};

class ArrivalAction : public Action {
 public:
  ArrivalAction(AMPI_CallCode call, Link link) : Action(call), link_(link) {}

  void reverse(int width, const double* outputs, double* /*inputs*/) override {
    send_along(link_, Direction::backward, width, outputs);
  }
  void tangent(int width, const double* /*inputs*/, double* outputs) override {
    receive_along(link_, Direction::forward, width, outputs);
  }

 private:
  Link link_;
};

}  // namespace

std::string describe_unwaited(int peer, int tag) {
  return "with " + (peer == MPI_ANY_SOURCE ? "any rank" : "rank " + std::to_string(peer)) +
         " and " + (tag == MPI_ANY_TAG ? "any tag" : "tag " + std::to_string(tag)) +
         " was never waited for; call AMPI_Wait on it";
}

std::unique_ptr<Action> send_action(AMPI_CallCode code, Link link,
                                    std::shared_ptr<const Posting> posting) {
  return std::make_unique<SendAction>(code, link, std::move(posting));
}

std::unique_ptr<Action> irecv_action(std::shared_ptr<const Posting> posting) {
  return std::make_unique<PostedAction>(AMPI_IRECV, std::move(posting));
}

std::unique_ptr<Action> arrival_action(AMPI_CallCode code, Link link) {
  return std::make_unique<ArrivalAction>(code, link);
}

}  // namespace icc::ampi
