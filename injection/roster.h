/* Remembers which entry had which folder, so that a rerun with other metadata cannot lead an entry
 * away from the journal of what it has sent. */
#pragma once

#include "injection/entries.h"

/* Refuses, with SF_ERROR_SETTINGS, entries of which one may be an earlier run's under another name.
 * Otherwise it records them in the scope's folder, if there is one. */
bool sf_roster_claim(const SfEntries *entries, GError **error);
