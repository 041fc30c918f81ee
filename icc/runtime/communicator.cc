#include "icc/runtime/communicator.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "icc/base/floating_point.h"
#include "icc/base/report.h"
#include "icc/collectives/lowering/buffer_map.h"
#include "icc/collectives/lowering/planner.h"
#include "icc/ops/builtin.h"
#include "icc/runtime/context_exchange.h"
#include "icc/runtime/stall_report.h"
#include "icc/runtime/verify/verifier.h"
#include "icc/transport/notices.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

// Stands for the threshold in the keys of the library's own plans.
constexpr std::int64_t kOwnPlan = std::numeric_limits<std::int64_t>::min();

constexpr std::int64_t kMaxElementBytes = 1 << 30;

// The sender of a message adds its hash, and the receiver subtracts it.
std::uint64_t balance_of(const CallPlan& plan, int rank) {
  std::uint64_t balance = 0;
  for (const Schedule& schedule : plan.schedules) {
    for (std::size_t lane = 0; lane < schedule.lanes.size(); ++lane) {
      for (const Step& step : schedule.lanes[lane].steps) {
        if (step.action == Action::copy) continue;
        const auto hash = [&](int from, int to) {
          return scramble(scramble(scramble(scramble(lane, step.bytes), step.segment), from), to);
        };
        balance += schedule.repeats *
                   (step.action == Action::send ? hash(rank, step.peer) : -hash(step.peer, rank));
      }
    }
  }
  return balance;
}

std::int64_t own_bytes(const Shape& shape) {
  const auto blocks = shape.output_blocks.empty() ? shape.input_blocks : shape.output_blocks;
  std::int64_t total = blocks.empty() ? shape.bytes : 0;
  for (const Range block : blocks) total += block.length;
  return total;
}

Call sum_of(std::span<std::uint64_t> values) {
  return {.shape = {.collective = Collective::allreduce,
                    .in_place = true,
                    .bytes = static_cast<std::int64_t>(values.size_bytes())},
          .output = values.data(),
          .reduction = *builtin_reduction(Element::uint64, Operator::sum)};
}

[[gnu::cold]] void log_choice(Collective collective, int ranks, const CachedPlan& cached) {
  const DefaultFloatingPoint rounding;
  report(std::string(name_of(collective)) + " of " + std::to_string(cached.bytes) + " bytes on " +
         std::to_string(ranks) + " ranks: " + std::string(cached.plan.algorithm) + " = " +
         cached.plan.composition + ", predicted " +
         std::to_string(std::llround(cached.predicted_seconds * 1e6)) + " us");
}

}  // namespace

Communicator::Communicator(World& world, MemberList members)
    : world_(world),
      members_(std::move(members)),
      calls_per_epoch_(world.engine().tags().calls_per_range()) {}

Communicator::Communicator(World& world, MemberList members, ContextId own,
                           const std::vector<int>& context_ids)
    : Communicator(world, std::move(members)) {
  connect(std::move(own), context_ids);
}

void Communicator::connect(ContextId own, const std::vector<int>& context_ids) {
  if (std::ranges::count(context_ids, ContextId::kNone) > 0) {
    throw Failure(Code::limit, "a rank has reached the limit of " +
                                   std::to_string(engine_.tags().ranges()) +
                                   " communicators; free some first");
  }
  tags_ = std::move(own);
  addresses_.reserve(size());
  for (int index = 0; index < size(); ++index) {
    const int rank = members_.ranks[index];
    addresses_.push_back(
        {rank, engine_.local_rank(rank), engine_.tags().first_tag(context_ids[index])});
    id_ = scramble(scramble(id_, rank), context_ids[index]);
  }
  first_route_ = route_of(0);
}

Communicator::~Communicator() {
  if (addresses_.empty() || engine_.is_in_forked_child()) {
    tags_.retire();
    return;
  }
  backlog_.drain();
  if (is_broken()) {
    discard_notices(first_route_);
    discard_packets(first_route_, engine_.tags().tags_per_range());
  }
  engine_.quarantine().add(std::move(tags_), members_, id_, share_of_checksum());
}

std::unique_ptr<Communicator> Communicator::for_members_of(World& world, MPI_Comm comm) {
  std::vector<int> ranks = mpi::translate_ranks(comm, world.engine().channel());
  if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) return nullptr;
  return std::make_unique<Communicator>(world, list_members(std::move(ranks), world.rank()));
}

void Communicator::connect(MPI_Comm comm) {
  broken_ = true;  // Should this fail, a second attempt would meet the others' first.
  try {
    ContextIds tags = exchange_context_ids(world_, members_, comm);
    connect(std::move(tags.own), tags.ids);
  } catch (const Stall& stall) {
    report_stall(stall, "the first collective", members_, "", world_.time_limit());
  }
  broken_ = false;
}

std::unique_ptr<Communicator> Communicator::adopt(World& world, MPI_Comm comm) {
  std::unique_ptr<Communicator> adopted = for_members_of(world, comm);
  if (adopted != nullptr) adopted->connect(comm);
  return adopted;
}

// Tags are about to be used again, which is safe if every message has been received. Waiting for
// one another here also bounds how far a rank runs ahead.
void Communicator::end_epoch() {
  backlog_.drain();
  if (is_broken()) throw_broken();
  std::uint64_t checksum = 0;
  Call call = compare_histories(checksum);
  execute(*plan_for(call, Caller::library), call, 0);
  if (checksum != 0) broken_ = true;  // On all ranks, so none needs telling.
  check_histories(checksum);
  next_number_ = 1;
}

// The shares add up to zero if all ranks made the same calls, and received all that was sent.
std::uint64_t Communicator::share_of_checksum() const {
  return share_of_common(history_, rank(), size()) + balance_ +
         (is_broken() ? scramble(id_, rank()) : 0);
}

Call Communicator::compare_histories(std::uint64_t& checksum) const {
  checksum = share_of_checksum();
  return sum_of({&checksum, 1});
}

void Communicator::check_histories(std::uint64_t checksum) {
  if (checksum != 0) throw_broken();
}

void Communicator::compare_across_ranks(const Shape& shape, const std::exception_ptr& refusal) {
  verifying_ = shape.collective;
  try {
    Verifier(*this, shape, labels_).compare(refusal);
  } catch (...) {
    verifying_.reset();
    throw;
  }
  verifying_.reset();
}

// The hosts find out only while they make a call that memory is short, or that a rank's own block
// is truncated. So such a call counts as made.
bool Communicator::is_refusal(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Failure& known) {
    return known.code() != Code::malloc && known.code() != Code::unequal_counts;
  } catch (...) {
    return false;
  }
}

void Communicator::throw_broken() {
  throw Failure(
      Code::mismatch,
      "an earlier call on this communicator failed on some ranks or differed between "
      "them, so later results could be wrong; fix that call, or use another communicator");
}

void Communicator::refuse_root(std::int64_t root) const {
  throw Failure(Code::root, "the root " + std::to_string(root) +
                                " is not a member; pass a rank from 0 to " +
                                std::to_string(size() - 1));
}

void Communicator::check(Call& call) const {
  const Shape& shape = call.shape;
  checked_root(shape.root);
  if (has_equal_blocks(shape.collective)) bytes_of(size(), shape.bytes);
  if (shape.element_size > kMaxElementBytes) {
    throw Failure(Code::limit, "one element of this reduction has " +
                                   std::to_string(shape.element_size) +
                                   " bytes; use a type of at most 1 GiB");
  }
}

const std::shared_ptr<const CachedPlan>& Communicator::plan_for(Call& call, Caller caller) {
  call.adopt_operator();
  const Shape& shape = call.shape;
  const std::int64_t threshold =
      caller == Caller::user ? std::max(world_.threshold(), kOwnPlan + 1) : kOwnPlan;
  const std::shared_ptr<const CachedPlan>& cached = plans_.find(shape, threshold, [&] {
    check(call);
    return build_plan(shape, threshold, caller);
  });
  if (caller == Caller::library) return cached;
  last_algorithm_ = cached->plan.algorithm;
  if (world_.logs() && rank() == 0) log_choice(shape.collective, size(), *cached);
  return cached;
}

std::shared_ptr<const CachedPlan> Communicator::build_plan(const Shape& shape,
                                                           std::int64_t threshold, Caller caller) {
  const DefaultFloatingPoint rounding;
  if (!grid_) grid_.emplace(world_.topology(), members_.ranks);
  Policy policy;
  if (caller == Caller::user) {
    policy = world_.settings();
    policy.threshold = threshold;
    policy.machine.through_slots &= !kSimulated;
  }
  policy.machine.oversubscribed = engine_.is_oversubscribed();
  const Choice choice = choose(shape, *grid_, policy, &short_prices_);
  if (!choice.warning.empty() && rank() == 0) world_.warn_once(choice.warning);

  auto cached = std::make_shared<CachedPlan>(shape, threshold);
  cached->plan = make_plan(choice.winner, shape, *grid_, rank(), policy.chunk_bytes);
  cached->predicted_seconds = choice.winner.seconds;
  cached->fast_path = FastPath::from(cached->plan, first_route_);
  const std::int64_t shared = shared_bytes(shape, size(), kEverything);
  cached->bytes = shared > 0 ? shared : own_bytes(shape);
  cached->fingerprint =
      scramble(scramble(std::hash<std::string>{}(cached->plan.composition), shape.root), shared);
  cached->balance = balance_of(cached->plan, rank());
  return cached;
}

void Communicator::execute(const CachedPlan& cached, const Call& call, int number) {
  const Route route = route_of(number);
  const bool is_beside_pending_calls = backlog_.is_busy();
  Execution* execution = nullptr;
  try {
    if (is_beside_pending_calls) [[unlikely]]
      backlog_.begin_blocking_call();
    execution = &engine_.executions().borrow();
    execution->bind(call.input, call.output, call.reduction);
    if (const FastPath* const fast_path = cached.fast_path_for(call)) {
      fast_path->run(route, execution->operands(), execution->outstanding());
    } else {
      execution->start(cached.plan, route);
      execution->run();
    }
  } catch (...) {
    fail(execution, cached, call.shape.collective, number);
  }
  if (is_beside_pending_calls) [[unlikely]]
    backlog_.end_blocking_call();
  engine_.executions().give_back(*execution);
}

// Inside a catch block.
void Communicator::fail(Execution* execution, const CachedPlan& cached, Collective collective,
                        int number) {
  try {
    rethrow_with_report(cached, collective, number, verifying_);
  } catch (...) {
    if (on_failure_) on_failure_(collective, std::current_exception());
    backlog_.fail_blocking_call(execution, std::current_exception());
    throw;
  }
}

void Communicator::rethrow_with_report(const CachedPlan& cached, Collective collective, int number,
                                       std::optional<Collective> verified) const {
  try {
    throw;
  } catch (const Stall& stall) {
    std::string call =
        std::string(name_of(collective)) + " of " + std::to_string(cached.bytes) + " bytes";
    if (number == 0) call = "the check between two epochs of calls";
    if (verified) call = "the verification of " + std::string(name_of(*verified));
    const Route route = route_of(number);
    report_stall(stall, call, members_, cached.plan.algorithm, world_.time_limit(), &route);
  }
}

void Communicator::execute_and_count(const CachedPlan& cached, const Call& call, int number) {
  const double start = PMPI_Wtime();
  execute(cached, call, number);
  world_.statistics().add(call.shape.collective, cached.plan.algorithm, cached.bytes,
                          PMPI_Wtime() - start);
}

std::vector<std::int64_t> Communicator::allgather(std::span<const std::int64_t> own) {
  std::vector<std::int64_t> all;
  const auto describe = [&](Call& call) {
    all.resize(own.size() * size());
    call.shape.bytes = static_cast<std::int64_t>(own.size_bytes());
    call.input = own.data();
    call.output = all.data();
  };
  run(Collective::allgather, describe, Caller::library);
  return all;
}

void Communicator::sum(std::span<std::uint64_t> values) {
  run(
      Collective::allreduce, [&](Call& call) { call = sum_of(values); }, Caller::library);
}

void Communicator::bcast(std::vector<std::int64_t>& values, int root) {
  const auto spread = [&](std::span<std::int64_t> data) {
    const auto describe = [&](Call& call) {
      call.shape.root = root;
      call.shape.bytes = static_cast<std::int64_t>(data.size_bytes());
      call.output = data.data();
    };
    run(Collective::bcast, describe, Caller::library);
  };
  std::int64_t count = std::ssize(values);
  spread({&count, 1});
  values.resize(count);
  spread(values);
}

std::vector<std::int64_t> Communicator::exchange(std::span<const std::int64_t> own, int peer) {
  if (is_broken()) throw_broken();
  const auto swap = [&](std::span<const std::int64_t> out, std::int64_t count) {
    return host_exchange(out, count, engine_.channel(), members_.ranks[peer],
                         addresses_[peer].first_tag + kExchangeTag,
                         addresses_[rank()].first_tag + kExchangeTag, world_.time_limit());
  };
  try {
    const std::int64_t own_count = std::ssize(own);
    return swap(own, swap({&own_count, 1}, 1).front());
  } catch (...) {
    backlog_.fail_blocking_call(nullptr, std::current_exception());
    throw;
  }
}

}  // namespace icc::core
