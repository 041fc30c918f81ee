#include "icc/runtime/settings/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "icc/transport/error.h"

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

TEST(Settings, Topologies) {
  const TopologySetting torus = with("ICC_TOPOLOGY", "Torus:3X4").topology;
  EXPECT_EQ(std::tuple(torus.network, torus.rows, torus.columns), std::tuple(Network::torus, 3, 4));
  for (const char* bad : {"ring", "mesh", "mesh:4", "mesh:0x4", "mesh:2x2x2", "mesh:ax4"}) {
    EXPECT_THAT(complaint("ICC_TOPOLOGY", bad), HasSubstr("torus:RxC"));
  }
  EXPECT_THAT([&] { declared_topology(torus, 6); },
              testing::ThrowsMessage<Failure>(HasSubstr("these shapes fit: 1x6, 2x3, 3x2, 6x1")));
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

TEST(Settings, Switches) {
  EXPECT_TRUE(with("ICC_LOG", "On").log);
  EXPECT_FALSE(with("ICC_LOG", "0").log);
  EXPECT_THAT(complaint("ICC_LOG", "maybe"), HasSubstr("on, off"));
  EXPECT_THAT(complaint("ICC_TRANSPORT", "tcp"), HasSubstr("auto, p2p"));
}

}  // namespace
}  // namespace icc::core
