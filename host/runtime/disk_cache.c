#include "runtime/disk_cache.h"

#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAGIC "clpool\2" /* ends with the format's version */
#define KEY_DIGITS 32
#define SUFFIX ".clpool"
/* A temporary file this old belongs to a process that was killed. */
#define ABANDONED_SECONDS 3600

typedef struct entry_header {
    char magic[sizeof MAGIC];
    uint64_t size;
    XXH128_hash_t key;
    XXH128_hash_t checksum;
} entry_header;

typedef struct listed_entry {
    char name[KEY_DIGITS + sizeof SUFFIX];
    int64_t used_ns;
    uint64_t size;
} listed_entry;

typedef struct listing {
    const clp_disk_cache *cache;
    listed_entry *entries;
    size_t count, capacity;
    uint64_t total_bytes;
} listing;

static bool entry_path(const clp_disk_cache *cache, XXH128_hash_t key, char path[CLP_PATH_SIZE])
{
    char name[KEY_DIGITS + sizeof SUFFIX];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 SUFFIX, key.high64, key.low64);
    return cache->folder[0] && clp_path_join(path, cache->folder, name);
}

static entry_header header_for(XXH128_hash_t key, clp_bytes contents)
{
    return (entry_header){MAGIC, contents.size, key, XXH3_128bits(contents.data, contents.size)};
}

/* Returns what is wrong with the entry, or NULL. The caller frees *contents either way. */
static const char *read_entry(clp_file file, XXH128_hash_t key, void **contents, size_t *size)
{
    clp_file_facts facts;
    if (!clp_facts_of_file(file, &facts) || !facts.is_regular)
        return "it is not a regular file";
    /* A binary is code that this process will run. */
    if (!clp_has_trusted_owner(file))
        return "another user owns it";
    entry_header header;
    if (!clp_read(file, &header, sizeof header) || !header.size ||
        header.size != facts.size - sizeof header)
        return "its length is wrong";
    *size = header.size;
    *contents = malloc(*size);
    if (!*contents)
        return "out of host memory";
    if (!clp_read(file, *contents, *size))
        return "it cannot be read";
    const entry_header expected = header_for(key, (clp_bytes){*contents, *size});
    return memcmp(&header, &expected, sizeof header) != 0 ? "it is damaged or foreign" : NULL;
}

void *clp_disk_cache_load(const clp_disk_cache *cache, XXH128_hash_t key, size_t *size)
{
    char path[CLP_PATH_SIZE];
    if (!entry_path(cache, key, path))
        return NULL;
    const clp_file file = clp_open(path, CLP_TO_READ);
    if (file == CLP_NO_FILE) {
        if (errno != ENOENT && errno != ENOTDIR)
            clp_log(cache->logger, CLPOOL_LOG_WARNING, "cannot read the program cache %s: %s%s",
                    cache->folder, strerror(errno),
                    errno == EACCES ? ". To share it, its owner runs chmod -R a+rX on it, and "
                                      "chmod a+x on the folders above"
                                    : "");
        return NULL;
    }
    void *contents = NULL;
    const char *fault = read_entry(file, key, &contents, size);
    clp_close(file);
    if (!fault) {
        clp_touch(path); /* marks it as recently used */
        return contents;
    }
    free(contents);
    clp_log(cache->logger, CLPOOL_LOG_WARNING, "ignoring the cached program %s: %s", path, fault);
    return NULL;
}

static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strcmp(name + KEY_DIGITS, SUFFIX) == 0;
}

static bool add_listed(listing *list, const char *name, const clp_file_facts *facts)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        listed_entry *grown = realloc(list->entries, capacity * sizeof *grown);
        if (!grown)
            return false;
        list->entries = grown;
        list->capacity = capacity;
    }
    listed_entry *entry = &list->entries[list->count++];
    *entry = (listed_entry){.used_ns = facts->changed_ns, .size = facts->size};
    memcpy(entry->name, name, sizeof entry->name);
    list->total_bytes += entry->size;
    return true;
}

static void remove_named(const clp_disk_cache *cache, const char *name)
{
    char path[CLP_PATH_SIZE];
    if (clp_path_join(path, cache->folder, name))
        clp_remove(path);
}

/* Sweeps abandoned temporary files on the way. Other files may be the user's own. */
static bool list_file(void *user, const char *name, const clp_file_facts *facts)
{
    listing *list = user;
    if (strncmp(name, CLP_TEMPORARY_PREFIX, strlen(CLP_TEMPORARY_PREFIX)) == 0 &&
        time(NULL) - facts->changed_ns / 1000000000 > ABANDONED_SECONDS)
        remove_named(list->cache, name);
    return !is_entry_name(name) || add_listed(list, name, facts);
}

static int by_last_use(const void *first, const void *second)
{
    const listed_entry *a = first, *b = second;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

/* `newest` is spared by name, because file times are too coarse to tell it from the one before. */
static void trim(const clp_disk_cache *cache, const char *newest)
{
    listing list = {.cache = cache};
    if (!clp_list_folder(cache->folder, list_file, &list)) {
        clp_log(cache->logger, CLPOOL_LOG_WARNING, "cannot trim the program cache %s: %s",
                cache->folder, strerror(errno));
    } else if (list.entries && list.total_bytes > cache->max_bytes) {
        qsort(list.entries, list.count, sizeof *list.entries, by_last_use);
        for (size_t i = 0; i < list.count && list.total_bytes > cache->max_bytes; i++) {
            if (strcmp(list.entries[i].name, newest) == 0)
                continue;
            remove_named(cache, list.entries[i].name);
            list.total_bytes -= list.entries[i].size;
        }
    }
    free(list.entries);
}

static void log_loss(const clp_disk_cache *cache, const char *cause)
{
    clp_log(cache->logger, CLPOOL_LOG_WARNING, "a program was not cached in %s: %s", cache->folder,
            cause);
}

bool clp_disk_cache_is_writable(const clp_disk_cache *cache)
{
    if (!cache->folder[0])
        return false;
    char path[CLP_PATH_SIZE];
    clpool_error error;
    if (!entry_path(cache, (XXH128_hash_t){0}, path))
        log_loss(cache, strerror(ENAMETOOLONG));
    else if (clp_make_parent_folders(path, &error) != CLPOOL_OK)
        log_loss(cache, error.message);
    else if (!clp_may_write(cache->folder))
        log_loss(cache, strerror(errno));
    else
        return true;
    return false;
}

void clp_disk_cache_store(const clp_disk_cache *cache, XXH128_hash_t key, clp_bytes contents)
{
    char path[CLP_PATH_SIZE];
    if (!entry_path(cache, key, path))
        return;
    const entry_header header = header_for(key, contents);
    const clp_bytes pieces[] = {{&header, sizeof header}, contents};
    clpool_error error;
    /* Whatever lies here was no use, and a link must not be written through. */
    clp_remove(path);
    if (sizeof header + contents.size > cache->max_bytes)
        log_loss(cache, "it is larger than cache_max_bytes");
    else if (clp_file_replace(path, pieces, CLP_COUNT_OF(pieces), false, &error) != CLPOOL_OK)
        log_loss(cache, error.message);
    trim(cache, clp_file_name(path));
}

void clp_disk_cache_remove(const clp_disk_cache *cache, XXH128_hash_t key)
{
    char path[CLP_PATH_SIZE];
    if (entry_path(cache, key, path))
        clp_remove(path);
}
