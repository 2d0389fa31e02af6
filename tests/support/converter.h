/* For tests of values and masks. */
#pragma once

#include "row/convert.h"

/* The converter of a field that must be valid, and needs no name. The caller owns it. */
SfConverter *converter_for(SfField field);
