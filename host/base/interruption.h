/* Signals that end the command, or Ctrl-C, in posix/ and windows/. The library has none of this. */
#ifndef CLP_INTERRUPTION_H
#define CLP_INTERRUPTION_H

#include <stdatomic.h>
#include <stdbool.h>

/* Notes which signals the command was told to ignore, as nohup does. Call it before a driver loads:
 * a compiler in one may put its own handlers over them. */
void clp_interruption_prepare(void);

/* From now on a signal that ends the command first calls `tidy`, which may do only what a signal
 * handler may. NULL ends that. */
void clp_interruption_catch(void (*tidy)(void));

/* Makes those signals wait, or lets them through again. */
void clp_interruption_hold(bool holds);

/* The next SIGINT, SIGTERM or Ctrl-C only sets `flag`, and the one after it ends the command. NULL
 * ends that. */
void clp_interruption_note(atomic_bool *flag);

#endif
