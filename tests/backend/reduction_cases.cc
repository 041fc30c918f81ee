// Random reductions. Each rank works out its result serially, in rank order: the host is no oracle.
#include <array>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "tests/backend/draws.h"

namespace icc::test {
namespace {

enum class Kind : std::uint8_t { kReduce, kAllreduce, kScatterBlock, kScatter, kScan, kExscan };

// Operators take their operands as `arity` words each, and leave the result in the right one.
using Combine = void (*)(const Word* left, Word* right);

struct Operator {
  MPI_Op op;
  Combine combine;
  int arity = 1;
  Word mask = ~Word{0};  // Of the bits that operands use.
  bool predefined = true;
};

template <class Function>
void apply(const Word* left, Word* right) {
  *right = static_cast<Word>(Function()(*left, *right));
}

template <class Better>
void keep(const Word* left, Word* right) {
  if (Better()(*left, *right)) *right = *left;
}

template <class Better>
void keep_located(const Word* left, Word* right) {
  if (Better()(left[0], right[0]) || (left[0] == right[0] && left[1] < right[1])) {
    std::copy_n(left, 2, right);
  }
}

// Composes two maps x -> x * scale + value, which does not commute. Odd scales lose nothing.
void compose(const Word* left, Word* right) {
  const Word scale = right[1] | 1;
  right[0] += left[0] * scale;
  right[1] = (left[1] | 1) * scale;
}

template <Combine kCombine, int kArity>
void user_function(void* in, void* inout, int* count, MPI_Datatype* type) {
  const auto layout = std::ranges::find(layouts(), *type, &Layout::type);
  if (layout == layouts().end()) std::abort();  // An operator is owed the caller's own handle.
  for (int first = 0; first < *count * layout->width(); first += kArity) {
    std::array<Word, kArity> left{};
    std::array<Word, kArity> right{};
    for (int i = 0; i < kArity; ++i) {
      left[i] = static_cast<Word*>(in)[layout->place(first + i)];
      right[i] = static_cast<Word*>(inout)[layout->place(first + i)];
    }
    kCombine(left.data(), right.data());
    for (int i = 0; i < kArity; ++i) static_cast<Word*>(inout)[layout->place(first + i)] = right[i];
  }
}

template <Combine kCombine, int kArity>
Operator user_operator(bool commutes) {
  Operator made{MPI_OP_NULL, kCombine, kArity, ~Word{0}, false};
  MPI_Op_create(user_function<kCombine, kArity>, commutes ? 1 : 0, &made.op);
  return made;
}

const Operator& draw_operator(Dice& dice) {
  static const std::vector<Operator> predefined = {
      {MPI_SUM, apply<std::plus<>>},
      {MPI_PROD, apply<std::multiplies<>>},
      {MPI_MIN, keep<std::less<>>},
      {MPI_MAX, keep<std::greater<>>},
      {MPI_BAND, apply<std::bit_and<>>},
      {MPI_BOR, apply<std::bit_or<>>},
      {MPI_BXOR, apply<std::bit_xor<>>},
      {MPI_LAND, apply<std::logical_and<>>, 1, 1},
      {MPI_LOR, apply<std::logical_or<>>, 1, 1},
      {MPI_LXOR, apply<std::not_equal_to<>>, 1, 1},
      {MPI_MINLOC, keep_located<std::less<>>, 2, 3},
      {MPI_MAXLOC, keep_located<std::greater<>>, 2, 3}};
  static const std::vector<Operator> users = {user_operator<apply<std::plus<>>, 1>(true),
                                              user_operator<compose, 2>(false)};
  return dice.pick(dice.flip() ? predefined : users);
}

Layout draw_layout(Dice& dice, const Operator& op) {
  if (op.predefined) return op.arity == 1 ? layouts()[0] : Layout{MPI_2INT, {0, 1}, 2};
  return dice.layout(op.arity == 1 ? +[](int) { return true; }
                                   : +[](int width) { return width % 2 == 0; });
}

class Case {
 public:
  Case(Kind kind, Draw& draw) : kind_(kind), draw_(draw), counts_(draw.size, draw.length()) {
    if (kind == Kind::kScatter) std::ranges::generate(counts_, [&draw] { return draw.length(); });
    const int total = scatters() ? std::reduce(counts_.begin(), counts_.end()) : counts_[0];
    for (int rank = 0; rank < draw.size; ++rank) {
      Words& input = inputs_.emplace_back(total * layout_.width());
      std::ranges::generate(input, [this] { return draw_.shared.word() & op_.mask; });
    }
    send_ = Memory(draw.own, total * layout_.extent);
    receive_ = Memory(draw.own, total * layout_.extent);
    store(inputs_[draw.rank], in_place() ? receive_ : send_);
  }

  Outcome run() {
    const Words sent = send_.words;
    Memory expected = receive_;
    const int status = draw_.large_counts ? call_large() : call<int>();
    if (scatters() && in_place()) {
      // MPI does not say what becomes of the input beyond the result.
      for (int i = 0; i < std::ssize(inputs_[0]); ++i) {
        expected.base()[layout_.place(i)] = receive_.base()[layout_.place(i)];
      }
    }
    store(reference(), expected);
    Outcome outcome{status, receive_.words, expected.words};
    outcome.actual.insert(outcome.actual.end(), send_.words.begin(), send_.words.end());
    outcome.expected.insert(outcome.expected.end(), sent.begin(), sent.end());
    return outcome;
  }

 private:
  [[nodiscard]] bool scatters() const {
    return kind_ == Kind::kScatter || kind_ == Kind::kScatterBlock;
  }
  [[nodiscard]] bool receives() const { return kind_ != Kind::kReduce || draw_.rank == draw_.root; }
  [[nodiscard]] bool in_place() const { return draw_.in_place && receives(); }

  void store(const Words& words, Memory& memory) const {
    for (int i = 0; i < std::ssize(words); ++i) memory.base()[layout_.place(i)] = words[i];
  }

  [[nodiscard]] Words reference() const {
    int ranks = draw_.size;
    if (kind_ == Kind::kScan) ranks = draw_.rank + 1;
    if (kind_ == Kind::kExscan) ranks = draw_.rank;
    if (ranks == 0 || !receives()) return {};
    Words result = inputs_[ranks - 1];
    for (int rank = ranks - 2; rank >= 0; --rank) {
      for (int i = 0; i < std::ssize(result); i += op_.arity)
        op_.combine(&inputs_[rank][i], &result[i]);
    }
    if (!scatters()) return result;
    const std::ptrdiff_t width = layout_.width();
    const auto first =
        result.begin() + std::reduce(counts_.begin(), counts_.begin() + draw_.rank) * width;
    return {first, first + counts_[draw_.rank] * width};
  }

  int call_large() {
#if MPI_VERSION >= 4
    return call<MPI_Count>();
#else
    return MPI_ERR_UNSUPPORTED_OPERATION;
#endif
  }

  template <class Count>
  int call() {
    const void* in = in_place() ? MPI_IN_PLACE : send_.base();
    void* out = receives() || draw_.own.flip() ? receive_.base() : nullptr;
    const std::vector<Count> counts(counts_.begin(), counts_.end());
    const auto with = [&](auto function, auto count, auto... root) {
      return function(in, out, count, layout_.type, op_.op, root..., draw_.comm);
    };
    switch (kind_) {
      case Kind::kReduce:
        return with(ICC_FORM(Reduce, reduce), counts[0], draw_.root);
      case Kind::kAllreduce:
        return with(ICC_FORM(Allreduce, allreduce), counts[0]);
      case Kind::kScatterBlock:
        return with(ICC_FORM(Reduce_scatter_block, reduce_scatter_block), counts[0]);
      case Kind::kScatter:
        return with(ICC_FORM(Reduce_scatter, reduce_scatter), counts.data());
      case Kind::kScan:
        return with(ICC_FORM(Scan, scan), counts[0]);
      case Kind::kExscan:
        break;
    }
    return with(ICC_FORM(Exscan, exscan), counts[0]);
  }

  Kind kind_;
  Draw& draw_;
  const Operator& op_ = draw_operator(draw_.shared);
  Layout layout_ = draw_layout(draw_.shared, op_);
  std::vector<int> counts_;
  std::vector<Words> inputs_;  // Every rank's.
  Memory send_;
  Memory receive_;
};

}  // namespace

Outcome try_reduction(int index, Draw& draw) { return Case(static_cast<Kind>(index), draw).run(); }

}  // namespace icc::test
