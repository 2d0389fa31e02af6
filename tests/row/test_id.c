#include "row/id.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name, *text, *expected; /* NULL if it is no id */
} Case;

static const Case cases[] = {
    {"a short id gains its suffix", "001A0000006Vm9r", "001A0000006Vm9rIAC"},
    {"five capitals give a digit", "ABCDEabcde0000Z", "ABCDEabcde0000Z5AQ"},
    {"a long id stays", "001A0000006Vm9rIAC", "001A0000006Vm9rIAC"},
    {"capitals come back", "001a0000006vm9riac", "001A0000006Vm9rIAC"},
    {"small letters come back", "001A0000006VM9RIAC", "001A0000006Vm9rIAC"},
    {"a suffix outside its alphabet", "001a0000006Vm9rIA9", "001a0000006Vm9rIA9"},
    {"a suffix that calls a digit a capital", "001a0000006Vm9rIBC", "001a0000006Vm9rIBC"},
    {"another length", "001A0000006Vm9rI", NULL},
    {"another character", "1.234567890E+15", NULL},
};

static void check_case(void **state)
{
    const Case *c = *state;
    char id[SF_ID_LENGTH + 1];

    assert_int_equal(sf_id_normalize(sf_text(c->text), id), c->expected != NULL);
    if (c->expected)
        assert_string_equal(id, c->expected);
}

int main(void)
{
    return RUN_CASES(cases, check_case);
}
