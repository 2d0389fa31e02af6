/* Salesforce's side of the server: its routes, and the checks that every call passes. */
#pragma once

#include "localorg/web/call.h"

/* 150 MB once it is in base64. */
enum {
    MAX_BODY_BYTES = 150 * 1024 * 1024 / 4 * 3
};

Handler api_handle;
