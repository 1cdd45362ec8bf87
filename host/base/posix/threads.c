#include "base/threads.h"

#include <time.h>

void clp_mutex_lock(clp_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void clp_mutex_unlock(clp_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void clp_mutex_destroy(clp_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void clp_begin_reading(clp_shared_lock *lock)
{
    pthread_rwlock_rdlock(lock);
}

void clp_end_reading(clp_shared_lock *lock)
{
    pthread_rwlock_unlock(lock);
}

void clp_begin_writing(clp_shared_lock *lock)
{
    pthread_rwlock_wrlock(lock);
}

void clp_end_writing(clp_shared_lock *lock)
{
    pthread_rwlock_unlock(lock);
}

void clp_shared_lock_destroy(clp_shared_lock *lock)
{
    pthread_rwlock_destroy(lock);
}

void clp_do_once(clp_once *once, void (*job)(void))
{
    pthread_once(once, job);
}

static void *run_job(void *started)
{
    const clp_thread *thread = started;
    thread->job(thread->user);
    return NULL;
}

bool clp_thread_start(clp_thread *thread)
{
    return pthread_create(&thread->handle, NULL, run_job, thread) == 0;
}

void clp_thread_join(clp_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

double clp_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void clp_sleep(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}
