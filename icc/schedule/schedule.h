// What one rank does in a call: steps on its buffers. In a plan, offsets and lengths count leaves,
// so that it serves every length. A Binding turns them into bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace icc::core {

inline constexpr int kMaxLanes = 12;  // One for each link of a node of the largest torus.

enum class Action : std::uint8_t { send, receive, reduce, copy };
enum class Buffer : std::uint8_t { input, output, scratch };

struct Place {
  Buffer buffer = Buffer::scratch;
  std::int64_t offset = 0;

  Place operator+(std::int64_t length) const { return {buffer, offset + length}; }
  bool operator==(const Place&) const = default;
};

// A contiguous part of a step. A send reads `from` and a receive writes `to`; a copy does both, and
// so does a reduce, which combines `from` with what arrives.
struct Piece {
  std::int64_t start;  // Within the step.
  std::int64_t length;
  Place from;
  Place to;

  // A strided piece stands for so many, one after another in the step. No epilogue has any.
  std::int64_t repeats = 1;
  std::int64_t from_stride = 0;
  std::int64_t to_stride = 0;

  Piece repeat(std::int64_t index) const {
    return {start + index * length, length, from + index * from_stride, to + index * to_stride};
  }
  bool operator==(const Piece&) const = default;
};

struct Step {
  Action action;
  bool peer_is_left = false;  // The operand order of a reduce.
  bool trailed = false;       // Whether a later step trails this one.
  bool paced = false;  // A send that should not be buffered, as the next would then share its link.
  bool exchanges = false;       // Whether its round both sends and receives.
  bool bypasses_cache = false;  // The transport sets this, once the step has its bytes.
  bool fans_out = false;        // A send of the same data as the send before it.
  int peer = 0;

  // A relay is a reduce whose result only goes to this rank, in the next round's one send. So it
  // need not be stored.
  int relays_to = -1;

  std::int64_t length = 0;
  std::int64_t segment = 0;  // Of a pipeline, in bytes. With 0 the transport cuts as it likes.
  int first_piece = 0;
  int piece_count = 0;

  // The step touches no byte until these steps of its round, [begin, end), have passed that byte.
  int trails_begin = 0;
  int trails_end = 0;

  // A copy that combines is a local reduce: what would arrive lies at this offset of scratch.
  std::int64_t operand = -1;

  bool combines() const { return operand >= 0; }

  // Of a send. A reduction is best made from the slots, and a pipeline must move bit by bit.
  bool suits_single_copy(bool is_of_reduction) const {
    return segment == 0 && trails_end == 0 && !trailed && (!is_of_reduction || exchanges);
  }
};

// Rounds that run one after another. Between two ranks, a lane's messages match in order.
struct Lane {
  std::vector<Step> steps;
  std::vector<Piece> pieces;
  std::vector<int> round_starts{0};  // Indices into `steps`, and its size last.

  int rounds() const { return static_cast<int>(round_starts.size()) - 1; }

  std::span<const Step> round(int index) const {
    return {steps.data() + round_starts[index], steps.data() + round_starts[index + 1]};
  }

  void clear() {
    steps.clear();
    pieces.clear();
    round_starts.resize(1);
  }

  std::span<const Piece> pieces_of(const Step& step) const {
    return std::span(pieces).subspan(step.first_piece, step.piece_count);
  }
};

// Lanes that advance independently.
struct Schedule {
  std::vector<Lane> lanes;
  std::optional<Lane> epilogue;  // Local copies, once all lanes have ended.
  std::int64_t scratch = 0;      // Its length.
};

// A long call repeats its schedule over chunks, which bounds its scratch. A chunk is a window on
// the vector, or on each block. However many blocks there are, it is not so small that latency
// rules.
inline constexpr std::int64_t kNoChunks = std::numeric_limits<std::int64_t>::max();
inline constexpr int kMostBlocksPerChunk = 32;

inline std::int64_t longest_window(std::int64_t chunk_bytes, std::int64_t blocks) {
  return chunk_bytes / std::clamp<std::int64_t>(blocks, 1, kMostBlocksPerChunk);
}

struct CallPlan {
  Schedule schedule{};
  int rank = 0;
  int ranks = 1;
  int parts = 1;  // The leaves of each rank's block, or of each lane's share of one vector.
  std::int64_t chunk_bytes = kNoChunks;
  std::int64_t uniform_up_to = -1;  // Up to this Shape::bytes, every leaf has just so many.
  std::string_view algorithm{};     // Its name in the catalogue.
  std::string composition{};

  std::int64_t bytes_held() const;  // Of memory.
};

}  // namespace icc::core
