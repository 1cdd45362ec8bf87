#include "cli/tune_stop.h"

#include "base/error.h"
#include "base/interruption.h"
#include "base/threads.h"
#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>

#define NAP_MILLISECONDS 20
#define NAPS_OF_GRACE 25

static struct {
    clp_thread thread;
    atomic_bool requested; /* any of the driver's threads may take the signal */
    atomic_bool dismissed;
    clp_mutex command; /* held by the command's thread, except during a long call */
    void (*last_words)(void *user);
} watch = {.command = CLP_UNLOCKED_MUTEX};

static void wait_for_signal(void *user)
{
    for (int naps = 0; naps < NAPS_OF_GRACE && !watch.dismissed; naps += watch.requested)
        clp_sleep(NAP_MILLISECONDS);
    clp_mutex_lock(&watch.command);
    if (!watch.dismissed) {
        watch.last_words(user);
        fflush(stdout);
        /* The driver is still at work, so its exit handlers must not run. */
        _Exit(CLP_EXIT_FAILED);
    }
    clp_mutex_unlock(&watch.command);
}

clpool_status clp_stop_watch(void (*last_words)(void *user), void *user, clpool_error *error)
{
    watch.last_words = last_words;
    watch.thread = (clp_thread){.job = wait_for_signal, .user = user};
    watch.requested = watch.dismissed = false;
    if (!clp_thread_start(&watch.thread))
        return CLP_NO_MEMORY(error, "a thread");
    clp_mutex_lock(&watch.command);
    clp_interruption_note(&watch.requested);
    return CLPOOL_OK;
}

void clp_stop_unwatch(void)
{
    clp_interruption_note(NULL);
    watch.dismissed = true;
    clp_mutex_unlock(&watch.command);
    clp_thread_join(&watch.thread);
}

bool clp_stop_requested(void)
{
    return watch.requested;
}

void clp_stop_begin_long_call(void)
{
    clp_mutex_unlock(&watch.command);
}

void clp_stop_end_long_call(void)
{
    clp_mutex_lock(&watch.command);
}
