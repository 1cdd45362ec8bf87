/* The part of filesystem.h that is about names and folders. */
#include "base/windows/win32.h"

#include <ctype.h>
#include <string.h>
#include <wchar.h>

#define RENAME_TRIES 100
#define RENAME_PAUSE_MS 20

static bool opens_with(const char *path, DWORD rights)
{
    const HANDLE file = clp_win32_open(path, rights, OPEN_EXISTING);
    return file != INVALID_HANDLE_VALUE && clp_close((clp_file)file);
}

bool clp_facts_of_path(const char *path, clp_file_facts *facts)
{
    const HANDLE file = clp_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const bool is_known = clp_facts_of_file((clp_file)file, facts);
    CloseHandle(file);
    return is_known;
}

bool clp_may_read(const char *path)
{
    return opens_with(path, FILE_READ_DATA);
}

/* On a folder, this is the right to add a file. */
bool clp_may_write(const char *path)
{
    return opens_with(path, FILE_WRITE_DATA);
}

bool clp_make_folder(const char *path)
{
    wchar_t wide[CLP_PATH_SIZE];
    return clp_widen_path(path, wide) && clp_win32_outcome(CreateDirectoryW(wide, NULL));
}

void clp_touch(const char *path)
{
    const HANDLE file = clp_win32_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

bool clp_remove(const char *path)
{
    wchar_t wide[CLP_PATH_SIZE];
    return clp_widen_path(path, wide) && clp_win32_outcome(DeleteFileW(wide));
}

/* This fails while a reader or a virus scanner has either file open, which is not for long. */
bool clp_rename(const char *from, const char *to)
{
    wchar_t wide_from[CLP_PATH_SIZE], wide_to[CLP_PATH_SIZE];
    if (!clp_widen_path(from, wide_from) || !clp_widen_path(to, wide_to))
        return false;
    for (int tries = 1;; tries++) {
        if (clp_win32_outcome(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING)))
            return true;
        if (errno != EACCES || tries == RENAME_TRIES)
            return false;
        Sleep(RENAME_PAUSE_MS);
    }
}

bool clp_real_path(const char *path, char real[CLP_PATH_SIZE])
{
    const HANDLE file = clp_win32_open(path, 0, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    wchar_t wide[CLP_PATH_SIZE], given[CLP_PATH_SIZE];
    DWORD length = GetFinalPathNameByHandleW(file, wide, CLP_PATH_SIZE, 0);
    CloseHandle(file);
    /* Some RAM disks and shared folders cannot name their files. */
    if (!length && clp_widen(path, given))
        length = GetFullPathNameW(given, CLP_PATH_SIZE, wide, NULL);
    if (!length || length >= CLP_PATH_SIZE)
        return clp_fail_with(ENAMETOOLONG);
    /* People write "\\?\C:" as "C:", and "\\?\UNC\host" as "\\host". */
    if (wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0) {
        wide[6] = L'\\';
        return clp_narrow(wide + 6, real);
    }
    return clp_narrow(wide[2] == L'?' && wide[5] == L':' ? wide + 4 : wide, real);
}

static size_t past_name(const char *path, size_t at)
{
    at += strcspn(path + at, CLP_SEPARATORS);
    return at + strspn(path + at, CLP_SEPARATORS);
}

size_t clp_root_length(const char *path)
{
    if (isalpha((unsigned char)path[0]) && path[1] == ':')
        return 2 + strspn(path + 2, CLP_SEPARATORS);
    const size_t separators = strspn(path, CLP_SEPARATORS);
    /* As in "\\host\share\" and "\\?\C:\". */
    return separators == 2 ? past_name(path, past_name(path, 2)) : separators;
}

bool clp_list_folder(const char *path,
                     bool (*visit)(void *user, const char *name, const clp_file_facts *facts),
                     void *user)
{
    char name[CLP_PATH_SIZE];
    wchar_t pattern[CLP_PATH_SIZE];
    WIN32_FIND_DATAW found;
    if (snprintf(name, sizeof name, "%s\\*", path) >= CLP_PATH_SIZE)
        return clp_fail_with(ENAMETOOLONG);
    if (!clp_widen_path(name, pattern))
        return false;
    const HANDLE search = FindFirstFileW(pattern, &found);
    if (!clp_win32_outcome(search != INVALID_HANDLE_VALUE))
        return false;
    bool goes_on;
    do {
        const clp_file_facts facts = clp_win32_facts(found.dwFileAttributes, found.nFileSizeHigh,
                                                     found.nFileSizeLow, found.ftLastWriteTime);
        goes_on = !clp_narrow(found.cFileName, name) || visit(user, name, &facts);
    } while (goes_on && FindNextFileW(search, &found));
    FindClose(search);
    return goes_on;
}
