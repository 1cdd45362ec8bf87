#include "runtime/programs.h"

#include "base/threads.h"
#include "runtime/driver_error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WARM_LAUNCHES 16
/* What the disk holds in place of a program that the compiler rejects. */
#define REJECTED "rejected"

struct clp_program {
    XXH128_hash_t key;
    /* Under the cache's lock. */
    clp_program *older;
    size_t borrowers;

    clp_mutex lock;    /* the borrower's, over the rest */
    cl_program handle; /* NULL until it is built */
    bool from_disk, unsaved, is_rejected;
    uint64_t warm[WARM_LAUNCHES];
    size_t warm_count; /* past the array's length, the oldest are forgotten */
};

struct clp_programs {
    clp_compiler compiler;
    XXH128_hash_t driver_key;
    clp_disk_cache disk;
    size_t capacity;
    bool no_compile;

    clp_mutex lock;      /* over the rest; never held during a call to the driver */
    clp_program *newest; /* by its last use */
    size_t count;
    clpool_context_stats stats;
};

static XXH128_hash_t hash_onto(XXH128_hash_t key, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const XXH128_hash_t pair[] = {key, XXH3_128bits(texts[i], texts[i] ? strlen(texts[i]) : 0)};
        key = XXH3_128bits(pair, sizeof pair);
    }
    return key;
}

clpool_status clp_programs_create(const clp_programs_options *options, clp_programs **programs,
                                  clpool_error *error)
{
    const clp_device *device = options->compiler.device;
    const char *const identity[] = {
        device->info.name, device->info.vendor,   device->info.driver,
        device->version,   device->info.platform, device->platform_version,
    };
    *programs = malloc(sizeof **programs);
    if (!*programs)
        return CLP_NO_MEMORY(error, "the program cache");
    **programs = (clp_programs){
        .compiler = options->compiler,
        .driver_key = hash_onto((XXH128_hash_t){0}, identity, CLP_COUNT_OF(identity)),
        .disk = options->disk,
        .capacity = options->capacity,
        .no_compile = options->no_compile,
        .lock = CLP_UNLOCKED_MUTEX,
        .stats = {.struct_size = sizeof(clpool_context_stats)},
    };
    return CLPOOL_OK;
}

static void free_programs(clp_program *program)
{
    for (clp_program *older; program; program = older) {
        older = program->older;
        if (program->handle)
            clReleaseProgram(program->handle);
        clp_mutex_destroy(&program->lock);
        free(program);
    }
}

void clp_programs_destroy(clp_programs *programs)
{
    if (!programs)
        return;
    free_programs(programs->newest);
    clp_mutex_destroy(&programs->lock);
    free(programs);
}

clpool_context_stats clp_programs_stats(clp_programs *programs)
{
    clp_mutex_lock(&programs->lock);
    const clpool_context_stats stats = programs->stats;
    clp_mutex_unlock(&programs->lock);
    return stats;
}

static void count_source(clp_programs *programs, clpool_program_source source)
{
    clp_mutex_lock(&programs->lock);
    programs->stats.programs_built += source == CLPOOL_PROGRAM_BUILT;
    programs->stats.disk_hits += source == CLPOOL_PROGRAM_DISK_CACHE;
    programs->stats.memory_hits += source == CLPOOL_PROGRAM_MEMORY_CACHE;
    clp_mutex_unlock(&programs->lock);
}

/* Under the cache's lock. NULL if out of memory. */
static clp_program *find_or_add(clp_programs *programs, XXH128_hash_t key)
{
    clp_program **link = &programs->newest;
    while (*link && !XXH128_isEqual((*link)->key, key))
        link = &(*link)->older;
    clp_program *program = *link;
    if (program) {
        *link = program->older;
    } else {
        program = malloc(sizeof *program);
        if (!program)
            return NULL;
        *program = (clp_program){.key = key, .lock = CLP_UNLOCKED_MUTEX};
        programs->count++;
    }
    program->older = programs->newest;
    programs->newest = program;
    program->borrowers++;
    return program;
}

/* Success leaves no handle if the cache has no entry. */
static clpool_status load(clp_programs *programs, clp_program *program, const char *options,
                          clpool_error *error)
{
    size_t size = 0;
    void *binary = clp_disk_cache_load(&programs->disk, program->key, &size);
    if (!binary)
        return CLPOOL_OK;
    program->is_rejected = size == sizeof REJECTED && memcmp(binary, REJECTED, size) == 0;
    const clpool_status status =
        program->is_rejected ? CLPOOL_OK
                             : clp_compile_binary(&programs->compiler, (clp_bytes){binary, size},
                                                  options, &program->handle, error);
    free(binary);
    return status;
}

static clpool_status refuse_to_compile(const clp_programs *programs, const clpool_error *loading,
                                       clpool_error *error)
{
    const char *folder = programs->disk.folder;
    if (loading->status != CLPOOL_OK)
        return CLP_FAIL(error, CLPOOL_NOT_COMPILED,
                        "compiling is turned off, and the cached program did not load: %.1900s",
                        loading->message);
    if (!folder[0])
        return CLP_FAIL(error, CLPOOL_NOT_COMPILED,
                        "compiling is turned off, and so is the program cache");
    const bool is_readable = clp_may_read(folder);
    return CLP_FAIL(error, CLPOOL_NOT_COMPILED,
                    "compiling is turned off, and the cache %.1024s has no usable program for this "
                    "plan (%s): fill it with `clpool compile`, on this device and driver",
                    folder, is_readable ? "missing or ignored" : strerror(errno));
}

static void save(clp_programs *programs, clp_program *program)
{
    program->unsaved = false;
    /* Asking for the binary can cost another compilation. */
    if (!clp_disk_cache_is_writable(&programs->disk))
        return;
    void *binary;
    size_t size;
    clpool_error error;
    if (clp_program_binary(program->handle, &binary, &size, &error) == CLPOOL_OK)
        clp_disk_cache_store(&programs->disk, program->key, (clp_bytes){binary, size});
    else
        clp_log(programs->disk.logger, CLPOOL_LOG_WARNING, "a program was not cached: %s",
                error.message);
    free(binary);
}

static clpool_status obtain(clp_programs *programs, clp_program *program,
                            const clp_program_text *text, clpool_program_source *source,
                            clpool_error *error)
{
    *source = CLPOOL_PROGRAM_MEMORY_CACHE;
    if (program->handle)
        return CLPOOL_OK;
    program->warm_count = 0;
    clpool_error loading = {.status = CLPOOL_OK};
    /* A binary has no warnings to give. */
    const bool tries_disk =
        !program->is_rejected && (programs->no_compile || !programs->compiler.warnings);
    if (tries_disk && load(programs, program, text->options, &loading) != CLPOOL_OK)
        clp_log(programs->disk.logger, CLPOOL_LOG_WARNING, "ignoring a cached program: %s",
                loading.message);
    if (program->is_rejected)
        return CLP_FAIL(error, CLPOOL_BUILD_FAILED,
                        "the compiler has rejected this program before");
    program->from_disk = program->handle != NULL;
    *source = program->from_disk ? CLPOOL_PROGRAM_DISK_CACHE : CLPOOL_PROGRAM_BUILT;
    if (program->from_disk)
        return CLPOOL_OK;
    if (programs->no_compile)
        return refuse_to_compile(programs, &loading, error);
    CLP_TRY(clp_compile_source(&programs->compiler, text, &program->handle, error));
    program->unsaved = true;
    return CLPOOL_OK;
}

static bool is_empty(const clp_program *program)
{
    return !program->handle && !program->is_rejected;
}

/* Under the cache's lock. Kernels retain their program, so live plans lose nothing. */
static bool evict_one(clp_programs *programs, clp_program **evicted)
{
    clp_program **chosen = NULL;
    for (clp_program **link = &programs->newest; *link; link = &(*link)->older) {
        if ((*link)->borrowers)
            continue;
        if (is_empty(*link) || programs->count > programs->capacity)
            chosen = link;
        if (is_empty(*link))
            break;
    }
    if (!chosen)
        return false;
    clp_program *program = *chosen;
    *chosen = program->older;
    program->older = *evicted;
    *evicted = program;
    programs->count--;
    return true;
}

static void let_go(clp_programs *programs, clp_program *program)
{
    const bool was_empty = is_empty(program);
    clp_mutex_unlock(&program->lock);
    clp_program *evicted = NULL;
    clp_mutex_lock(&programs->lock);
    program->borrowers--;
    while ((was_empty || programs->count > programs->capacity) && evict_one(programs, &evicted))
        continue;
    clp_mutex_unlock(&programs->lock);
    free_programs(evicted);
}

const clp_disk_cache *clp_programs_disk(const clp_programs *programs)
{
    return &programs->disk;
}

XXH128_hash_t clp_programs_key(const clp_programs *programs, const clp_program_text *text)
{
    const clp_recipe *recipe = text->recipe;
    XXH128_hash_t key = hash_onto(programs->driver_key, &text->options, 1);
    if (!recipe)
        return hash_onto(key, text->parts, (size_t)text->count);
    key = hash_onto(key, &(const char *){recipe->constants}, 1);
    for (int i = 0; i < recipe->source_count; i++)
        key = hash_onto(key, &recipe->fragments[i]->text, 1);
    return key;
}

/* NULL if out of memory. */
static clp_program *take_hold(clp_programs *programs, XXH128_hash_t key)
{
    clp_mutex_lock(&programs->lock);
    clp_program *program = find_or_add(programs, key);
    clp_mutex_unlock(&programs->lock);
    if (program)
        clp_mutex_lock(&program->lock);
    return program;
}

bool clp_programs_note_rejection(clp_programs *programs, XXH128_hash_t key)
{
    clp_program *program = take_hold(programs, key);
    if (!program)
        return true;
    const bool is_news = !program->is_rejected && !program->handle;
    program->is_rejected |= is_news;
    if (is_news && clp_disk_cache_is_writable(&programs->disk))
        clp_disk_cache_store(&programs->disk, key, (clp_bytes){REJECTED, sizeof REJECTED});
    let_go(programs, program);
    return is_news;
}

clpool_status clp_programs_borrow(clp_programs *programs, XXH128_hash_t key,
                                  const clp_program_text *text, clp_program **program,
                                  clpool_program_source *source, clpool_error *error)
{
    *program = take_hold(programs, key);
    if (!*program)
        return CLP_NO_MEMORY(error, "a program");
    const clpool_status status = obtain(programs, *program, text, source, error);
    if (status == CLPOOL_OK)
        count_source(programs, *source);
    else
        let_go(programs, *program);
    return status;
}

void clp_programs_give_back(clp_programs *programs, clp_program *program, clpool_status outcome)
{
    /* A program that is past a limit is saved too: the next process must learn the same. */
    if (program->unsaved && (outcome == CLPOOL_OK || outcome == CLPOOL_UNSUPPORTED))
        save(programs, program);
    if (program->from_disk && outcome == CLPOOL_DRIVER_ERROR) {
        /* Without a compiler, nothing could take its place. */
        if (!programs->no_compile)
            clp_disk_cache_remove(&programs->disk, program->key);
        clReleaseProgram(program->handle);
        program->handle = NULL;
    }
    let_go(programs, program);
}

cl_program clp_program_handle(const clp_program *program)
{
    return program->handle;
}

bool clp_program_is_warm(const clp_program *program, uint64_t launch)
{
    for (size_t i = 0; i < program->warm_count && i < WARM_LAUNCHES; i++)
        if (program->warm[i] == launch)
            return true;
    return false;
}

void clp_program_mark_warm(clp_program *program, uint64_t launch)
{
    program->warm[program->warm_count++ % WARM_LAUNCHES] = launch;
}
