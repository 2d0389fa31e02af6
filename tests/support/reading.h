/* The fixture of the tests that read a stand-in org with the real program. */
#pragma once

#include "tests/support/org.h"
#include "tests/support/program.h"

typedef struct {
    Org *org;
    const char *folder; /* the working folder */
} Bench;

/* Around all of a program's tests. */
void bench_start(void);
void bench_stop(void);

/* The one bench, with a reset org and a new folder. */
const Bench *bench_fresh(void);

/* Starts sfbulk against the bench's org, with quick retries. */
Program *bench_launch(const Bench *bench, const char *const *args);
#define SFBULK(bench, ...) program_wait(bench_launch(bench, LIST(__VA_ARGS__)))

/* Inserts Accounts named A1, A2 and so on. */
void bench_add_accounts(const Bench *bench, int count);

bool bench_has_file(const Bench *bench, const char *name);

/* The SOQL of the org's latest job. */
const char *bench_last_query(const Bench *bench);

/* The entry of the list `key` that has this "name", or NULL. */
const cJSON *named_entry(const cJSON *object, const char *key, const char *name);
