#include "row/csv/formula.h"

/* Such as -12.50 or -1,5, which a spreadsheet takes as the number that it is. */
static bool is_negative_number(SfText cell)
{
    if (cell.length < 2 || cell.data[0] != '-' || !g_ascii_isdigit(cell.data[1]))
        return false;
    for (size_t i = 2; i < cell.length; i++)
        if (!g_ascii_isdigit(cell.data[i]) && cell.data[i] != '.' && cell.data[i] != ',')
            return false;
    return true;
}

bool sf_formula_needs_escape(SfText cell)
{
    for (size_t i = 0; i < cell.length; i++) {
        char byte = cell.data[i];
        if (byte != '\'' && byte != ' ' && byte != '\n')
            return byte && strchr("=+-@\t\r", byte) && !is_negative_number(cell);
    }
    return false;
}

SfText sf_formula_unescape(SfText cell, bool is_marking_cell)
{
    if (cell.length == 0 || cell.data[0] != '\'')
        return cell;
    SfText rest = {cell.data + 1, cell.length - 1};
    return is_marking_cell || sf_formula_needs_escape(rest) ? rest : cell;
}
