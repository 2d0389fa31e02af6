/* DataGrid, RowGenerator and Constant: the steps whose values are written in the file. */
#include "graph/ktr/fields.h"
#include "graph/ktr/kinds.h"

/* An empty string is a null here, as it is in PDI by default. */
static const char *literal(xmlNode *field, xmlNode *holder, const char *tag)
{
    return sf_xml_flag(field, "set_empty_string", false) ? NULL : sf_xml_text(holder, tag);
}

static void translate_constants(SfKtrStep *step)
{
    SF_XML_EACH (field, step->node, "fields/field")
        if (sf_xml_text(field, "name"))
            sf_ktr_put_literal(sf_ktr_add_field(step, field), "value",
                               literal(field, field, "nullif"));
}

static void translate_generator(SfKtrStep *step)
{
    static const SfKtrLack lacks[] = {{"never_ending", "rows without end"}, {0}};
    const char *limit = sf_ktr_text(step, step->node, "limit", SF_KTR_SETTING);

    sf_ktr_refuse_lacks(step, step->node, lacks);
    sf_ktr_put(step->json, "limit", limit ? limit : "0");
    translate_constants(step);
}

static void translate_grid(SfKtrStep *step)
{
    xmlNode *first_field = sf_xml_find(step->node, "fields/field");

    for (xmlNode *field = first_field; field; field = sf_xml_next(field))
        sf_ktr_add_field(step, field);
    SF_XML_EACH (line, step->node, "data/line") {
        cJSON *values = cJSON_CreateArray();
        xmlNode *field = first_field, *item = sf_xml_find(line, "item");
        for (; field && item; field = sf_xml_next(field), item = sf_xml_next(item))
            sf_ktr_add_literal(values, literal(field, item, ""));
        cJSON_AddItemToArray(sf_ktr_list(step->json, "rows"), values);
    }
}

const SfKtrKind sf_ktr_constant = {
    .pdi_type = "Constant",
    .type = "constant",
    .translate = translate_constants,
    .keys = (const SfKtrKey[]){SF_KTR_FIELD_KEYS("FIELD_"),
                               {"FIELD_VALUE", "nullif", "fields/field"},
                               {0}},
    .row_by_row = true,
};

const SfKtrKind sf_ktr_row_generator = {
    .pdi_type = "RowGenerator",
    .type = "generate_rows",
    .translate = translate_generator,
    .source = true,
};

const SfKtrKind sf_ktr_data_grid = {
    .pdi_type = "DataGrid",
    .type = "data_grid",
    .translate = translate_grid,
    .keys = (const SfKtrKey[]){SF_KTR_FIELD_KEYS(""),
                               {"EMPTY_STRING", "set_empty_string", "fields/field"},
                               {0}},
    .source = true,
};
