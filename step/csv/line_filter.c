#include "step/csv/line_filter.h"

#include "row/csv/utf8.h"

const SfOption sf_line_filter_options[] = {
    {.name = "text",
     .offset = offsetof(SfLineFilter, text),
     .required = true,
     .help = "What to look for in a line"},
    {.name = "position",
     .type = SF_OPTION_INT64,
     .offset = offsetof(SfLineFilter, position),
     .default_text = "-1",
     .min = -1,
     .max = INT32_MAX,
     .help = "How many characters come before it, in any letter case; -1 is anywhere, as written"},
    {.name = "action",
     .type = SF_OPTION_CHOICE,
     .offset = offsetof(SfLineFilter, action),
     .choices = (const char *const[]){"skip", "keep", "stop", NULL},
     .default_text = "skip",
     .help = "Pass over such lines, keep only such lines, or end the file at the first"},
    {0},
};

static bool matches(const SfLineFilter *filter, SfText line)
{
    size_t length = strlen(filter->text), before = (size_t)filter->position;

    if (filter->position < 0)
        return line.length && memmem(line.data, line.length, filter->text, length);
    sf_utf8_take(&line, &before);
    return sf_text_is((SfText){line.data, MIN(line.length, length)}, filter->text);
}

SfLineAction sf_line_filters_judge(const GPtrArray *filters, SfText line)
{
    bool choosy = false, chosen = false;

    for (size_t i = 0; i < filters->len; i++) {
        const SfLineFilter *filter = filters->pdata[i];
        bool found = matches(filter, line);
        if (found && filter->action != SF_LINE_KEEP)
            return filter->action;
        choosy |= filter->action == SF_LINE_KEEP;
        chosen |= found;
    }
    return choosy && !chosen ? SF_LINE_SKIP : SF_LINE_KEEP;
}
