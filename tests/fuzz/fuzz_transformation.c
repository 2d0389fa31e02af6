/* Input: a transformation in JSON. */
#include "tests/fuzz/graph.h"

void fuzz_one(SfText input)
{
    fuzz_transformation("transformation.json", input);
}
