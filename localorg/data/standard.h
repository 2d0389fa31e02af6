/* The objects that a new org has. */
#pragma once

#include "localorg/data/schema.h"

/* A person's Name behaves as a formula, though describe does not call it one. */
#define FULL_NAME_FORMULA "TRIM(FirstName & ' ' & LastName)"

void standard_define(Schema *schema);

/* Gives a new custom object, or platform event, the fields that Salesforce adds by itself. */
void standard_add_system_fields(Schema *schema, Object *object);
