#include "icc/runtime/world.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "icc/base/failure.h"
#include "icc/base/floating_point.h"
#include "icc/base/report.h"
#include "icc/mpi/launcher.h"
#include "icc/mpi/private_comm.h"
#include "icc/runtime/communicator.h"
#include "icc/runtime/profile/job_report.h"
#include "icc/runtime/settings/placement_file.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

// Every rank meets the same failure, so one reports it. The others must not end the job before.
template <typename Make>
auto reporting_once(MPI_Comm everyone, Make make) {
  try {
    return make();
  } catch (const Failure& failure) {
    if (mpi::rank_in(everyone) == 0) report(failure.what());
    host_allgather(0, everyone);
    throw;
  }
}

// Only warnings, as a launcher may be meant to start separate jobs.
void warn_of_environment(MPI_Comm everyone) {
  std::ranges::for_each(misspelt_variables(environ), report);
  const mpi::Launcher launcher = mpi::find_launcher().value_or(mpi::Launcher{});
  const auto mistake = mpi::launch_mistake(launcher, mpi::ranks_in(everyone));
  if (mistake && launcher.started_first) report(*mistake);
}

std::vector<std::string> hosts_of(MPI_Comm everyone) {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> own{};
  int length = 0;
  check_host(PMPI_Get_processor_name(own.data(), &length));
  std::vector<std::string> hosts;
  for (const auto& name : host_allgather(own, everyone)) hosts.emplace_back(name.data());
  return hosts;
}

// Collective.
Topology place_ranks(const Settings& settings, const Engine& engine) {
  if (settings.placement_source.empty())
    return declared_topology(settings.topology, engine.nodes());
  const PlacementFile file(settings.placement_source, settings.placement, settings.topology);
  return file.names_hosts() ? file.of_hosts(hosts_of(engine.channel()))
                            : file.of_ranks(engine.nodes().ranks());
}

// Collective.
Topology describe_machine(const Settings& settings, const Engine& engine) {
  Topology machine = place_ranks(settings, engine);
  machine.set_localities(engine.nodes().localities());
  settings.node_topology.apply_to(machine);
  return machine;
}

}  // namespace

Settings shared_settings(MPI_Comm everyone, Settings (*parse)(std::string_view)) {
  std::string text;
  if (mpi::rank_in(everyone) == 0) {
    static std::once_flag once;
    std::call_once(once, warn_of_environment, everyone);
    text = collect_settings();
  }
  host_bcast(text, everyone);
  return reporting_once(everyone, [&] {
    const DefaultFloatingPoint rounding;
    return parse(text);
  });
}

World::World() : World(mpi::OwnedComm(mpi::private_world())) {
  Engine::free_last_channel_at_finalize();
  engine_->open_message_channel();
  if (!settings_.stats) return;
  statistics_ = std::make_shared<Statistics>();
  statistics_->watch(&*plans_);
  add_to_job_report(statistics_, settings_.stats_file);
  if (!extend_job_report_to(engine_->channel())) return;
  mpi::at_finalize([]() -> int {
    finish_job_report(false);
    return MPI_SUCCESS;
  });
}

World::World(mpi::OwnedComm everyone)
    : settings_(shared_settings(everyone.get())),
      own_threshold_(settings_.threshold),
      own_log_(settings_.log ? 1 : 0) {
  MemberList members{std::vector<int>(everyone.size()), everyone.rank()};
  std::iota(members.ranks.begin(), members.ranks.end(), 0);
  Engine::Lease lease = Engine::acquire(std::move(everyone), settings_);
  engine_ = lease.engine;
  if (settings_.topology != TopologySetting{} || !settings_.placement_source.empty() ||
      settings_.node_topology.is_given()) {
    declared_ =
        reporting_once(engine_->channel(), [&] { return describe_machine(settings_, *engine_); });
    lanes_per_call_ = std::max(kFewestLanes, 2 * static_cast<int>(settings_.topology.sides.size()));
  }
  plans_.emplace(*this);
  communicator_ = std::make_unique<Communicator>(*this, std::move(members), std::move(lease.own),
                                                 lease.context_ids);
}

World::~World() {
  if (statistics_ != nullptr) statistics_->watch(nullptr);
}

int World::size() const { return communicator_->size(); }

void World::print_statistics() {
  if (statistics_ != nullptr && rank() == 0) statistics_->print_taken_calls();
}

void World::warn_once(const std::string& message) {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_.insert(message).second) report(message);
}

}  // namespace icc::core
