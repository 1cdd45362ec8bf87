#include "base/files.h"

#include "base/error.h"
#include "base/process.h"
#include "base/system.h"
#include "base/threads.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

static clpool_status file_error(const char *action, const char *path, int number,
                                clpool_error *error)
{
    return CLP_FAIL(error, CLPOOL_FILE_ERROR, "cannot %s %.1024s: %s", action, path,
                    strerror(number));
}

const char *clp_file_name(const char *path)
{
    const char *root_end = path + clp_root_length(path), *name = path + strlen(path);
    while (name > root_end && !strchr(CLP_SEPARATORS, name[-1]))
        name--;
    return name;
}

const char *clp_folder_of(const char *path, char folder[CLP_PATH_SIZE])
{
    const int length = (int)(clp_file_name(path) - path);
    snprintf(folder, CLP_PATH_SIZE, "%.*s", length ? length : 1, length ? path : ".");
    return folder;
}

bool clp_path_join(char path[CLP_PATH_SIZE], const char *folder, const char *name)
{
    const bool needs_separator = *folder && !strchr(CLP_SEPARATORS, folder[strlen(folder) - 1]);
    return snprintf(path, CLP_PATH_SIZE, "%s%.*s%s", folder, needs_separator, CLP_SEPARATORS,
                    name) < CLP_PATH_SIZE ||
           clp_fail_with(ENAMETOOLONG);
}

bool clp_path_settle(char path[CLP_PATH_SIZE])
{
    char given[CLP_PATH_SIZE], folder[CLP_PATH_SIZE];
    if (!*clp_file_name(path))
        return clp_fail_with(EISDIR);
    return clp_real_path(clp_folder_of(path, given), folder) && clp_may_write(folder) &&
           clp_path_join(given, "", clp_file_name(path)) && clp_path_join(path, folder, given);
}

static clp_text folder_in(const char *variable, char path[CLP_PATH_SIZE])
{
    clp_text text = {.data = path, .size = CLP_PATH_SIZE};
    path[0] = '\0';
    if (!clp_is_privileged())
        clp_environment_add(variable, &text);
    return text;
}

clpool_status clp_user_path(clp_user_folder folder, const char *name, char path[CLP_PATH_SIZE],
                            clpool_error *error)
{
    const char *variable = folder == CLP_USER_CACHE ? "XDG_CACHE_HOME" : "XDG_DATA_HOME";
    const char *below = "";
    clp_text text = folder_in(variable, path);
    /* The XDG specification has a relative path ignored. */
    if (!clp_root_length(path)) {
        text = folder_in(clp_system.home_variable, path);
        below = folder == CLP_USER_CACHE ? clp_system.cache_folder : clp_system.data_folder;
    }
    if (!text.length)
        return CLP_FAIL(error, CLPOOL_FILE_ERROR, "neither %s nor %s names a folder", variable,
                        clp_system.home_variable);
    clp_text_add(&text, "%s%cclpool%c%s", below, *CLP_SEPARATORS, *CLP_SEPARATORS, name);
    return text.length < text.size ? CLPOOL_OK : file_error("use", path, ENAMETOOLONG, error);
}

clpool_status clp_make_parent_folders(const char *path, clpool_error *error)
{
    char folder[CLP_PATH_SIZE];
    if (!clp_path_join(folder, "", path))
        return file_error("create", path, errno, error);
    for (char *end = folder + clp_root_length(folder); (end = strpbrk(end, CLP_SEPARATORS));
         end++) {
        *end = '\0';
        clp_file_facts facts;
        if (!clp_facts_of_path(folder, &facts) && !clp_make_folder(folder) && errno != EEXIST)
            return file_error("create", folder, errno, error);
        *end = *CLP_SEPARATORS;
    }
    return CLPOOL_OK;
}

/* No two writers have the same process, time and address. */
static clp_file create_beside(clp_staged_file *staged, bool exists)
{
    const uint64_t writer[] = {(uint64_t)clp_process_id(), (uint64_t)time(NULL),
                               (uint64_t)(1e9 * clp_seconds()), (uintptr_t)staged};
    if (snprintf(staged->temporary, CLP_PATH_SIZE, "%.*s" CLP_TEMPORARY_PREFIX "%016" PRIx64,
                 (int)(clp_file_name(staged->path) - staged->path), staged->path,
                 (uint64_t)XXH3_64bits(writer, sizeof writer)) >= CLP_PATH_SIZE) {
        errno = ENAMETOOLONG;
        return CLP_NO_FILE;
    }
    staged->is_staged = true;
    return clp_create(staged->temporary, exists ? staged->path : NULL);
}

int clp_write_and_close(clp_file file, const clp_bytes *pieces, size_t count, bool durable)
{
    if (file == CLP_NO_FILE)
        return errno;
    bool is_written = true;
    for (size_t i = 0; i < count && is_written; i++)
        is_written = clp_write(file, pieces[i].data, pieces[i].size);
    const int fault = is_written && (!durable || clp_sync(file)) ? 0 : errno;
    return clp_close(file) || fault ? fault : errno;
}

clpool_status clp_file_stage(const char *path, const clp_bytes *pieces, size_t count, bool durable,
                             clp_staged_file *staged, clpool_error *error)
{
    staged->is_staged = false;
    clp_file_facts old;
    const bool exists = clp_facts_of_path(path, &old);
    if (exists && !old.is_regular)
        return CLP_FAIL(error, CLPOOL_FILE_ERROR, "cannot write %.1024s: it is %s", path,
                        old.is_folder ? "a folder" : "not a regular file");
    if (!clp_real_path(path, staged->path) && !clp_path_join(staged->path, "", path))
        return file_error("write", path, errno, error);

    const int failure = clp_write_and_close(create_beside(staged, exists), pieces, count, durable);
    if (!failure)
        return CLPOOL_OK;
    clp_file_discard(staged);
    return file_error("write", path, failure, error);
}

clpool_status clp_file_commit(clp_staged_file *staged, clpool_error *error)
{
    if (!clp_rename(staged->temporary, staged->path)) {
        const int failure = errno;
        clp_file_discard(staged);
        return file_error("replace", staged->path, failure, error);
    }
    staged->is_staged = false;
    return CLPOOL_OK;
}

void clp_file_discard(clp_staged_file *staged)
{
    if (staged->is_staged)
        clp_remove(staged->temporary);
    staged->is_staged = false;
}

clpool_status clp_file_replace(const char *path, const clp_bytes *pieces, size_t count,
                               bool durable, clpool_error *error)
{
    clp_staged_file staged;
    CLP_TRY(clp_file_stage(path, pieces, count, durable, &staged, error));
    return clp_file_commit(&staged, error);
}
