/* Paths, the user's folders, and files that are replaced whole. Failures are CLPOOL_FILE_ERROR. */
#ifndef CLP_FILES_H
#define CLP_FILES_H

#include "base/filesystem.h"

#include <clpool/status.h>
#include <stdatomic.h>

/* What follows the last separator. */
const char *clp_file_name(const char *path);

/* What comes before that, or ".". Returns `folder`. */
const char *clp_folder_of(const char *path, char folder[CLP_PATH_SIZE]);

/* An empty folder adds nothing. False, with errno, if it does not fit. */
bool clp_path_join(char path[CLP_PATH_SIZE], const char *folder, const char *name);

/* Gives the path of a file that is to be written its folder's real path. False, with errno, if that
 * folder takes no files. */
bool clp_path_settle(char path[CLP_PATH_SIZE]);

typedef enum clp_user_folder {
    CLP_USER_CACHE, /* $XDG_CACHE_HOME, or where the system keeps caches */
    CLP_USER_DATA,  /* $XDG_DATA_HOME, or where it keeps data */
} clp_user_folder;

/* FOLDER/clpool/name. Nothing is created. */
clpool_status clp_user_path(clp_user_folder folder, const char *name, char path[CLP_PATH_SIZE],
                            clpool_error *error);

/* Like `mkdir -p` on the folder that holds `path`. New folders are private to the user. */
clpool_status clp_make_parent_folders(const char *path, clpool_error *error);

typedef struct clp_bytes {
    const void *data;
    size_t size;
} clp_bytes;

/* The file may be CLP_NO_FILE. Returns an errno value or 0. */
int clp_write_and_close(clp_file file, const clp_bytes *pieces, size_t count, bool durable);

/* New contents, written beside their file and not yet in its place. */
typedef struct clp_staged_file {
    char path[CLP_PATH_SIZE];
    char temporary[CLP_PATH_SIZE];
    atomic_bool is_staged; /* set only while that name is whole */
} clp_staged_file;

#define CLP_TEMPORARY_PREFIX ".clpool-"

/* Writes the pieces one after another, and with `durable` waits for the disk. An existing file
 * keeps its owner and permissions, and a link to it stays a link. A failure leaves nothing. */
clpool_status clp_file_stage(const char *path, const clp_bytes *pieces, size_t count, bool durable,
                             clp_staged_file *staged, clpool_error *error);

/* Readers see the old file or the new one, never a mixture. */
clpool_status clp_file_commit(clp_staged_file *staged, clpool_error *error);

/* Does nothing after a commit or a failure. A signal handler may call it at any moment. */
void clp_file_discard(clp_staged_file *staged);

/* Stages and commits. */
clpool_status clp_file_replace(const char *path, const clp_bytes *pieces, size_t count,
                               bool durable, clpool_error *error);

#endif
