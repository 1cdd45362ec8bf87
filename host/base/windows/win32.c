#include "base/windows/win32.h"

#include "base/error.h"

#include <errno.h>
#include <wchar.h>

/* A folder's path must leave room for a short name in it. */
#define LONGEST_PLAIN_PATH (MAX_PATH - 13)
/* Windows counts tenths of a microsecond from 1601. */
#define TICKS_BEFORE_1970 UINT64_C(116444736000000000)

bool clp_win32_outcome(BOOL succeeded)
{
    static const struct {
        DWORD code;
        int number;
    } errors[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},
        {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},
        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_ACCESS_DENIED, EACCES},
        {ERROR_SHARING_VIOLATION, EACCES},
        {ERROR_USER_MAPPED_FILE, EACCES},
        {ERROR_LOCK_VIOLATION, EAGAIN},
        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},
        {ERROR_FILE_TOO_LARGE, EFBIG},
        {ERROR_BROKEN_PIPE, EPIPE},
        {ERROR_NO_DATA, EPIPE},
        {ERROR_PIPE_NOT_CONNECTED, EPIPE},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_OUTOFMEMORY, ENOMEM},
        {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
        {ERROR_INVALID_HANDLE, EBADF},
        {ERROR_INVALID_NAME, EINVAL},
        {ERROR_BAD_PATHNAME, EINVAL},
        {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_INSUFFICIENT_BUFFER, ENAMETOOLONG},
        {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
    };
    if (succeeded)
        return true;
    const DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < CLP_COUNT_OF(errors); i++)
        if (errors[i].code == code)
            errno = errors[i].number;
    return false;
}

bool clp_widen(const char *text, wchar_t wide[CLP_PATH_SIZE])
{
    return clp_win32_outcome(
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, CLP_PATH_SIZE));
}

bool clp_narrow(const wchar_t *wide, char text[CLP_PATH_SIZE])
{
    return clp_win32_outcome(
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, CLP_PATH_SIZE, NULL, NULL));
}

bool clp_widen_path(const char *path, wchar_t wide[CLP_PATH_SIZE])
{
    wchar_t full[CLP_PATH_SIZE];
    const DWORD room = CLP_PATH_SIZE - sizeof "\\\\?\\UNC";
    if (!clp_widen(path, wide))
        return false;
    const DWORD length = GetFullPathNameW(wide, room, full, NULL);
    if (length >= room)
        return clp_fail_with(ENAMETOOLONG);
    if (length <= LONGEST_PLAIN_PATH || full[2] == L'?' || full[2] == L'.')
        return true;
    const bool is_shared = full[0] == L'\\';
    wcscpy(wide, is_shared ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide, full + is_shared);
    return true;
}

HANDLE clp_win32_open(const char *path, DWORD rights, DWORD disposition)
{
    wchar_t wide[CLP_PATH_SIZE];
    if (!clp_widen_path(path, wide))
        return INVALID_HANDLE_VALUE;
    const HANDLE file = CreateFileW(wide, rights, CLP_SHARE_ALL, NULL, disposition,
                                    FILE_FLAG_BACKUP_SEMANTICS, NULL);
    clp_win32_outcome(file != INVALID_HANDLE_VALUE);
    return file;
}

clp_file_facts clp_win32_facts(DWORD attributes, DWORD size_high, DWORD size_low, FILETIME changed)
{
    const uint64_t ticks = (uint64_t)changed.dwHighDateTime << 32 | changed.dwLowDateTime;
    const bool is_folder = attributes & FILE_ATTRIBUTE_DIRECTORY;
    return (clp_file_facts){
        .is_regular = !is_folder,
        .is_folder = is_folder,
        .size = (uint64_t)size_high << 32 | size_low,
        .changed_ns = (int64_t)((ticks - TICKS_BEFORE_1970) * 100),
    };
}
