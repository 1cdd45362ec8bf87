/* A context's programs: a bounded cache in memory, in front of the one on disk. Thread-safe. */
#ifndef CLP_PROGRAMS_H
#define CLP_PROGRAMS_H

#include "runtime/compile.h"
#include "runtime/disk_cache.h"

#include <clpool/plan.h>

typedef struct clp_programs clp_programs;
typedef struct clp_program clp_program;

typedef struct clp_programs_options {
    clp_compiler compiler;
    clp_disk_cache disk;
    size_t capacity;
    bool no_compile;
} clp_programs_options;

/* The options are copied. What they point to must outlive the cache. */
clpool_status clp_programs_create(const clp_programs_options *options, clp_programs **programs,
                                  clpool_error *error);

/* NULL is ignored. */
void clp_programs_destroy(clp_programs *programs);

clpool_context_stats clp_programs_stats(clp_programs *programs);

const clp_disk_cache *clp_programs_disk(const clp_programs *programs);

/* What a program is filed under, on this device and driver. */
XXH128_hash_t clp_programs_key(const clp_programs *programs, const clp_program_text *text);

/* From now on, in later processes too, borrowing this program fails at once with
 * CLPOOL_BUILD_FAILED. Returns whether that is news. */
bool clp_programs_note_rejection(clp_programs *programs, XXH128_hash_t key);

/* Finds or builds a program, and holds it for this thread until it is given back. Threads that want
 * the same program wait; others do not. */
clpool_status clp_programs_borrow(clp_programs *programs, XXH128_hash_t key,
                                  const clp_program_text *text, clp_program **program,
                                  clpool_program_source *source, clpool_error *error);

/* `outcome` is how using it went. A new program is saved now, so that its binary holds what the
 * driver compiled while warming it; a cached binary that failed is dropped. */
void clp_programs_give_back(clp_programs *programs, clp_program *program, clpool_status outcome);

cl_program clp_program_handle(const clp_program *program);

/* `launch` is any number that stands for a kernel and what a driver specialises it on. */
bool clp_program_is_warm(const clp_program *program, uint64_t launch);
void clp_program_mark_warm(clp_program *program, uint64_t launch);

#endif
