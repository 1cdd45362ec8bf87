/* Linkage macros shared by the public headers. */
#ifndef CLPOOL_EXPORT_H
#define CLPOOL_EXPORT_H

/* Windows links a call into a DLL unaided, so one header serves both forms of the library. */
#if !defined(_WIN32)
#define CLPOOL_VISIBLE __attribute__((visibility("default")))
#elif defined(CLPOOL_BUILDING)
#define CLPOOL_VISIBLE __declspec(dllexport)
#else
#define CLPOOL_VISIBLE
#endif

#ifdef __cplusplus
#define CLPOOL_API extern "C" CLPOOL_VISIBLE
#else
#define CLPOOL_API CLPOOL_VISIBLE
#endif

#endif
