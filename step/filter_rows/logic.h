/* Joins numbered conditions as the filter logic of a Salesforce report does: `1 AND (2 OR NOT 3)`.
 * NOT binds tightest, then AND, XOR and OR. TRUE and FALSE are constants. */
#pragma once

#include "base/error.h"

#define SF_LOGIC_MOST_NESTING 200

typedef struct SfLogic SfLogic;

/* `text` must use each of the numbers 1 to `count`; NULL joins them all by AND. The caller owns the
 * result; NULL sets SF_ERROR_SETTINGS. */
SfLogic *sf_logic_parse(const char *text, size_t count, GError **error);

/* Whether the condition at `index`, from 0, holds. */
typedef bool (*SfLogicTest)(size_t index, void *data);

/* Tests from left to right, and only as far as the answer needs. */
bool sf_logic_holds(const SfLogic *logic, SfLogicTest test, void *data);

/* Accepts NULL. */
void sf_logic_free(SfLogic *logic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfLogic, sf_logic_free)
