/* What the files of this folder share: Windows' own header, its text and its errors. */
#ifndef CLP_WIN32_H
#define CLP_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "base/filesystem.h"

/* Each gives false with errno set. */
bool clp_widen(const char *text, wchar_t wide[CLP_PATH_SIZE]);
bool clp_narrow(const wchar_t *wide, char text[CLP_PATH_SIZE]);

/* The same, in the form that Windows takes at any length. */
bool clp_widen_path(const char *path, wchar_t wide[CLP_PATH_SIZE]);

/* Returns a call's outcome, and if that is a failure sets errno from GetLastError. */
bool clp_win32_outcome(BOOL succeeded);

/* As on other systems, an open file may still be renamed or removed. */
#define CLP_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* CreateFileW, for a folder too. A failure sets errno. */
HANDLE clp_win32_open(const char *path, DWORD rights, DWORD disposition);

clp_file_facts clp_win32_facts(DWORD attributes, DWORD size_high, DWORD size_low, FILETIME changed);

#endif
