#include "base/process.h"

#include "base/windows/win32.h"

#include <malloc.h>

#define PAGE_BYTES 4096

int64_t clp_process_id(void)
{
    return GetCurrentProcessId();
}

bool clp_after_fork(void (*job)(void))
{
    (void)job;
    return true;
}

void clp_environment_add(const char *name, clp_text *value)
{
    wchar_t wide_name[CLP_PATH_SIZE], wide[CLP_PATH_SIZE];
    char text[CLP_PATH_SIZE];
    const DWORD length =
        clp_widen(name, wide_name) ? GetEnvironmentVariableW(wide_name, wide, CLP_PATH_SIZE) : 0;
    if (length && length < CLP_PATH_SIZE && clp_narrow(wide, text))
        clp_text_add(value, "%s", text);
}

void clp_take_turn(void (*job)(void *user), void *user)
{
    char name[64];
    snprintf(name, sizeof name, "Local\\clpool-turn-%lu", GetCurrentProcessId());
    const HANDLE turn = CreateMutexA(NULL, FALSE, name);
    if (turn)
        WaitForSingleObject(turn, INFINITE);
    job(user);
    if (!turn)
        return;
    ReleaseMutex(turn);
    CloseHandle(turn);
}

void *clp_pages_allocate(size_t bytes)
{
    return _aligned_malloc(bytes, PAGE_BYTES);
}

void clp_pages_free(void *memory)
{
    _aligned_free(memory);
}

/* The program's folder and the system's are searched, but never the current one. */
void *clp_library_load(const char *name, clp_text *fault)
{
    const HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const DWORD code = GetLastError();
    if (!library && code == ERROR_MOD_NOT_FOUND)
        clp_text_add(fault, "%s was not found", name);
    else if (!library)
        clp_text_add(fault, "%s failed with Windows error %lu", name, code);
    return library;
}

clp_function clp_library_function(void *library, const char *name)
{
    return (clp_function)GetProcAddress(library ? library : GetModuleHandleW(NULL), name);
}
