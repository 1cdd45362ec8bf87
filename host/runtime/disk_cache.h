/* Program binaries in a folder that any number of processes share. Nothing here can fail: trouble
 * is logged, and costs a compilation. */
#ifndef CLP_DISK_CACHE_H
#define CLP_DISK_CACHE_H

#include "base/files.h"
#include "base/log.h"

#include <xxhash.h>

typedef struct clp_disk_cache {
    char folder[CLP_PATH_SIZE]; /* empty if the cache is off */
    uint64_t max_bytes;
    const clp_logger *logger;
} clp_disk_cache;

/* The entry's contents, which the caller frees, or NULL. */
void *clp_disk_cache_load(const clp_disk_cache *cache, XXH128_hash_t key, size_t *size);

/* Whether a store is likely to succeed. Creates the folder. */
bool clp_disk_cache_is_writable(const clp_disk_cache *cache);

/* Then removes the least recently used entries that are past the cap. */
void clp_disk_cache_store(const clp_disk_cache *cache, XXH128_hash_t key, clp_bytes contents);

void clp_disk_cache_remove(const clp_disk_cache *cache, XXH128_hash_t key);

#endif
