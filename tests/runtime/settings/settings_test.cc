#include "icc/runtime/settings/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "icc/base/failure.h"
#include "icc/runtime/settings/tuning_file.h"

namespace icc::core {
namespace {

using testing::HasSubstr;

Settings with(const char* variable, const char* value) {
  setenv(variable, value, 1);
  const std::string collected = collect_settings();
  unsetenv(variable);
  return parse_settings(collected);
}

std::string complaint(const char* variable, const char* value) {
  try {
    with(variable, value);
  } catch (const Failure& failure) {
    EXPECT_EQ(failure.code(), Code::setting);
    EXPECT_THAT(failure.what(), testing::StartsWith(std::string(variable) + "=" + value + ": "));
    return failure.what();
  }
  return "none";
}

TEST(Settings, Sizes) {
  EXPECT_EQ(with("ICC_THRESHOLD", "").threshold, kDefaultThreshold);
  EXPECT_EQ(with("ICC_THRESHOLD", "0").threshold, 0);
  EXPECT_EQ(with("ICC_THRESHOLD", "4k").threshold, 4096);
  EXPECT_EQ(with("ICC_THRESHOLD", " 1 MiB ").threshold, 1 << 20);
  EXPECT_EQ(with("ICC_THRESHOLD", "8GB").threshold, std::int64_t{8} << 30);
  for (const char* bad : {"-1", "k", "1.5k", "4x", "4ib", "9999999t", "99999999999999999999"}) {
    EXPECT_THAT(complaint("ICC_THRESHOLD", bad), HasSubstr("4k or 1MiB"));
  }
}

TEST(Settings, AMisspeltNameGetsTheNearestOne) {
  for (const auto& [typed, meant] : {std::pair{"ICC_TOPOLGY=flat", "ICC_TOPOLOGY?"},
                                     {"ICC_VERFY=1", "ICC_VERIFY?"},
                                     {"ICC_TIME_OUT=5", "ICC_TIMEOUT?"},
                                     {"ICC_STAST=1", "ICC_STATS?"},
                                     {"ICC_ALGO=long", "ICC_ALGORITHM?"},
                                     {"ICC_TUNNING=file", "ICC_TUNING?"},
                                     {"icc_log=1", "ICC_LOG?"}}) {
    const std::array<const char*, 2> environment = {typed, nullptr};
    EXPECT_THAT(misspelt_variables(environment.data()),
                testing::ElementsAre(testing::EndsWith(meant)));
  }
}

TEST(Settings, OtherSoftwaresNamesGetNoWarning) {
  const auto environment =
      std::to_array<const char*>({"ICC_ROOT=/opt", "ICC_HOME=", "ICC_LIB=", "ICC_VERSION=19",
                                  "ICC_PATH=", "ICC_FLAGS=", "ICC_=", "ICC", "ICC_VERIFY=1",
                                  "ICC_TUNING=a", "VERFY=ICC_VERFY", nullptr});
  EXPECT_THAT(misspelt_variables(environment.data()), testing::IsEmpty());
}

TEST(Settings, GpuBuffers) {
  EXPECT_EQ(with("ICC_GPU_BUFFERS", "Auto").gpu_buffers, std::nullopt);
  EXPECT_EQ(with("ICC_GPU_BUFFERS", "on").gpu_buffers, true);
  EXPECT_EQ(with("ICC_GPU_BUFFERS", "0").gpu_buffers, false);
  EXPECT_THAT(complaint("ICC_GPU_BUFFERS", "cuda"), HasSubstr("yes, no, auto"));
}

TEST(Settings, Topologies) {
  using enum Network;
  for (const auto& [text, meaning] : std::vector<std::pair<const char*, TopologySetting>>{
           {"Torus:3X4", {torus, {3, 4}}},
           {"mesh:5", {mesh, {5}}},
           {"mesh: 1 x 2 x 3 x 4 x 5 x 6 / 7", {mesh, {1, 2, 3, 4, 5, 6}, 7}},
           {"nodes:16x8", {nodes, {16}, 8}},
           {"flat:60", {flat, {60}}}}) {
    EXPECT_EQ(with("ICC_TOPOLOGY", text).topology, meaning) << text;
    EXPECT_EQ(parse_topology(meaning.text()), meaning) << text;
  }
  for (const char* bad : {"ring", "mesh", "mesh:0x4", "mesh:2x2x2x2x2x2x2", "mesh:ax4", "mesh:4/0",
                          "mesh:4/2/2", "flat:2x2", "nodes:4", "torus:65536x65536"}) {
    EXPECT_THAT(complaint("ICC_TOPOLOGY", bad), HasSubstr("torus:RxC"));
  }
}

TEST(Settings, ATopologysPointsAreRanksOrNodes) {
  const auto nodes_of = [](const char* text, const std::vector<int>& labels) {
    const Topology topology = declared_topology(parse_topology(text), Topology::of_nodes(labels));
    std::vector<int> nodes(labels.size());
    for (int rank = 0; rank < topology.ranks(); ++rank) nodes[rank] = topology.node_of(rank);
    return nodes;
  };
  EXPECT_EQ(nodes_of("mesh:2x2", {7, 3, 7, 3}), (std::vector{0, 1, 2, 3}));
  EXPECT_EQ(nodes_of("mesh:1x2", {7, 3, 7, 7}), (std::vector{0, 1, 0, 0}));
  EXPECT_EQ(nodes_of("mesh:2/2", {7, 3, 7, 3}), (std::vector{0, 1, 0, 1}));
  EXPECT_EQ(nodes_of("nodes:2x2", {7, 7, 7, 7}), (std::vector{0, 0, 1, 1}));
  for (const auto& [text, cure] :
       {std::pair{"torus:3x4",
                  "shapes fit: 1x6, 2x3, 3x2, 6x1; and these fit the 2 nodes: 1x2, 2x1"},
        {"torus:2x2x2", "shapes fit: 1x2x3"},
        {"nodes:2x2", "use auto"}}) {
    const char* const shape = text;
    EXPECT_THAT(
        [&] {
          nodes_of(shape, {0, 0, 0, 1, 1, 1});
        },
        testing::ThrowsMessage<Failure>(HasSubstr(cure)));
  }
}

TEST(Settings, AlgorithmRules) {
  const auto rules =
      with("ICC_ALGORITHM", "bcast:0-4k:tree; BCAST:4k-:pipelined;-64:short;long;").rules;
  ASSERT_EQ(rules.size(), 4U);
  const auto fields = [](const Rule& rule) {
    return std::tuple(rule.collective, rule.from, rule.to, rule.algorithm);
  };
  EXPECT_EQ(fields(rules[0]), fields({Collective::bcast, 0, 4096, "tree"}));
  EXPECT_EQ(fields(rules[1]),
            fields({.collective = Collective::bcast, .from = 4096, .algorithm = "pipelined"}));
  EXPECT_EQ(fields(rules[2]), fields({.to = 64, .algorithm = "short"}));
  EXPECT_EQ(fields(rules[3]), fields({.algorithm = "long"}));
  EXPECT_THAT(complaint("ICC_ALGORITHM", "buckit"), HasSubstr("nearest: 'bucket'"));
  EXPECT_THAT(complaint("ICC_ALGORITHM", "broadcast:tree"), HasSubstr("barrier, bcast, reduce"));
  EXPECT_THAT(complaint("ICC_ALGORITHM", "bcast:4k:tree"), HasSubstr("from-to"));
  EXPECT_THAT(complaint("ICC_ALGORITHM", "bcast:8-4:tree"), HasSubstr("smaller end"));
  EXPECT_THAT(complaint("ICC_ALGORITHM", "bcast:0-4:tree:x"), HasSubstr("clauses"));
}

TEST(Settings, AlgorithmKnobs) {
  const auto rules =
      with("ICC_ALGORITHM", "bcast:-4k:Tree / Radix = 4,pipelined/segment=8k;star").rules;
  ASSERT_EQ(rules.size(), 3U);
  const auto fields = [](const Rule& rule) {
    return std::tuple(rule.algorithm, rule.radix, rule.segment);
  };
  EXPECT_EQ(fields(rules[0]), std::tuple("tree", 4, 0));
  EXPECT_EQ(fields(rules[1]), std::tuple("pipelined", 0, 8192));
  EXPECT_EQ(fields(rules[2]), std::tuple("star", 0, 0));
  for (const auto& [bad, words] :
       {std::pair{"bucket/radix=4", "'bucket' has no radix; leave it out, or use one of tree"},
        {"gather:tree/radix=4", "no radix in gather"},
        {"long/segment=1k", "'long' has no segment"},
        {"tree/radix=1", "from 2 to 64"},
        {"tree/radix=65", "from 2 to 64"},
        {"tree/radix=", "from 2 to 64"},
        {"tree/radix=3/radix=4", "only once"},
        {"tree/radx=3", "nearest: 'radix'"},
        {"tree/4", "/knob=value"},
        {"tree:radix=4", "name[/knob=value]"},
        {"bcast:tree:radix=4", "name[/knob=value]"},
        {"tree,radix=4", "name[/knob=value]"},
        {"tree radix=4", "name[/knob=value]"},
        {"tree/radix:4", "name[/knob=value]"},
        {"bcast=tree", "[collective:]"},
        {"pipelined/segment=0", "64 B to 64 MiB"},
        {"pipelined/segment=1g", "64 B to 64 MiB"}}) {
    EXPECT_THAT(complaint("ICC_ALGORITHM", bad), HasSubstr(words));
  }
}

TEST(Settings, ReleasedAlgorithmNamesStayValid) {
  EXPECT_NO_THROW(with(
      "ICC_ALGORITHM",
      "dissemination,tree,star,doubling,direct,pairwise,bruck,bucket,circulant,halving,pipelined,"
      "twin_tree,mesh_trees,hybrid,folded,multicolour,bidirectional,swing,row_column"));
}

TEST(Settings, NodeTopology) {
  EXPECT_FALSE(with("ICC_NODE_TOPOLOGY", "Auto").node_topology.is_given());
  for (const auto& [typed, meant] :
       {std::pair{" 2X64 ", "2x64"}, {"2 x 8 x 8", "2x8x8"}, {"2x1x4", "2x4"}, {"flat", "flat"}}) {
    EXPECT_EQ(with("ICC_NODE_TOPOLOGY", typed).node_topology.text(), meant);
  }
  for (const char* bad : {"128", "2x0", "2x2x2x2", "2x", "sockets:2", "2x9999999999"})
    EXPECT_THAT(complaint("ICC_NODE_TOPOLOGY", bad), HasSubstr("such as 2x64")) << bad;
}

TEST(Settings, Switches) {
  EXPECT_TRUE(with("ICC_LOG", "On").log);
  EXPECT_FALSE(with("ICC_LOG", "0").log);
  EXPECT_THAT(complaint("ICC_LOG", "maybe"), HasSubstr("on, off"));
  EXPECT_THAT(complaint("ICC_TRANSPORT", "tcp"), HasSubstr("auto, p2p"));
}

TEST(Settings, SingleCopy) {
  EXPECT_EQ(with("ICC_SINGLE_COPY", "32k").single_copy_bytes, 32768);
  EXPECT_EQ(with("ICC_SINGLE_COPY", "Off").single_copy_bytes, kNoSingleCopy);
  EXPECT_THAT(complaint("ICC_SINGLE_COPY", "of"), HasSubstr("or off"));
}

constexpr const char* kSample = "tests/runtime/fixtures/version_1.tuning";

std::string file_holding(const std::string& text) {
  std::string path = testing::TempDir() + "tuning";
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

Machine machine_of(const std::string& text) { return parse_tuning(text, "f").machine; }

std::string fault_in(const std::string& text) {
  try {
    parse_tuning(text, "f");
  } catch (const Failure& failure) {
    EXPECT_EQ(failure.code(), Code::setting);
    return failure.what();
  }
  return "none";
}

TEST(TuningFile, VersionOneLoadsWhole) {
  const Settings loaded = with("ICC_TUNING", kSample);
  EXPECT_DOUBLE_EQ(loaded.machine.latency, 7e-7);
  EXPECT_DOUBLE_EQ(loaded.machine.hop_delay, 5e-8);
  EXPECT_DOUBLE_EQ(loaded.machine.bandwidth, 25e9);
  EXPECT_DOUBLE_EQ(loaded.machine.node_latency, 1.2e-7);
  EXPECT_DOUBLE_EQ(loaded.machine.node_bandwidth, 9.5e9);
  EXPECT_DOUBLE_EQ(loaded.machine.reduce_rate, 3e10);
  EXPECT_EQ(loaded.threshold, 4096);
  EXPECT_EQ(loaded.single_copy_bytes, 262144);
  EXPECT_EQ(loaded.chunk_bytes, 1048576);
  EXPECT_EQ(loaded.tag_limit, 65535);
  EXPECT_EQ(loaded.topology.network, Network::torus);
  ASSERT_EQ(loaded.rules.size(), 2U);
  EXPECT_EQ(loaded.rules[1].algorithm, "long");
  EXPECT_FALSE(loaded.wants_shared_memory());
  EXPECT_TRUE(loaded.log && loaded.stats && loaded.disable);
}

TEST(TuningFile, TheEnvironmentWins) {
  setenv("ICC_TUNING", kSample, 1);
  const Settings loaded = with("ICC_THRESHOLD", "64");
  unsetenv("ICC_TUNING");
  EXPECT_EQ(loaded.threshold, 64);
  EXPECT_EQ(loaded.tag_limit, 65535);
}

TEST(TuningFile, IsNeededOnlyWhereItIsCollected) {
  const std::string path = file_holding("threshold = 77");
  setenv("ICC_TUNING", path.c_str(), 1);
  const std::string collected = collect_settings();
  unsetenv("ICC_TUNING");
  ASSERT_EQ(std::remove(path.c_str()), 0);
  EXPECT_EQ(parse_settings(collected).threshold, 77);
}

TEST(TuningFile, NoFaultInItStopsTheDropInBeingOff) {
  setenv("ICC_TUNING", file_holding("nonsense\ndisable = on").c_str(), 1);
  EXPECT_TRUE(parse_switches(collect_settings()).disable);
  setenv("ICC_TUNING", "missing", 1);
  setenv("ICC_DISABLE", "1", 1);
  EXPECT_TRUE(parse_switches(collect_settings()).disable);
  unsetenv("ICC_DISABLE");
  unsetenv("ICC_TUNING");
}

TEST(TuningFile, MessageRatesAndSockets) {
  for (const std::string rate : {"2e8", "200 M/s", "0.2G/s", "2e8 /s"})
    EXPECT_DOUBLE_EQ(machine_of("message_rate = " + rate).message_rate, 2e8) << rate;
  EXPECT_GT(machine_of("message_rate = unlimited").message_rate, 1e300);
  EXPECT_DOUBLE_EQ(machine_of("socket_delay = 80 ns").socket_delay, 80e-9);
  EXPECT_DOUBLE_EQ(machine_of("socket_bandwidth = 3 GB/s").socket_bandwidth, 3e9);
}

TEST(TuningFile, SpellingsChangeNothing) {
  for (const char* text : {"latency=2e-6", "\ufefflatency = 2us\r\n", "# a\rlatency = 2 \u00b5s\r",
                           "LATENCY = 2E-6 S", "\n\n; a = b\n\tLatency\t=\t2000 NS  # why\n",
                           "ICC_LATENCY = \"0.002 ms\"", "latency\u00a0= '2 \u03bcs' # it's so"}) {
    EXPECT_DOUBLE_EQ(machine_of(text).latency, 2e-6) << text;
  }
  for (const std::string rate :
       {"2e9", "2 GB/s", "2gb/s", "2000 MB/S", "2e6 kB/s", "2e9 B/s", "16 Gbit/s"}) {
    EXPECT_DOUBLE_EQ(machine_of("bandwidth = " + rate).bandwidth, 2e9) << rate;
  }
  EXPECT_EQ(machine_of("bandwidth = 1 GiB/s").bandwidth, 1073741824);
  EXPECT_EQ(machine_of("hop_delay = 0").hop_delay, 0);
}

TEST(TuningFile, FaultsNameTheirLineAndCure) {
  EXPECT_THAT(fault_in("# a\r\n\r\nbandwith = 1"),
              testing::StartsWith("ICC_TUNING=f, line 3: bandwith = 1: unknown key 'bandwith' "
                                  "(nearest: 'bandwidth')"));
  const std::pair<const char*, const char*> faults[] = {
      {"latency: 5", "write 'latency = VALUE'"},
      {"algorithm: tree/radix=4", "write 'algorithm = VALUE'"},
      {"latncy 5", "nearest: 'latency'"},
      {"latency =", "write 'latency = VALUE'"},
      {"= 5", "unknown key ''"},
      {"log = on\nICC_LOG = on", "line 2: ICC_LOG = on: line 1 sets 'log' too"},
      {"transport = p2", "nearest: 'p2p'"},
      {"latency = 5 nsec", "nearest: 'ns'"},
      {"latency = 0,5 us", "decimal point"},
      {"bandwidth = 100 Gb/s", "Gbit/s for bits"},
      {"version = 0", "from 1"},
      {"future = 1\nversion = 2", "line 2: version = 2: this iCC reads versions up to 1"}};
  for (const auto& [text, cure] : faults) EXPECT_THAT(fault_in(text), HasSubstr(cure));
  for (const std::string bad : {"0", "-1", "nan", "inf", "1e999", "1e300", "1e-320", "fast"}) {
    EXPECT_THAT(fault_in("latency = " + bad), HasSubstr("use a time"));
    EXPECT_THAT(fault_in("reduce_rate = " + bad), HasSubstr("use a rate"));
  }
}

TEST(TuningFile, UnreadableFiles) {
  EXPECT_THAT(complaint("ICC_TUNING", "missing"), HasSubstr("No such file"));
  EXPECT_THAT(complaint("ICC_TUNING", "tests"), HasSubstr("it is a directory"));
  EXPECT_THAT(complaint("ICC_TUNING", "/dev/zero"), HasSubstr("not a regular file"));
  EXPECT_THAT(complaint("ICC_TUNING", file_holding({"\xff\xfel\0o\0g\0", 8}).c_str()),
              HasSubstr("UTF-16"));
  const std::string longest(kTuningFile.most_bytes, '#');
  EXPECT_NO_THROW(with("ICC_TUNING", file_holding(longest).c_str()));
  EXPECT_THAT(complaint("ICC_TUNING", file_holding(longest + "#").c_str()), HasSubstr("64 KiB"));
}

}  // namespace
}  // namespace icc::core
