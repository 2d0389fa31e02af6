/* Spells the XML of PDI transformations, as string literals. */
#pragma once

#define TAG(tag, content) "<" #tag ">" content "</" #tag ">"
#define KTR(content) "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" TAG(transformation, content)

#define PARAMETERS(list) TAG(info, TAG(name, "job") TAG(parameters, list))
#define PARAMETER(id, value) TAG(parameter, TAG(name, id) TAG(default_value, value))

#define HOPS(list) TAG(order, list)
#define HOP(a, b) TAG(hop, TAG(from, a) TAG(to, b) TAG(enabled, "Y"))
#define DISABLED_HOP(a, b) TAG(hop, TAG(from, a) TAG(to, b) TAG(enabled, "N"))
#define ERROR_HANDLING(a, b, more) \
    TAG(step_error_handling,       \
        TAG(error, TAG(source_step, a) TAG(target_step, b) TAG(is_enabled, "Y") more))

#define STEP(id, kind, content) TAG(step, TAG(name, id) TAG(type, kind) content) "\n"
#define FIELDS(list) TAG(fields, list)
#define FIELD(id, kind, more) TAG(field, TAG(name, id) TAG(type, kind) more)
#define TEXT_FIELD(id) FIELD(id, "String", "")

#define GRID(id, columns, lines) STEP(id, "DataGrid", FIELDS(columns) TAG(data, lines))
#define LINE(items) TAG(line, items)
#define ITEM(text) TAG(item, text)

/* Writes the file ID.txt beside the transformation, with no header unless `more` asks for one. */
#define OUTPUT_WITH(id, more)                                                                    \
    STEP(id, "TextFileOutput",                                                                   \
         more TAG(separator, "|") TAG(file, TAG(name, "${Internal.Entry.Current.Directory}/" id) \
                                                TAG(extention, "txt")))
#define OUTPUT(id) OUTPUT_WITH(id, "")
#define HEADED_OUTPUT(id) OUTPUT_WITH(id, TAG(header, "Y"))
