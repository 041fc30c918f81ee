// What the parts of the ARMCI client share. It knows nothing of iCC.
#pragma once

#include <armci.h>
#include <stddef.h>

enum { kMaxRanks = 8 };

// In ARMCI's world.
extern int me, ranks;

#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
void fail(const char* file, int line, const char* condition);

// Names the current step in the message of a failure.
void describe(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Allocates over the world, and returns once every slice holds zeros.
void allocate_zeros(void** bases, size_t bytes);

// transfers.c
void test_puts_and_gets(void);
void test_accumulates(void);
void test_values(void);

// contention.c
void test_accumulates_to_repeated_targets(void);
void test_mutex_host_that_only_writes(void);
void test_read_modify_write(void);
void test_mutexes(void);
void test_spinning_mutex_host(void);

// regions.c
void test_group_region(void);
void test_fences_beside_group_region(void);
void test_empty_slices(void);
void test_many_regions(void);
void leak_two_regions(void);
