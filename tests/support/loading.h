/* Inputs for loads, and the checks that every row was accounted for and applied once. */
#pragma once

#include "tests/support/workplace.h"

/* Backoff so short that tests can exhaust it. */
#define QUICK_RETRIES LIST("SFBULK_RETRIES=2", "SFBULK_RETRY_DELAY_MS=1")

/* `sfbulk OPERATION -s OBJECT -f in.csv --out run ...` in the working folder. */
#define LOAD_HERE(operation, object, ...)                                              \
    SFBULK_HERE(operation, "-s", object, "-f", "in.csv", "--out", "run", __VA_ARGS__), \
        .more_env = QUICK_RETRIES
#define LOAD(...) RUN(LOAD_HERE(__VA_ARGS__, "--log-level", "info"))

/* Writes in.csv. */
void write_input(const char *content);

/* `Name,Note` for the Accounts "account 1" and on; each `bad_every`-th has no name. Borrowed. */
const char *numbered_accounts(int count, int bad_every);

/* Flags that send such a file's Name alone. */
#define NAME_ONLY "--map", "Name=Name"

/* run/successful.csv and the like. */
const Table *stream(const char *name);

int64_t summary_count(const char *name);

/* Each of the run's `rows` rows is on exactly one stream, in order, as the summary says. */
void assert_accounted(int rows);

/* The run of numbered_accounts(count, bad_every) is over: each good row is in the org once and
 * beside its own record's id in successful.csv, and each bad one is in failed.csv. */
void assert_accounts_loaded(int count, int bad_every);

/* A field of every live record, in order of creation, joined by commas; "-" for a null. */
const char *org_column(const char *object, const char *field);

/* How many of the org's jobs were closed. */
int closed_jobs(void);
