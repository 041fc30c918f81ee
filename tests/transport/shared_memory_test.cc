// Shared memory gives the right answer whatever the machine withholds.

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>

#include "tests/runtime/reference.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

void expect_right_answers(World& world) {
  for (const Collective collective : all_collectives()) {
    for (const int count : {3, 2000, 70'001}) {
      for (const bool in_place : {false, true}) {
        EXPECT_EQ(
            run_and_compare(world.communicator(), {collective, world.size(), count, 1, in_place}),
            "");
      }
    }
  }
}

bool is_last_rank() { return test::world_rank() == test::world_size() - 1; }

TEST(SharedMemory, IsOnByDefaultAndOffOnRequest) {
  EXPECT_NE(world_with({})->engine().node(), nullptr);
  EXPECT_EQ(world_with({{"ICC_TRANSPORT", "p2p"}})->engine().node(), nullptr);
}

TEST(SharedMemory, TakesAtMost4MiBARank) {
  for (int ranks = 2; ranks <= Node::kMostRanks; ++ranks) {
    const Node node(0, ranks, 0);
    EXPECT_LE(node.bytes_per_rank(), 4 << 20) << ranks;
    EXPECT_GE(node.eager_limit(), std::int64_t{sizeof(RendezvousRequest)});
  }
}

TEST(SharedMemory, HasNoNameAndNoOtherUserMayOpenIt) {
  SharedFile segment = SharedFile::create(4096);
  const SharedFile::Handle handle = segment.handle();
  struct stat status {};
  ASSERT_EQ(fstat(handle.descriptor, &status), 0);
  EXPECT_EQ(status.st_nlink, 0U);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
  EXPECT_TRUE(SharedFile::open(handle, 4096).is_valid());
  segment.seal();
  EXPECT_FALSE(SharedFile::open(handle, 4096).is_valid());
}

TEST(SharedMemory, WithNoFifoFreeTheHostCarriesLongMessages) {
  const auto world = world_with({});
  int taken = 0;
  while (world->rank() % 2 == 1 &&
         world->engine().node()->take_fifo() != RendezvousRequest::kByHost)
    ++taken;
  EXPECT_EQ(taken, world->rank() % 2 * Node::kFifos);
  expect_right_answers(*world);
}

TEST(SharedMemory, AFullMailboxOfAnotherCallBlocksNothing) {
  const auto world = world_with({});
  constexpr int kOtherTag = 30'000;
  const int next = (world->rank() + 1) % world->size();
  const int previous = (world->rank() + world->size() - 1) % world->size();
  RingWriter& writer = world->engine().node()->writer(next);
  int posted = 0;
  for (; writer.has_room_for(1); ++posted) {
    writer.post(kOtherTag, false, 1, [&](std::byte* body) { *body = std::byte(posted); });
  }
  test::host_sum(0);
  expect_right_answers(*world);
  int taken = 0;
  while (world->engine().node()->reader(previous).take(
      kOtherTag, [&](const Packet& packet) { EXPECT_EQ(packet.body[0], std::byte(taken)); })) {
    ++taken;
  }
  EXPECT_EQ(taken, posted);
}

TEST(SharedMemory, AllFallBackIfOneRankMayNotCreateIt) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1 << 20, before.rlim_max};
  if (is_last_rank()) setrlimit(RLIMIT_FSIZE, &small);
  const auto world = world_with({});
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(world->engine().node(), nullptr);
  expect_right_answers(*world);
}

// One rank mounts a file system of its own, which no other process sees.
TEST(SharedMemory, AllFallBackIfDevShmIsSmallOrMissing) {
  const bool can_mount =
      !is_last_rank() || (unshare(CLONE_NEWNS) == 0 &&
                          mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0);
  if (test::host_sum(can_mount ? 0 : 1) > 0) GTEST_SKIP() << "this user may not mount";
  for (const char* place : {"/dev/shm", "/dev"}) {
    if (is_last_rank()) {
      ASSERT_EQ(mount("small", place, "tmpfs", 0, "size=1m"), 0);
    }
    const auto world = world_with({});
    if (is_last_rank()) umount(place);
    EXPECT_EQ(world->engine().node(), nullptr);
    expect_right_answers(*world);
  }
}

void forbid_single_copies() {
  std::array<sock_filter, 5> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

// Last, as the ban cannot be lifted.
TEST(SharedMemory, SlotsStandInForForbiddenSingleCopies) {
  auto started_before = world_with({{"ICC_SINGLE_COPY", "1k"}});
  expect_right_answers(*started_before);
  if (is_last_rank()) forbid_single_copies();
  expect_right_answers(*started_before);
  started_before.reset();  // Or the next would share its engine.

  const auto started_after = world_with({{"ICC_SINGLE_COPY", "1k"}});
  ASSERT_NE(started_after->engine().node(), nullptr);
  EXPECT_FALSE(started_after->engine().node()->has_single_copies());
  expect_right_answers(*started_after);
}

}  // namespace
}  // namespace icc::core
