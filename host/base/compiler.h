/* What only some C compilers can be told. */
#ifndef CLP_COMPILER_H
#define CLP_COMPILER_H

/* Has a function's arguments checked as printf's are. MinGW's plain `printf` means an older one. */
#if defined(__MINGW32__) && !defined(__clang__)
#define CLP_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define CLP_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define CLP_PRINTF(text, first)
#endif

#ifdef __GNUC__
#define CLP_NEVER_NULL __attribute__((returns_nonnull))
#else
#define CLP_NEVER_NULL
#endif

#endif
