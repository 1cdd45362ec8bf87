/* The part of filesystem.h that is about names and folders. */
#include "base/filesystem.h"

#include "base/posix/facts.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= CLP_PATH_SIZE, "realpath writes that much");

bool clp_facts_of_path(const char *path, clp_file_facts *facts)
{
    struct stat found;
    return stat(path, &found) == 0 && clp_facts_from(&found, facts);
}

static bool may(const char *path, int deed)
{
    clp_file_facts facts;
    /* Android refuses AT_EACCESS, and never needs it. */
    const int flags = getuid() == geteuid() && getgid() == getegid() ? 0 : AT_EACCESS;
    return clp_facts_of_path(path, &facts) &&
           faccessat(AT_FDCWD, path, facts.is_folder ? deed | X_OK : deed, flags) == 0;
}

bool clp_may_read(const char *path)
{
    return may(path, R_OK);
}

bool clp_may_write(const char *path)
{
    return may(path, W_OK);
}

bool clp_make_folder(const char *path)
{
    return mkdir(path, S_IRWXU) == 0;
}

void clp_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool clp_remove(const char *path)
{
    return unlink(path) == 0;
}

bool clp_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool clp_real_path(const char *path, char real[CLP_PATH_SIZE])
{
    return realpath(path, real) != NULL;
}

size_t clp_root_length(const char *path)
{
    return strspn(path, "/");
}

bool clp_list_folder(const char *path,
                     bool (*visit)(void *user, const char *name, const clp_file_facts *facts),
                     void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool goes_on = true;
    for (const struct dirent *entry; goes_on && (entry = readdir(folder));) {
        struct stat found;
        clp_file_facts facts;
        if (fstatat(dirfd(folder), entry->d_name, &found, AT_SYMLINK_NOFOLLOW) == 0)
            goes_on = clp_facts_from(&found, &facts) && visit(user, entry->d_name, &facts);
    }
    const int cause = errno;
    closedir(folder);
    return goes_on || clp_fail_with(cause);
}
