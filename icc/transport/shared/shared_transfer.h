// One send or receive between neighbours.
//
// A short message is a letter. A long one is announced by a letter and goes through a pipe, by
// slots or by single copies. If the sender has no pipe free, it announces that the host will carry
// the message, so a call never waits for another's memory.
#pragma once

#include <cstdint>

#include "icc/transport/payload.h"
#include "icc/transport/route.h"
#include "icc/transport/shared/node.h"

namespace icc::core {

// Throws unless the letter holds, or announces, this many bytes.
void check_length(const Letter& letter, std::int64_t expected, Node& node,
                  const Envelope& envelope);

class SharedTransfer {
 public:
  void prepare(const Payload& payload, const Envelope& envelope, Node& node);

  // Goes no further than `limit`. An idle sender helps with a single copy. Returns whether anything
  // moved.
  bool advance(std::int64_t limit, bool idle);

  bool is_letter() const { return bytes_ <= node_->longest_letter(); }
  std::int64_t done() const { return done_; }
  bool finished() const { return state_ == State::finished; }
  bool is_left_to_host() const { return state_ == State::left_to_host; }

  void abandon() noexcept;

 private:
  enum class State : std::uint8_t {
    unannounced,
    offered,
    copying,
    streaming,
    left_to_host,
    finished
  };

  bool post_letter(std::int64_t limit);
  bool take_letter(std::int64_t limit);
  Announcement announce();
  void accept(const Announcement& announcement);
  bool hear_answer();
  bool copy(bool idle);
  bool stream(std::int64_t limit);
  void finish();

  Payload payload_;
  Envelope envelope_{};
  Node* node_ = nullptr;
  Pipe* pipe_ = nullptr;
  State state_ = State::finished;
  bool sending_ = false;
  std::int64_t bytes_ = 0;
  std::int64_t done_ = 0;
  std::int64_t other_end_ = 0;  // How far it was when last seen.
  std::uintptr_t remote_ = 0;   // Its buffer.
};

}  // namespace icc::core
