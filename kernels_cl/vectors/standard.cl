/* Vectors in OpenCL C 1.2 alone. */

#define VECTOR(T) JOIN(T, LANES)
#define CONVERT(T, v) JOIN(convert_, VECTOR(T))(v)
#define REINTERPRET(T, v) JOIN(as_, VECTOR(T))(v)
#define LOAD(space, T, p) JOIN(vload, LANES)(0, p)
#define STORE(space, T, p, v) JOIN(vstore, LANES)(v, 0, p)
#define PREFETCH(p)
/* Indexing a vector at run time would move it out of a GPU's registers. */
#define EACH_PARTIAL_LANE UNROLLED
#define IS_KNOWN(v) false
