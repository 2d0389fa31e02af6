/* The endpoints under /jobs/ingest. */
#pragma once

#include "localorg/web/call.h"

Handler ingest_create, ingest_list, ingest_get, ingest_change_state, ingest_delete, ingest_upload,
    ingest_results;
