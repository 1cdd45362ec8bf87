/* binary16 through vload_half and vstore_half, which need no cl_khr_fp16. */

#if LANES == 1
#define LOAD_HALVES vload_half
#define STORE_HALVES vstore_half_rte
#else
#define LOAD_HALVES JOIN(vload_half, LANES)
#define STORE_HALVES JOIN(JOIN(vstore_half, LANES), _rte)
#endif

INLINE value_t decode(elem_t stored)
{
    return LOAD_HALVES(0, (const private half *)&stored);
}

INLINE elem_t encode(value_t value)
{
    elem_t stored;
    STORE_HALVES(value, 0, (private half *)&stored);
    return stored;
}
