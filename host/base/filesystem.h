/* The system's calls on files, in posix/ and windows/. Paths are UTF-8. A failure is false or
 * CLP_NO_FILE, with errno set. */
#ifndef CLP_FILESYSTEM_H
#define CLP_FILESYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define CLP_PATH_SIZE 4096

#ifdef _WIN32
#define CLP_SEPARATORS "\\/"
#else
#define CLP_SEPARATORS "/"
#endif

static inline bool clp_fail_with(int number)
{
    errno = number;
    return false;
}

/* No child process inherits one. */
typedef intptr_t clp_file;
#define CLP_NO_FILE ((clp_file)-1)

typedef enum clp_opening {
    CLP_TO_READ,   /* does not wait for a pipe's writer */
    CLP_TO_WRITE,  /* in place, as a pipe or device wants */
    CLP_TO_UPDATE, /* made if it is missing, and never emptied */
} clp_opening;

clp_file clp_open(const char *path, clp_opening purpose);

/* A new file to write. If `model` is not NULL, it has that file's permissions, where it can. */
clp_file clp_create(const char *path, const char *model);

/* All of `size`, or a failure. */
bool clp_read(clp_file file, void *data, size_t size);
bool clp_write(clp_file file, const void *data, size_t size);

/* Waits for the disk. */
bool clp_sync(clp_file file);
bool clp_close(clp_file file);

/* The lock is the open file's, so it keeps threads apart too, and ends when that is closed. Without
 * `waits`, a byte that is taken gives EAGAIN. */
bool clp_lock_byte(clp_file file, int32_t byte, bool waits);
void clp_unlock_byte(clp_file file, int32_t byte);

typedef struct clp_file_facts {
    bool is_regular, is_folder;
    uint64_t size;
    int64_t changed_ns; /* since 1970 */
} clp_file_facts;

bool clp_facts_of_file(clp_file file, clp_file_facts *facts);
bool clp_facts_of_path(const char *path, clp_file_facts *facts);

/* Whether it belongs to this user or to the system's administrator. */
bool clp_has_trusted_owner(clp_file file);

/* Of a folder, these also ask whether it can be entered. */
bool clp_may_read(const char *path);
bool clp_may_write(const char *path);

/* The new folder is private to the user, or on Windows as private as its parent. */
bool clp_make_folder(const char *path);

/* Makes now the time of its last change. */
void clp_touch(const char *path);

/* A signal handler may call it. */
bool clp_remove(const char *path);

/* Whoever opens `to` finds the old file or the new one. */
bool clp_rename(const char *from, const char *to);

/* Absolute, and past every link. The file must exist. */
bool clp_real_path(const char *path, char real[CLP_PATH_SIZE]);

/* The length of what starts an absolute path, such as "/" or "C:\". It is 0 for a relative one. */
size_t clp_root_length(const char *path);

/* Stops, and fails, if `visit` does. */
bool clp_list_folder(const char *path,
                     bool (*visit)(void *user, const char *name, const clp_file_facts *facts),
                     void *user);

/* For reading bytes; NULL on failure. */
FILE *clp_open_stream(const char *path);

/* How many bytes are still to be read, or -1 if nothing tells, as of a pipe. */
int64_t clp_bytes_left_in(FILE *stream);

/* A whole regular file as memory, which outlives the file's being open. */
typedef struct clp_mapping {
    char *data; /* NULL if nothing is mapped */
    size_t size;
} clp_mapping;

/* It can only be read. */
bool clp_map_stream(FILE *stream, clp_mapping *mapping);

/* First lengthens the file with zeros, so that a full disk shows here. What is written to the
 * memory reaches the file. Windows gives ENOSYS, as it could not delete the file on Ctrl-C. */
bool clp_map_to_write(const char *path, size_t size, clp_mapping *mapping);

/* Waits for the disk. */
bool clp_mapping_sync(const clp_mapping *mapping);
void clp_unmap(clp_mapping *mapping);

#endif
