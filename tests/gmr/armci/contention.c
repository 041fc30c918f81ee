// ARMCI's read-modify-write calls and mutexes, with all ranks after the same words.
#include "client.h"

enum { kRounds = 10 };

typedef struct {
  long long_counter, long_token;
  int counter, token;
} Words;

void test_read_modify_write(void) {
  const long step = 1L << 30, large = 1L << 40;
  const int host = ranks - 1, total = ranks * kRounds;
  void* bases[kMaxRanks];
  allocate_zeros(bases, sizeof(Words));
  Words* words = bases[host];

  // How often each ticket was drawn. The tokens 1 to total displace one another, and 0.
  enum { kKinds = 4, kValues = kMaxRanks * kRounds + 1 };
  int seen[kValues][kKinds] = {{0}};
  for (int round = 1; round <= kRounds; ++round) {
    int ticket = -1, token = me * kRounds + round;
    long long_ticket = -1, long_token = token * large;
    EXPECT(ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &ticket, &words->counter, 1, host) == 0);
    EXPECT(ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &long_ticket, &words->long_counter, (int)step,
                     host) == 0);
    EXPECT(ARMCI_Rmw(ARMCI_SWAP, &token, &words->token, 0, host) == 0);
    EXPECT(ARMCI_Rmw(ARMCI_SWAP_LONG, &long_token, &words->long_token, 0, host) == 0);
    EXPECT(long_ticket % step == 0 && long_token % large == 0);
    const long drawn[kKinds] = {ticket, long_ticket / step, token, long_token / large};
    for (int kind = 0; kind < kKinds; ++kind) {
      EXPECT(drawn[kind] >= 0 && drawn[kind] <= total);
      ++seen[drawn[kind]][kind];
    }
  }
  ARMCI_Barrier();
  armci_msg_igop((int*)seen, kValues * kKinds, "+");

  // Each value was drawn once, except the one that is still there.
  Words last;
  EXPECT(ARMCI_Get(words, &last, sizeof last, host) == 0);
  EXPECT(last.counter == total && last.long_counter == total * step);
  const long left[kKinds] = {total, total, last.token, last.long_token / large};
  for (int value = 0; value <= total; ++value) {
    for (int kind = 0; kind < kKinds; ++kind) EXPECT(seen[value][kind] == (value != left[kind]));
  }
  ARMCI_Barrier();
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

// Only the mutex keeps a get and a put from losing an update.
void test_mutexes(void) {
  void* bases[kMaxRanks];
  allocate_zeros(bases, sizeof(int));
  EXPECT(ARMCI_Create_mutexes(1) == 0);
  for (int round = 0; round < 3; ++round) {
    for (int host = 0; host < ranks; ++host) {
      ARMCI_Lock(0, host);
      ARMCI_PutValueInt(ARMCI_GetValueInt(bases[host], host) + me + 1, bases[host], host);
      ARMCI_Fence(host);
      ARMCI_Unlock(0, host);
    }
  }
  ARMCI_Barrier();
  EXPECT(*(int*)bases[me] == 3 * ranks * (ranks + 1) / 2);
  EXPECT(ARMCI_Destroy_mutexes() == 0);
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

// ARMCI's mutexes are MPI windows, which may need their host to call MPI. Rank 0 hosts one and
// does nothing but get, so this hangs unless gets make progress for it.
void test_spinning_mutex_host(void) {
  if (ranks == 1) return;
  enum { kHostSpins = 1, kMutexWasTaken };
  void* bases[kMaxRanks];
  allocate_zeros(bases, sizeof(int));
  EXPECT(ARMCI_Create_mutexes(me == 0) == 0);
  int *request = bases[0], *reply = bases[1];
  if (me == 0) {
    ARMCI_PutValueInt(kHostSpins, request, 0);
    ARMCI_Fence(0);
    int value = 0;
    while (value == 0) EXPECT(ARMCI_Get(reply, &value, sizeof value, 1) == 0);
    EXPECT(value == kMutexWasTaken);
  } else if (me == 1) {
    while (ARMCI_GetValueInt(request, 0) != kHostSpins) {
    }
    ARMCI_Lock(0, 0);
    ARMCI_Unlock(0, 0);
    ARMCI_PutValueInt(kMutexWasTaken, reply, 1);
  }
  ARMCI_Barrier();
  EXPECT(ARMCI_Destroy_mutexes() == 0);
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

// The others need rank 0's MPI for the mutex, while it makes only calls that shared memory serves.
void test_mutex_host_that_only_writes(void) {
  void* bases[kMaxRanks];
  allocate_zeros(bases, sizeof(int));
  EXPECT(ARMCI_Create_mutexes(me == 0) == 0);
  if (me > 0) {
    int one = 1;
    ARMCI_Lock(0, 0);
    ARMCI_Unlock(0, 0);
    EXPECT(ARMCI_Acc(ARMCI_ACC_INT, &one, &one, bases[0], sizeof one, 0) == 0);
    ARMCI_Fence(0);
  }
  for (int finished = 0; me == 0 && finished < ranks - 1;) {
    EXPECT(ARMCI_Put(&finished, bases[1], sizeof finished, 1) == 0);
    ARMCI_Fence(1);
    ARMCI_Access_begin(bases[0]);
    finished = *(volatile int*)bases[0];
    ARMCI_Access_end(bases[0]);
  }
  ARMCI_Barrier();
  EXPECT(ARMCI_Destroy_mutexes() == 0);
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

void test_accumulates_to_repeated_targets(void) {
  void* bases[kMaxRanks];
  allocate_zeros(bases, 2 * sizeof(long));
  long terms[] = {3, 50, 700, 9000}, scale = 1, sums[2];
  long* const cells = bases[0];
  void* sources[] = {terms, terms + 1, terms + 2, terms + 3};
  void* targets[] = {cells + 1, cells, cells + 1, cells + 1};
  armci_giov_t vector = {.src_ptr_array = sources,
                         .dst_ptr_array = targets,
                         .ptr_array_len = 4,
                         .bytes = sizeof(long)};
  EXPECT(ARMCI_AccV(ARMCI_ACC_LNG, &scale, &vector, 1, 0) == 0);
  ARMCI_Barrier();
  EXPECT(ARMCI_Get(cells, sums, sizeof sums, 0) == 0);
  EXPECT(sums[0] == 50L * ranks && sums[1] == 9703L * ranks);
  ARMCI_Barrier();
  EXPECT(ARMCI_Free(bases[me]) == 0);
}
