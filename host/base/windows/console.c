#include "base/console.h"

#include "base/files.h"
#include "base/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>
#include <string.h>

static UINT earlier_code_page;

/* The console outlives the command. */
static void restore_code_page(void)
{
    fflush(stdout);
    SetConsoleOutputCP(earlier_code_page);
}

static char *narrow_copy(const wchar_t *wide)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc((size_t)size);
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

bool clp_console_start(int *argc, char ***argv)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    earlier_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_code_page);

    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), argc);
    *argv = words ? calloc((size_t)*argc + 1, sizeof **argv) : NULL;
    bool is_whole = *argv != NULL;
    for (int i = 0; is_whole && i < *argc; i++)
        is_whole = ((*argv)[i] = narrow_copy(words[i])) != NULL;
    LocalFree(words);
    return is_whole;
}

int clp_terminal_width(void)
{
    const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;
    const bool takes_escapes = GetConsoleMode(console, &mode) &&
                               SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return takes_escapes && GetConsoleScreenBufferInfo(console, &screen) ? screen.dwSize.X : 0;
}

/* Windows spells out NUL, CON and pipes as "\\.\NAME". Even to look at a pipe would use it up. */
static bool names_device(const char *name)
{
    wchar_t wide[CLP_PATH_SIZE], full[CLP_PATH_SIZE] = L"";
    return clp_widen(name, wide) && GetFullPathNameW(wide, CLP_PATH_SIZE, full, NULL) &&
           wcsncmp(full, L"\\\\.\\", 4) == 0;
}

bool clp_destination_find(const char *name, clp_destination *destination)
{
    *destination = (clp_destination){.descriptor = strcmp(name, "-") == 0 ? _fileno(stdout) : -1};
    destination->is_stream = destination->descriptor >= 0 || names_device(name);
    clp_file_facts facts;
    if (!clp_path_join(destination->path, "", name))
        return false;
    if (destination->is_stream)
        return true;
    if (!clp_facts_of_path(name, &facts))
        return errno == ENOENT && clp_path_settle(destination->path);
    if (facts.is_folder)
        return clp_fail_with(EISDIR);
    return clp_may_write(name) && clp_real_path(name, destination->path) &&
           clp_path_settle(destination->path);
}

clp_file clp_destination_open(const clp_destination *destination)
{
    if (destination->descriptor < 0)
        return clp_open(destination->path, CLP_TO_WRITE);
    const HANDLE self = GetCurrentProcess();
    HANDLE copy;
    return clp_win32_outcome(DuplicateHandle(self, (HANDLE)_get_osfhandle(destination->descriptor),
                                             self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
               ? (clp_file)copy
               : CLP_NO_FILE;
}
