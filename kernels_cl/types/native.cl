/* Types that the device computes in as they are stored. */

INLINE value_t decode(elem_t stored)
{
    return stored;
}

INLINE elem_t encode(value_t value)
{
    return value;
}
