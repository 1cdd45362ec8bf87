/* Folders for tests, on every system. */
#include "suite.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include "base/windows/win32.h"

#include <io.h>

void make_unique_folder(char *path)
{
    /* Two processes can be handed the same name. */
    const size_t length = strlen(path);
    do
        memset(path + length - 6, 'X', 6);
    while (_mktemp(path) && !clp_make_folder(path) && errno == EEXIST);
    ck_assert(clp_may_write(path));
}

static bool remove_empty_folder(const char *path)
{
    wchar_t wide[CLP_PATH_SIZE];
    return clp_widen_path(path, wide) && RemoveDirectoryW(wide);
}
#else
#include <unistd.h>

void make_unique_folder(char *path)
{
    ck_assert_ptr_nonnull(mkdtemp(path));
}

static bool remove_empty_folder(const char *path)
{
    return rmdir(path) == 0;
}
#endif

static bool remove_entry(void *folder, const char *name, const clp_file_facts *facts)
{
    char path[CLP_PATH_SIZE];
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    if (!clp_path_join(path, folder, name))
        return false;
    if (facts->is_folder)
        remove_whole_folder(path);
    return facts->is_folder || clp_remove(path);
}

void remove_whole_folder(const char *path)
{
    ck_assert_msg(clp_list_folder(path, remove_entry, (void *)path) && remove_empty_folder(path),
                  "cannot remove %s", path);
}
