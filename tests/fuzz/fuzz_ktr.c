/* Input: a transformation saved by Pentaho Data Integration. */
#include "tests/fuzz/graph.h"

void fuzz_one(SfText input)
{
    fuzz_transformation("transformation.ktr", input);
}
