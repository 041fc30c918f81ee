#include "icc/runtime/profile/job_report.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <numeric>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "icc/base/floating_point.h"
#include "icc/base/immortal.h"
#include "icc/base/report.h"
#include "icc/mpi/private_comm.h"
#include "icc/runtime/profile/summary.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

struct JobReport {
  std::mutex mutex;
  std::vector<std::shared_ptr<Statistics>> parts;
  std::string json_path;
  std::optional<mpi::OwnedComm> everyone;
  bool is_finished = false;
};

JobReport& job_report() {
  static Immortal<JobReport> instance;
  return instance.value;
}

// Empty except on rank 0.
std::vector<RankProfile> gather(const RankProfile& own, const mpi::OwnedComm& everyone) {
  const std::string text = serialise(own);
  const std::vector<int> lengths = host_allgather(static_cast<int>(text.size()), everyone.get());
  std::vector<int> offsets(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
  const bool is_root = everyone.rank() == 0;
  std::string texts(is_root ? offsets.back() + lengths.back() : 0, ' ');
  check_host(PMPI_Gatherv(text.data(), lengths[everyone.rank()], MPI_CHAR, texts.data(),
                          lengths.data(), offsets.data(), MPI_CHAR, 0, everyone.get()));
  std::vector<RankProfile> ranks;
  for (int rank = 0; is_root && rank < everyone.size(); ++rank)
    ranks.push_back(deserialise(texts.substr(offsets[rank], lengths[rank])));
  return ranks;
}

void write_json(const Summary& summary, const std::string& path) {
  std::ofstream file(path);
  file << as_json(summary);
  file.close();
  if (!file) {
    report("ICC_STATS_FILE: cannot write " + path + ": " + std::generic_category().message(errno));
  }
}

}  // namespace

void add_to_job_report(std::shared_ptr<Statistics> statistics, const std::string& json_path) {
  JobReport& job = job_report();
  const std::scoped_lock lock(job.mutex);
  if (std::ranges::count(job.parts, statistics) == 0) job.parts.push_back(std::move(statistics));
  if (!json_path.empty()) job.json_path = json_path;
}

bool extend_job_report_to(MPI_Comm everyone) {
  JobReport& job = job_report();
  const std::scoped_lock lock(job.mutex);
  if (job.everyone || job.is_finished) return false;
  job.everyone.emplace(mpi::private_world(everyone, true));
  return true;
}

void finish_job_report(bool is_first_rank) noexcept {
  JobReport& job = job_report();
  const std::scoped_lock lock(job.mutex);
  if (std::exchange(job.is_finished, true)) return;
  try {
    const DefaultFloatingPoint rounding;
    RankProfile own;
    for (const auto& part : job.parts) part->add_to(own);
    const bool covers_all_ranks = job.everyone.has_value();
    std::vector<RankProfile> ranks;
    if (job.everyone) {
      ranks = gather(own, *job.everyone);
      job.everyone.reset();
    } else if (is_first_rank) {
      ranks.push_back(std::move(own));
    }
    if (ranks.empty()) return;
    const Summary summary = summarise(ranks, covers_all_ranks);
    std::ranges::for_each(as_lines(summary), report);
    if (!job.json_path.empty()) write_json(summary, job.json_path);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "icc: there is no profile of all ranks: %s\n", failure.what());
  }
}

}  // namespace icc::core
