/* The command's arguments, streams and terminal, in posix/ and windows/. The library has none of
 * this. */
#ifndef CLP_CONSOLE_H
#define CLP_CONSOLE_H

#include "base/filesystem.h"

/* Afterwards the arguments are UTF-8, and the standard streams carry bytes unchanged. False without
 * memory. */
bool clp_console_start(int *argc, char ***argv);

/* The columns of standard error, or 0 unless it is a terminal that takes escape sequences. */
int clp_terminal_width(void);
#define CLP_ERASE_TO_END "\033[K"

/* Where a result is to go. */
typedef struct clp_destination {
    char path[CLP_PATH_SIZE]; /* past every link, so that two names for one file compare equal */
    /* A pipe, a device or an open descriptor is written in place. */
    bool is_stream;
    int descriptor; /* or -1 */
} clp_destination;

/* "-" is standard output. A place that cannot be written gives false and errno. Changes nothing. */
bool clp_destination_find(const char *name, clp_destination *destination);

/* For a stream. From now on a closed pipe is an error, and does not end the command. */
clp_file clp_destination_open(const clp_destination *destination);

#endif
