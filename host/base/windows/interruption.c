/* Windows calls a handler on a thread of its own, and ends the process unless that returns TRUE. */
#include "base/interruption.h"

#include "base/threads.h"
#include "base/windows/win32.h"

#include <stdatomic.h>

static clp_mutex hold = CLP_UNLOCKED_MUTEX;
static void (*tidy_up)(void); /* under `hold` */
static atomic_bool *volatile stop_flag;

static BOOL WINAPI handle(DWORD event)
{
    atomic_bool *flag = stop_flag;
    if (flag && (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) &&
        !atomic_exchange(flag, true))
        return TRUE;
    /* The lock is kept, so that nothing is replaced between here and the end. */
    clp_mutex_lock(&hold);
    if (tidy_up)
        tidy_up();
    return FALSE;
}

static void add_handler(void)
{
    SetConsoleCtrlHandler(handle, TRUE);
}

void clp_interruption_prepare(void)
{
    static clp_once once = CLP_NOT_YET;
    clp_do_once(&once, add_handler);
}

void clp_interruption_catch(void (*tidy)(void))
{
    clp_mutex_lock(&hold);
    tidy_up = tidy;
    clp_mutex_unlock(&hold);
}

void clp_interruption_hold(bool holds)
{
    (holds ? clp_mutex_lock : clp_mutex_unlock)(&hold);
}

void clp_interruption_note(atomic_bool *flag)
{
    clp_interruption_prepare();
    stop_flag = flag;
}
