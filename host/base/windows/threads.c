#include "base/threads.h"

#include "base/windows/win32.h"

#include <process.h>

_Static_assert(sizeof(SRWLOCK) == sizeof(clp_mutex) && sizeof(INIT_ONCE) == sizeof(clp_once),
               "threads.h keeps a word for each");

void clp_mutex_lock(clp_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void clp_mutex_unlock(clp_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void clp_mutex_destroy(clp_mutex *mutex)
{
    (void)mutex;
}

void clp_begin_reading(clp_shared_lock *lock)
{
    AcquireSRWLockShared((SRWLOCK *)lock);
}

void clp_end_reading(clp_shared_lock *lock)
{
    ReleaseSRWLockShared((SRWLOCK *)lock);
}

void clp_begin_writing(clp_shared_lock *lock)
{
    clp_mutex_lock(lock);
}

void clp_end_writing(clp_shared_lock *lock)
{
    clp_mutex_unlock(lock);
}

void clp_shared_lock_destroy(clp_shared_lock *lock)
{
    (void)lock;
}

void clp_do_once(clp_once *once, void (*job)(void))
{
    BOOL is_ours;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_ours, NULL) && is_ours) {
        job();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

static unsigned __stdcall run_job(void *started)
{
    const clp_thread *thread = started;
    thread->job(thread->user);
    return 0;
}

bool clp_thread_start(clp_thread *thread)
{
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_job, thread, 0, NULL);
    return thread->handle != NULL;
}

void clp_thread_join(clp_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

double clp_seconds(void)
{
    LARGE_INTEGER ticks, each_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&each_second);
    return (double)ticks.QuadPart / (double)each_second.QuadPart;
}

void clp_sleep(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}
