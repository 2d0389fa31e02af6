#include "extract/request.h"

#define CHOSEN(member) .name = #member, .offset = offsetof(SfChosenField, member)
#define REQUEST(member) .name = #member, .offset = offsetof(SfQueryRequest, member)

static const SfOption chosen_field_options[] = {
    {CHOSEN(name), .required = true, .help = "The column's name"},
    {CHOSEN(field), .help = "The field that fills it, such as Account.Name; by default its name"},
    {CHOSEN(type), .help = "The column's type; by default that of the field"},
    {CHOSEN(mask), .help = "How its values are written as text, and read from a text field"},
    {CHOSEN(decimal), .help = "The mask's decimal mark"},
    {CHOSEN(grouping), .help = "The mask's grouping mark"},
    {CHOSEN(timezone), .help = "The mask's time zone"},
    {CHOSEN(trim), .help = "Spaces to drop: none, left, right or both"},
    {0},
};

const SfOption sf_query_request_options[] = {
    {REQUEST(query), .letter = 'q', .value_name = "SOQL", .help = "The query"},
    {REQUEST(query_file), .path = true, .value_name = "FILE",
     .help = "A file that holds the query"},
    {REQUEST(sobject), .letter = 's', .value_name = "OBJECT",
     .help = "Instead of a query: an object, with every field that Bulk can read"},
    {REQUEST(condition), .value_name = "SOQL", .help = "With an object: what follows WHERE"},
    {REQUEST(limit), .type = SF_OPTION_INT64, .max = G_MAXINT32, .value_name = "N",
     .help = "With an object: read only this many rows (0: all)"},
    {REQUEST(fields), .type = SF_OPTION_LIST, .items = chosen_field_options,
     .item_size = sizeof(SfChosenField), .help = "The columns to give; by default all"},
    {REQUEST(report_id), .value_name = "ID", .help = "Always refused: reports are another API"},
    {REQUEST(all_rows), .type = SF_OPTION_BOOL, .help = "Include deleted and archived records"},
    {REQUEST(max_rows), .type = SF_OPTION_INT64, .max = G_MAXINT64, .value_name = "N",
     .help = "Refuse a result of more rows than this (0: any number)"},
    {REQUEST(as_text), .type = SF_OPTION_BOOL,
     .help = "Give strings, instead of the types that the org describes"},
    {0},
};
