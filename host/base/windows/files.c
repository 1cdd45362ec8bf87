/* The part of filesystem.h that is about open files. */
#include "base/windows/win32.h"

#include <aclapi.h>
#include <io.h>

#define MOST_AT_ONCE ((size_t)1 << 24)

clp_file clp_open(const char *path, clp_opening purpose)
{
    static const DWORD rights[] = {
        [CLP_TO_READ] = GENERIC_READ,
        [CLP_TO_WRITE] = GENERIC_WRITE,
        [CLP_TO_UPDATE] = GENERIC_READ | GENERIC_WRITE,
    };
    return (clp_file)clp_win32_open(path, rights[purpose],
                                    purpose == CLP_TO_UPDATE ? OPEN_ALWAYS : OPEN_EXISTING);
}

clp_file clp_create(const char *path, const char *model)
{
    wchar_t wide[CLP_PATH_SIZE];
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    /* A file system that keeps no permissions is no reason to lose the contents. */
    if (model && clp_widen_path(model, wide))
        GetNamedSecurityInfoW(wide, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, NULL,
                              NULL, &security.lpSecurityDescriptor);
    HANDLE file = INVALID_HANDLE_VALUE;
    if (clp_widen_path(path, wide)) {
        file = CreateFileW(wide, GENERIC_WRITE, CLP_SHARE_ALL, &security, CREATE_NEW,
                           FILE_ATTRIBUTE_NORMAL, NULL);
        clp_win32_outcome(file != INVALID_HANDLE_VALUE);
    }
    LocalFree(security.lpSecurityDescriptor);
    return (clp_file)file;
}

static bool transfer(clp_file file, char *data, size_t size, bool writes)
{
    for (DWORD done; size; data += done, size -= done) {
        const DWORD asked = (DWORD)(size < MOST_AT_ONCE ? size : MOST_AT_ONCE);
        if (!clp_win32_outcome(writes ? WriteFile((HANDLE)file, data, asked, &done, NULL)
                                      : ReadFile((HANDLE)file, data, asked, &done, NULL)))
            return false;
        if (!done)
            return clp_fail_with(EIO);
    }
    return true;
}

bool clp_read(clp_file file, void *data, size_t size)
{
    return transfer(file, data, size, false);
}

bool clp_write(clp_file file, const void *data, size_t size)
{
    return transfer(file, (char *)data, size, true);
}

bool clp_sync(clp_file file)
{
    return clp_win32_outcome(FlushFileBuffers((HANDLE)file));
}

bool clp_close(clp_file file)
{
    return clp_win32_outcome(CloseHandle((HANDLE)file));
}

bool clp_lock_byte(clp_file file, int32_t byte, bool waits)
{
    OVERLAPPED place = {.Offset = (DWORD)byte};
    const DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | (waits ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
    return clp_win32_outcome(LockFileEx((HANDLE)file, flags, 0, 1, 0, &place));
}

void clp_unlock_byte(clp_file file, int32_t byte)
{
    UnlockFile((HANDLE)file, (DWORD)byte, 0, 1, 0);
}

bool clp_facts_of_file(clp_file file, clp_file_facts *facts)
{
    BY_HANDLE_FILE_INFORMATION found;
    *facts = (clp_file_facts){0};
    if (GetFileType((HANDLE)file) != FILE_TYPE_DISK)
        return true;
    if (!clp_win32_outcome(GetFileInformationByHandle((HANDLE)file, &found)))
        return false;
    *facts = clp_win32_facts(found.dwFileAttributes, found.nFileSizeHigh, found.nFileSizeLow,
                             found.ftLastWriteTime);
    return true;
}

static bool is_this_user(PSID owner)
{
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    const bool is_known = GetTokenInformation(token, TokenUser, &user, sizeof user, &size);
    CloseHandle(token);
    return is_known && EqualSid(owner, user.token.User.Sid);
}

bool clp_has_trusted_owner(clp_file file)
{
    PSID owner;
    PSECURITY_DESCRIPTOR security;
    if (GetSecurityInfo((HANDLE)file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, NULL,
                        NULL, NULL, &security) != ERROR_SUCCESS)
        return false;
    const bool is_trusted =
        owner && (is_this_user(owner) || IsWellKnownSid(owner, WinBuiltinAdministratorsSid) ||
                  IsWellKnownSid(owner, WinLocalSystemSid));
    LocalFree(security);
    return is_trusted;
}

FILE *clp_open_stream(const char *path)
{
    wchar_t wide[CLP_PATH_SIZE];
    clp_file_facts facts;
    if (!clp_widen_path(path, wide))
        return NULL;
    FILE *stream = _wfopen(wide, L"rb");
    if (!stream && errno == EACCES)
        errno = clp_facts_of_path(path, &facts) && facts.is_folder ? EISDIR : EACCES;
    return stream;
}

int64_t clp_bytes_left_in(FILE *stream)
{
    clp_file_facts facts;
    if (!clp_facts_of_file(_get_osfhandle(_fileno(stream)), &facts) || !facts.is_regular)
        return -1;
    return (int64_t)facts.size - _ftelli64(stream);
}

bool clp_map_stream(FILE *stream, clp_mapping *mapping)
{
    const clp_file file = _get_osfhandle(_fileno(stream));
    clp_file_facts facts;
    if (!clp_facts_of_file(file, &facts))
        return false;
    HANDLE section = CreateFileMappingW((HANDLE)file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!clp_win32_outcome(section != NULL))
        return false;
    *mapping = (clp_mapping){MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0), (size_t)facts.size};
    const bool is_mapped = clp_win32_outcome(mapping->data != NULL);
    CloseHandle(section);
    return is_mapped;
}

bool clp_map_to_write(const char *path, size_t size, clp_mapping *mapping)
{
    (void)path, (void)size, (void)mapping;
    return clp_fail_with(ENOSYS);
}

bool clp_mapping_sync(const clp_mapping *mapping)
{
    return clp_win32_outcome(FlushViewOfFile(mapping->data, 0));
}

void clp_unmap(clp_mapping *mapping)
{
    if (mapping->data)
        UnmapViewOfFile(mapping->data);
    mapping->data = NULL;
}
