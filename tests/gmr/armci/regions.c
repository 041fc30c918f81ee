// ARMCI's allocations: over groups, with empty slices, in numbers, and never freed.
#include "client.h"

// All ranks but 0, in reverse, so that group and world ranks differ. A lone rank 0 is in it.
typedef struct {
  ARMCI_Group group;
  int members[kMaxRanks], size, rank;  // The rank is -1 outside.
  void* bases[kMaxRanks];
} Team;

// Member i's slice has i + 1 longs.
static void form(Team* team) {
  team->size = ranks == 1 ? 1 : ranks - 1;
  team->rank = -1;
  for (int i = 0; i < team->size; ++i) {
    team->members[i] = ranks - 1 - i;
    if (team->members[i] == me) team->rank = i;
  }
  ARMCI_Group_create(team->size, team->members, &team->group);
  if (team->rank < 0) return;
  const armci_size_t bytes = (team->rank + 1) * (armci_size_t)sizeof(long);
  EXPECT(ARMCI_Malloc_group(team->bases, bytes, &team->group) == 0);
}

// ARMCI leaves a non-member's group uninitialised, so that one must not be freed.
static void disband(Team* team) {
  if (team->rank < 0) return;
  EXPECT(ARMCI_Free_group(team->bases[team->rank], &team->group) == 0);
  ARMCI_Group_free(&team->group);
}

// Member i fills element i of each slice that has one.
static void exchange_within(Team* team) {
  for (int i = team->rank; i < team->size; ++i) {
    const int target = ARMCI_Absolute_id(&team->group, i);
    EXPECT(target == team->members[i]);
    EXPECT(ARMCI_PutValueLong(10 * me + target, (long*)team->bases[i] + team->rank, target) == 0);
  }
  ARMCI_AllFence();
  armci_msg_group_barrier(&team->group);
  for (int i = 0; i < team->size; ++i) {
    long slice[kMaxRanks];
    EXPECT(ARMCI_Get(team->bases[i], slice, (i + 1) * (int)sizeof(long), team->members[i]) == 0);
    for (int j = 0; j <= i; ++j) EXPECT(slice[j] == 10 * team->members[j] + team->members[i]);
  }
  armci_msg_group_barrier(&team->group);
}

void test_group_region(void) {
  Team team;
  form(&team);
  if (team.rank >= 0) exchange_within(&team);
  disband(&team);
}

// These calls flush their target in every region, even one that it is no member of.
void test_fences_beside_group_region(void) {
  Team team;
  void* bases[kMaxRanks];
  form(&team);
  allocate_zeros(bases, kMaxRanks * sizeof(int));
  for (int target = 0; target < ranks; ++target) {
    int* word = (int*)bases[target] + me;
    int sent = 10 * me + target + 1, received = 0, one = 1;
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    EXPECT(ARMCI_NbPut(&sent, word, sizeof sent, target, &handle) == 0);
    EXPECT(ARMCI_Wait(&handle) == 0);
    ARMCI_Fence(target);
    EXPECT(ARMCI_NbAcc(ARMCI_ACC_INT, &one, &sent, word, sizeof sent, target, NULL) == 0);
    EXPECT(ARMCI_WaitAll() == 0);
    EXPECT(ARMCI_NbGet(word, &received, sizeof received, target, NULL) == 0);
    EXPECT(ARMCI_WaitProc(target) == 0);
    EXPECT(received == 2 * sent);
  }
  ARMCI_Barrier();
  for (int i = 0; i < ranks; ++i) EXPECT(((int*)bases[me])[i] == 2 * (10 * i + me + 1));
  disband(&team);
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

// One rank has a slice, or none has. The others free NULL.
void test_empty_slices(void) {
  for (int owner = -1; owner < ranks; ++owner) {
    describe("only rank %d has a slice", owner);
    void* bases[kMaxRanks];
    for (int i = 0; i < ranks; ++i) bases[i] = bases;
    EXPECT(ARMCI_Malloc(bases, me == owner ? ranks * (armci_size_t)sizeof(int) : 0) == 0);
    for (int i = 0; i < ranks; ++i) EXPECT((bases[i] != NULL) == (i == owner));
    if (owner >= 0) ARMCI_PutValueInt(me + 5, (int*)bases[owner] + me, owner);
    ARMCI_Barrier();
    for (int i = 0; i < ranks && me == owner; ++i) EXPECT(((int*)bases[me])[i] == i + 5);
    EXPECT(ARMCI_Free(bases[me]) == 0);
  }
}

// Lookup finds the last byte of each region that is left, as they go in no particular order.
void test_many_regions(void) {
  enum { kRegions = 5 };
  const int next = (me + 1) % ranks;
  void* bases[kRegions][kMaxRanks];
  for (int i = 0; i < kRegions; ++i) {
    const char mark = (char)(i + 1);
    EXPECT(ARMCI_Malloc(bases[i], 3 * i + me + 1) == 0);
    EXPECT(ARMCI_Put((void*)&mark, (char*)bases[i][next] + 3 * i + next, 1, next) == 0);
  }
  const int order[kRegions] = {2, 0, 4, 3, 1};
  for (int gone = 0; gone < kRegions; ++gone) {
    for (const int* i = order + gone; i != order + kRegions; ++i) {
      char mark = 0;
      EXPECT(ARMCI_Get((char*)bases[*i][next] + 3 * *i + next, &mark, 1, next) == 0);
      EXPECT(mark == *i + 1);
    }
    ARMCI_Barrier();
    EXPECT(ARMCI_Free(bases[order[gone]][me]) == 0);
  }
}

// ARMCI_Finalize frees them, and says how many. Rank 0 of several has only the second.
void leak_two_regions(void) {
  static Team team;
  void* bases[kMaxRanks];
  form(&team);
  allocate_zeros(bases, sizeof(int));
}
