#include "base/interruption.h"

#include "base/error.h"

#include <pthread.h>
#include <signal.h>

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static sigset_t caught;
static pthread_t tidier;
static void (*volatile tidy_up)(void);
static atomic_bool *volatile stop_flag;

void clp_interruption_prepare(void)
{
    sigemptyset(&caught);
    for (size_t i = 0; i < CLP_COUNT_OF(endings); i++) {
        struct sigaction now;
        if (sigaction(endings[i], NULL, &now) == 0 && now.sa_handler != SIG_IGN)
            sigaddset(&caught, endings[i]);
    }
}

static void end_tidily(int number)
{
    /* A driver's thread gets the signal while ours holds it. */
    if (!pthread_equal(pthread_self(), tidier)) {
        pthread_kill(tidier, number);
        return;
    }
    if (tidy_up)
        tidy_up();
    signal(number, SIG_DFL);
    raise(number);
}

void clp_interruption_catch(void (*tidy)(void))
{
    tidier = pthread_self();
    tidy_up = tidy;
    const struct sigaction action = {
        .sa_handler = end_tidily, .sa_mask = caught, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < CLP_COUNT_OF(endings); i++) {
        if (sigismember(&caught, endings[i]))
            sigaction(endings[i], &action, NULL);
        else
            signal(endings[i], SIG_IGN);
    }
}

void clp_interruption_hold(bool holds)
{
    pthread_sigmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &caught, NULL);
}

static void set_flag(int number)
{
    (void)number;
    *stop_flag = true;
}

void clp_interruption_note(atomic_bool *flag)
{
    if (flag)
        stop_flag = flag;
    const struct sigaction action = {.sa_handler = flag ? set_flag : SIG_DFL,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
