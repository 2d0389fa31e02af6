/* The objects that a new org has. */
#pragma once

#include "localorg/data/schema.h"

void standard_define(Schema *schema);

/* Gives a new custom object, or platform event, the fields that Salesforce adds by itself. */
void standard_add_system_fields(Schema *schema, Object *object);
