#include "row/join.h"

/* Reads a sorter a row at a time. */
typedef struct {
    SfSorter *sorter;
    SfBatch unread;
} Cursor;

struct SfJoin {
    size_t key_count;
    SfSchema *question_schema; /* the keys, then the question's number */
    SfSchema *answer_schema;   /* that number, then the table's other columns */
    Cursor table, questions, answers;
    SfValue *scratch;
    int64_t asked, answered;
};

SfJoin *sf_join_new(SfSorter *table, SfSortPlan plan)
{
    static const SfSortKey by_number = {.column = 0};
    const SfField number = {.name = "number", .type = SF_TYPE_INTEGER};
    SfJoin *join = g_new0(SfJoin, 1);

    join->key_count = plan.key_count;
    join->table.sorter = table;
    join->scratch = g_new0(SfValue, plan.schema->count + 1);
    join->question_schema = sf_schema_new();
    join->answer_schema = sf_schema_new();
    sf_schema_add(join->answer_schema, &number);
    for (size_t i = 0; i < plan.schema->count; i++)
        sf_schema_add(i < plan.key_count ? join->question_schema : join->answer_schema,
                      &plan.schema->fields[i]);
    sf_schema_add(join->question_schema, &number);

    plan.keep = SF_KEEP_ALL;
    plan.memory_bytes /= 2;
    plan.schema = join->question_schema;
    join->questions.sorter = sf_sorter_new(plan);
    plan.schema = join->answer_schema;
    plan.keys = &by_number;
    plan.key_count = 1;
    join->answers.sorter = sf_sorter_new(plan);
    return join;
}

bool sf_join_ask(SfJoin *join, const SfValue *keys, GError **error)
{
    int64_t number = join->asked++;

    if (!keys)
        return true;
    memcpy(join->scratch, keys, join->key_count * sizeof *keys);
    join->scratch[join->key_count] = sf_value_integer(number);
    return sf_sorter_add(join->questions.sorter, join->scratch, error);
}

/* `values` is NULL at the end. */
static bool peek(Cursor *cursor, const SfValue **values, GError **error)
{
    if (cursor->unread.count == 0 && !sf_sorter_read(cursor->sorter, &cursor->unread, error))
        return false;
    *values = cursor->unread.count ? cursor->unread.rows->values : NULL;
    return true;
}

static void advance(Cursor *cursor)
{
    cursor->unread.rows++;
    cursor->unread.count--;
}

static bool add_answer(SfJoin *join, const SfValue *question, const SfValue *row, GError **error)
{
    join->scratch[0] = question[join->key_count];
    memcpy(join->scratch + 1, row + join->key_count,
           (join->answer_schema->count - 1) * sizeof *row);
    return sf_sorter_add(join->answers.sorter, join->scratch, error);
}

bool sf_join_run(SfJoin *join, GError **error)
{
    const SfValue *question, *row;

    if (!sf_sorter_seal(join->questions.sorter, error))
        return false;
    while (peek(&join->questions, &question, error) && peek(&join->table, &row, error)) {
        if (!question || !row) {
            g_clear_pointer(&join->questions.sorter, sf_sorter_free);
            return sf_sorter_seal(join->answers.sorter, error);
        }
        int order = sf_sorter_compare(join->table.sorter, question, row);
        if (order == 0 && !add_answer(join, question, row, error))
            return false;
        advance(order > 0 ? &join->table : &join->questions);
    }
    return false;
}

bool sf_join_next(SfJoin *join, const SfValue **found, GError **error)
{
    int64_t number = join->answered++;
    const SfValue *answer;

    if (!peek(&join->answers, &answer, error))
        return false;
    *found = answer && answer[0].integer == number ? answer + 1 : NULL;
    if (*found)
        advance(&join->answers);
    return true;
}

void sf_join_free(SfJoin *join)
{
    if (!join)
        return;
    sf_sorter_free(join->questions.sorter);
    sf_sorter_free(join->answers.sorter);
    sf_schema_free(join->question_schema);
    sf_schema_free(join->answer_schema);
    g_free(join->scratch);
    g_free(join);
}
