// Random calls that move data. The host's Ialltoallw, which can express each, says what is right.
#include <numeric>

#include "tests/backend/draws.h"

namespace icc::test {
namespace {

enum class Pattern : std::uint8_t { kBcast, kGather, kScatter, kAllgather, kAlltoall };
enum class Form : std::uint8_t { kRegular, kV, kW };

struct Movement {
  Pattern pattern;
  Form form;
};

constexpr Movement kAll[kMovements] = {
    {Pattern::kBcast, Form::kRegular}, {Pattern::kGather, Form::kRegular},
    {Pattern::kGather, Form::kV},      {Pattern::kScatter, Form::kRegular},
    {Pattern::kScatter, Form::kV},     {Pattern::kAllgather, Form::kRegular},
    {Pattern::kAllgather, Form::kV},   {Pattern::kAlltoall, Form::kRegular},
    {Pattern::kAlltoall, Form::kV},    {Pattern::kAlltoall, Form::kW}};

struct Block {
  int count = 0;
  int displacement = 0;  // In extents.
  int bytes = 0;         // The same, in bytes.
  MPI_Datatype type = MPI_UNSIGNED;
};

// The send or the receive arguments.
struct Side {
  Memory memory;
  std::vector<Block> blocks;
};

// Blocks of these many words. The v and w forms put them in any order, with gaps between.
Side draw_side(Dice& dice, const std::vector<int>& lengths, Form form, int grain) {
  const auto suits = grain == 1 ? +[](int width) { return width == 1; } : +[](int) { return true; };
  const int size = static_cast<int>(lengths.size());
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (int i = 1; form != Form::kRegular && i < size; ++i)
    std::swap(order[i], order[dice.below(i + 1)]);

  std::vector<Block> blocks(size);
  const Layout* layout = &dice.layout(suits);
  int end = 0;
  for (const int i : order) {
    if (form == Form::kW) {
      layout = &dice.layout(suits);
      end += kOverhang;
    }
    if (form != Form::kRegular) end += dice.below(3) * layout->extent;
    blocks[i] = {lengths[i] / layout->width(), end / layout->extent, end * int{sizeof(Word)},
                 layout->type};
    end += blocks[i].count * layout->extent;
  }
  return {Memory(dice, end), blocks};
}

// A side as MPI's arguments. Unless they are set they hold junk, as ignored arguments may.
template <class Count, class Offset>
struct Arguments {
  Arguments() = default;
  Arguments(Word* base, const std::vector<Block>& blocks, Form form)
      : buffer(base), count(blocks[0].count), type(blocks[0].type) {
    for (const Block& block : blocks) {
      counts.push_back(block.count);
      offsets.push_back(form == Form::kW ? block.bytes : block.displacement);
      types.push_back(block.type);
    }
  }

  void* buffer = nullptr;
  Count count = -77;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  std::vector<Count> counts;
  std::vector<Offset> offsets;
  std::vector<MPI_Datatype> types;
};

class Case {
 public:
  Case(Movement movement, Draw& draw)
      : pattern_(movement.pattern), form_(movement.form), draw_(draw) {
    const int grain = draw.shared.flip() ? 1 : kCommonWidth;
    const auto lengths = draw_lengths(grain);
    std::vector<int> sent(draw.size);
    std::vector<int> received(draw.size);
    for (int peer = 0; peer < draw.size; ++peer) {
      sent[peer] = lengths[draw.rank][peer];
      received[peer] = lengths[peer][draw.rank];
    }
    if (!sends_many()) sent = {sent[draw.root]};
    if (!receives_many()) received = {received[draw.root]};
    send_ = draw_side(draw.own, sent, sends_many() ? form_ : Form::kRegular, grain);
    receive_ = draw_side(draw.own, received, receives_many() ? form_ : Form::kRegular, grain);

    // In place, one buffer serves both sides.
    if (in_place() && pattern_ == Pattern::kScatter) receive_.blocks[0].count = 0;
    if (in_place() && pattern_ != Pattern::kScatter) {
      send_ = receive_;
      if (receives_many() && !sends_many()) send_.blocks = {receive_.blocks[draw.rank]};
    }
  }

  Outcome run() {
    const Words expected = joined(send_.memory, ask_host());
    const int status = draw_.large_counts ? call_large() : call<int, int>();
    return {status, joined(send_.memory, receive_.memory), expected};
  }

 private:
  [[nodiscard]] bool sends_many() const {
    return pattern_ == Pattern::kScatter || pattern_ == Pattern::kAlltoall;
  }
  [[nodiscard]] bool receives_many() const {
    return pattern_ != Pattern::kScatter && pattern_ != Pattern::kBcast;
  }
  [[nodiscard]] bool sends(int rank) const { return receives_many() || rank == draw_.root; }
  [[nodiscard]] bool receives(int rank) const {
    return pattern_ != Pattern::kGather || rank == draw_.root;
  }
  [[nodiscard]] bool in_place() const {
    return (draw_.in_place || pattern_ == Pattern::kBcast) && sends(draw_.rank) &&
           receives(draw_.rank);
  }

  static Words joined(const Memory& first, const Memory& second) {
    Words words = first.words;
    words.insert(words.end(), second.words.begin(), second.words.end());
    return words;
  }

  // The words that go from each rank to each.
  std::vector<std::vector<int>> draw_lengths(int grain) {
    std::vector lengths(draw_.size, std::vector<int>(draw_.size));
    for (int from = 0; from < draw_.size; ++from) {
      for (int to = 0; to < draw_.size; ++to) {
        int& length = lengths[from][to];
        length = draw_.length() * grain;
        if (form_ == Form::kRegular) {
          length = lengths[0][0];
        } else if (!sends_many()) {
          length = lengths[from][0];
        } else if (pattern_ == Pattern::kAlltoall && draw_.in_place && to < from) {
          length = lengths[to][from];
        }
      }
    }
    return lengths;
  }

  Memory ask_host() {
    std::vector<Block> out(draw_.size);
    std::vector<Block> in(draw_.size);
    for (int peer = 0; peer < draw_.size; ++peer) {
      if (peer == draw_.rank && in_place()) continue;
      if (sends(draw_.rank) && receives(peer)) out[peer] = send_.blocks[sends_many() ? peer : 0];
      if (sends(peer) && receives(draw_.rank))
        in[peer] = receive_.blocks[receives_many() ? peer : 0];
    }
    Memory result = receive_.memory;
    const Arguments<int, int> s(send_.memory.base(), out, Form::kW);
    const Arguments<int, int> r(result.base(), in, Form::kW);
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Ialltoallw(s.buffer, s.counts.data(), s.offsets.data(), s.types.data(), r.buffer,
                    r.counts.data(), r.offsets.data(), r.types.data(), draw_.comm, &request);
    host_wait(request);
    return result;
  }

  int call_large() {
#if MPI_VERSION >= 4
    return call<MPI_Count, MPI_Aint>();
#else
    return MPI_ERR_UNSUPPORTED_OPERATION;
#endif
  }

  template <class Count, class Offset>
  int call() {
    Arguments<Count, Offset> s;
    Arguments<Count, Offset> r;
    if (sends(draw_.rank)) s = {send_.memory.base(), send_.blocks, form_};
    if (receives(draw_.rank)) r = {receive_.memory.base(), receive_.blocks, form_};
    if (in_place()) {
      auto& ignored = pattern_ == Pattern::kScatter ? r : s;
      ignored = Arguments<Count, Offset>();
      ignored.buffer = MPI_IN_PLACE;
    }
    const int root = draw_.root;
    MPI_Comm comm = draw_.comm;
    const bool regular = form_ == Form::kRegular;
    const Count* counts = (receives_many() ? r : s).counts.data();
    const Offset* offsets = (receives_many() ? r : s).offsets.data();
    switch (pattern_) {
      case Pattern::kBcast:
        return ICC_FORM(Bcast, bcast)(r.buffer, r.count, r.type, root, comm);
      case Pattern::kGather:
        return regular ? ICC_FORM(Gather, gather)(s.buffer, s.count, s.type, r.buffer, r.count,
                                                  r.type, root, comm)
                       : ICC_FORM(Gatherv, gatherv)(s.buffer, s.count, s.type, r.buffer, counts,
                                                    offsets, r.type, root, comm);
      case Pattern::kScatter:
        return regular ? ICC_FORM(Scatter, scatter)(s.buffer, s.count, s.type, r.buffer, r.count,
                                                    r.type, root, comm)
                       : ICC_FORM(Scatterv, scatterv)(s.buffer, counts, offsets, s.type, r.buffer,
                                                      r.count, r.type, root, comm);
      case Pattern::kAllgather:
        return regular ? ICC_FORM(Allgather, allgather)(s.buffer, s.count, s.type, r.buffer,
                                                        r.count, r.type, comm)
                       : ICC_FORM(Allgatherv, allgatherv)(s.buffer, s.count, s.type, r.buffer,
                                                          counts, offsets, r.type, comm);
      case Pattern::kAlltoall:
        break;
    }
    if (regular)
      return ICC_FORM(Alltoall, alltoall)(s.buffer, s.count, s.type, r.buffer, r.count, r.type,
                                          comm);
    if (form_ == Form::kV) {
      return ICC_FORM(Alltoallv, alltoallv)(s.buffer, s.counts.data(), s.offsets.data(), s.type,
                                            r.buffer, counts, offsets, r.type, comm);
    }
    return ICC_FORM(Alltoallw, alltoallw)(s.buffer, s.counts.data(), s.offsets.data(),
                                          s.types.data(), r.buffer, counts, offsets, r.types.data(),
                                          comm);
  }

  Pattern pattern_;
  Form form_;
  Draw& draw_;
  Side send_;
  Side receive_;
};

}  // namespace

Outcome try_movement(int index, Draw& draw) { return Case(kAll[index], draw).run(); }

}  // namespace icc::test
