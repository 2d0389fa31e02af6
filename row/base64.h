/* Binary values as text. GLib decodes whatever it is given, so the text is checked here first. */
#pragma once

#include "row/refusal.h"

/* Appends the bytes that `text` stands for. Line ends may break it, and padding may be left out. */
const SfRefusal *sf_base64_read(SfText text, GString *out);

/* Appends `bytes` on one line. */
void sf_base64_write(SfText bytes, GString *out);
