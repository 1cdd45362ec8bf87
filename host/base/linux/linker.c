#include "base/hazards.h"

#include <limits.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct search {
    uintptr_t library;
    const char *target; /* starts with the triple, as in "x86_64-pc-linux-gnu-haswell" */
    bool is_found;
} search;

static bool is_program(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, R_OK | X_OK) == 0;
}

/* Clang takes "TRIPLE-ld" or "ld". Nothing marks the triple's end, so each dash is tried. */
static bool folder_has_linker(const char *folder, size_t length, const char *target)
{
    for (size_t prefix = 0; length && target[prefix]; prefix++) {
        if (prefix && target[prefix - 1] != '-')
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%.*sld", (int)length, folder, (int)prefix, target);
        if (is_program(path))
            return true;
    }
    return false;
}

static bool list_has_linker(const char *folders, const char *target)
{
    while (folders && *folders) {
        const size_t length = strcspn(folders, ":");
        if (folder_has_linker(folders, length, target))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static bool linker_lies_beside(const char *clang, const char *target)
{
    const char *name = strrchr(clang, '/');
    return name && folder_has_linker(clang, (size_t)(name - clang), target);
}

/* No query gives the path of the Clang that PoCL was built for, but it is among its constants. */
static bool constants_lead_to_linker(const char *start, const char *end, const char *target)
{
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), "/bin/", 5)); at++) {
        const char *text = at;
        while (text > start && (unsigned char)text[-1] >= ' ')
            text--;
        if (memchr(at, '\0', (size_t)(end - at)) && text[0] == '/' && strstr(at, "clang") &&
            linker_lies_beside(text, target))
            return true;
    }
    return false;
}

static int search_library(struct dl_phdr_info *library, size_t size, void *state)
{
    (void)size;
    search *wanted = state;
    const ElfW(Phdr) *const segments = library->dlpi_phdr;
    bool is_pocl = false;
    for (int i = 0; i < library->dlpi_phnum; i++)
        is_pocl |= segments[i].p_type == PT_LOAD &&
                   wanted->library - library->dlpi_addr - segments[i].p_vaddr < segments[i].p_memsz;
    for (int i = 0; is_pocl && i < library->dlpi_phnum && !wanted->is_found; i++) {
        if (segments[i].p_type != PT_LOAD || (segments[i].p_flags & (PF_R | PF_W)) != PF_R)
            continue;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        const char *start = (const char *)(library->dlpi_addr + segments[i].p_vaddr);
        wanted->is_found =
            constants_lead_to_linker(start, start + segments[i].p_filesz, wanted->target);
    }
    return is_pocl;
}

/* The version ends in "HSTR: DEVICE-TRIPLE-PROCESSOR". */
static const char *target_in(const char *device_version)
{
    const char *host = strstr(device_version, "HSTR: ");
    const char *dash = host ? strchr(host, '-') : NULL;
    return dash ? dash + 1 : "unknown";
}

bool clp_pocl_finds_linker(const void *library, const char *device_version)
{
    search wanted = {(uintptr_t)library, target_in(device_version), false};
    if (list_has_linker(getenv("PATH"), wanted.target) ||
        list_has_linker(getenv("COMPILER_PATH"), wanted.target))
        return true;
    dl_iterate_phdr(search_library, &wanted);
    return wanted.is_found;
}
