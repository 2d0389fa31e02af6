/* Upserts three contacts through libsfbulk, and prints what became of each. */
#include <stdio.h>

#include <sfbulk.h>

enum {
    KEY,
    SURNAME,
    BORN
};

static const struct {
    const char *key, *surname;
    int year, month, day;
} people[] = {
    {"LIB-1", "Okafor", 1985, 3, 14},
    {"LIB-2", "Lindqvist", 1990, 2, 30}, /* there is no such day, so this row fails */
    {"LIB-3", "Tanaka", 1978, 11, 2},
};

static int print_outcome(sfbulk_stream stream, const sfbulk_row *row, void *label)
{
    const char *detail = sfbulk_row_get(row, stream == SFBULK_SUCCESSFUL ? "sf__Id" : "sf__Error");

    printf("%s %s: %s\n", sfbulk_row_get(row, "key"), (const char *)label, detail ? detail : "");
    return 0;
}

int main(void)
{
    sfbulk_step *step = sfbulk_step_new();

    /* A step keeps its first error, so only the last call needs checking. */
    sfbulk_step_set(step, "sobject", "Contact");
    sfbulk_step_set(step, "operation", "upsert");
    sfbulk_step_set(step, "external_id", "External_Id__c");
    sfbulk_step_set(step, "external_id_stream_field", "key");
    sfbulk_step_add_field(step, "key", "string", NULL);
    sfbulk_step_add_field(step, "surname", "string", NULL);
    sfbulk_step_add_field(step, "born", "date", NULL);
    sfbulk_step_map(step, "surname", "LastName", 0);
    sfbulk_step_map(step, "born", "Birthdate", 0);
    sfbulk_step_on_rows(step, SFBULK_SUCCESSFUL, print_outcome, "loaded");
    sfbulk_step_on_rows(step, SFBULK_FAILED, print_outcome, "failed");
    sfbulk_step_on_rows(step, SFBULK_UNPROCESSED, print_outcome, "unprocessed");

    for (size_t i = 0; i < sizeof people / sizeof people[0]; i++) {
        sfbulk_step_put_text(step, KEY, people[i].key);
        sfbulk_step_put_text(step, SURNAME, people[i].surname);
        sfbulk_step_put_date(step, BORN, people[i].year, people[i].month, people[i].day);
        sfbulk_step_push(step);
    }

    sfbulk_status status = sfbulk_step_finish(step);
    if (status != SFBULK_OK)
        fprintf(stderr, "error %d: %s\n", status, sfbulk_step_message(step));
    sfbulk_step_free(step);
    return status != SFBULK_OK;
}
