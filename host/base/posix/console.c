#include "base/console.h"

#include "base/error.h"
#include "base/files.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MOST_LINKS 40
#define USUAL_WIDTH 80

bool clp_console_start(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    /* A file past the size limit is then an error that can be reported, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);
    /* PoCL waits for its linker, which it cannot do if our parent ignored this. */
    signal(SIGCHLD, SIG_DFL);
    return true;
}

int clp_terminal_width(void)
{
    if (!isatty(STDERR_FILENO))
        return 0;
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

/* /dev/stdout links to one of these. Reopening it would lose the shell's offset and its >>. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < CLP_COUNT_OF(folders); i++) {
        const size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) != 0)
            continue;
        char *end;
        const long number = strtol(path + length, &end, 10);
        if (end != path + length && !*end && number >= 0 && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

/* Unlike realpath, this also follows a link whose target does not exist yet. */
static bool follow_links(clp_destination *destination)
{
    char *path = destination->path;
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[CLP_PATH_SIZE] = {0}, folder[CLP_PATH_SIZE];
        destination->descriptor = descriptor_named(path);
        if (destination->descriptor >= 0 || readlink(path, target, sizeof target - 1) < 0)
            return true;
        if (!clp_path_join(path, *target == '/' ? "" : clp_folder_of(path, folder), target))
            return false;
    }
    return clp_fail_with(ELOOP);
}

static bool check_path(clp_destination *destination)
{
    clp_file_facts facts;
    if (!clp_facts_of_path(destination->path, &facts))
        return errno == ENOENT && clp_path_settle(destination->path);
    if (facts.is_folder)
        return clp_fail_with(EISDIR);
    destination->is_stream = !facts.is_regular;
    return clp_may_write(destination->path) &&
           (destination->is_stream || clp_path_settle(destination->path));
}

bool clp_destination_find(const char *name, clp_destination *destination)
{
    if (!clp_path_join(destination->path, "", strcmp(name, "-") == 0 ? "/dev/fd/1" : name) ||
        !follow_links(destination))
        return false;
    destination->is_stream = destination->descriptor >= 0;
    return destination->is_stream ? fcntl(destination->descriptor, F_GETFL) >= 0
                                  : check_path(destination);
}

clp_file clp_destination_open(const clp_destination *destination)
{
    signal(SIGPIPE, SIG_IGN);
    return destination->descriptor >= 0 ? dup(destination->descriptor)
                                        : clp_open(destination->path, CLP_TO_WRITE);
}
