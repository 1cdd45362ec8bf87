// Links only if the headers give their functions C linkage.
#include <clpool/clpool.h>
#include <cstring>

int main()
{
    return std::strcmp(clpool_type_name(CLPOOL_TYPE_F32), "f32") != 0;
}
