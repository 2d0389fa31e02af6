/* Decimal numbers, read as XML Schema does and written as Java does. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    NUMBER_MAX_DIGITS = 40
};

/* 0.DIGITS times ten to the power `point`. The digits start and end with no zero. */
typedef struct {
    bool negative;
    char digits[NUMBER_MAX_DIGITS + 1];
    int count;
    int point;
} Number;

typedef struct {
    char text[NUMBER_MAX_DIGITS + 16];
} NumberText;

/* Digits past the most that a Number holds are dropped. */
bool number_parse(const char *text, Number *number);

/* The shortest number that reads back as `value`; false if that is not finite. */
bool number_from_double(double value, Number *number);

/* 200000.0, 9.12260031E8 */
NumberText number_format(const Number *number);

/* With no point, for a whole number of at most NUMBER_MAX_DIGITS digits. */
NumberText number_format_whole(const Number *number);
