/* Which of an org's objects to read, by allow list and deny list. */
#pragma once

#include "api/describe.h"

/* Lists of texts, each a name or several between commas. */
typedef struct {
    GPtrArray *objects; /* empty: all that Bulk can read */
    GPtrArray *exclude;
} SfObjectChoice;

extern const SfOption sf_object_choice_options[];

/* Start it as all zeros, and clear it whether or not it was filled. Names are spelled as the org
 * does, and are in the order of the allow list, or else the org's. */
typedef struct {
    bool named; /* there is an allow list */
    GPtrArray *names;
    GPtrArray *vanished; /* chosen and remembered, but no longer in the org */
    cJSON *skipped;      /* chosen by default but unreadable, as sf_note_skipped lists them */
} SfSelection;

/* `remembered`, which may be NULL, holds names from earlier runs. Any other name that the org
 * lacks, and a named object that Bulk cannot read, is SF_ERROR_SETTINGS. */
bool sf_select_objects(SfOrg *org, const SfObjectChoice *choice, const GPtrArray *remembered,
                       SfSelection *selection, GError **error);

void sf_selection_clear(SfSelection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SfSelection, sf_selection_clear)
