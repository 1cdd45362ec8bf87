/* Locks, threads and time, in posix/ and windows/. */
#ifndef CLP_THREADS_H
#define CLP_THREADS_H

#include <stdbool.h>

#ifdef _WIN32
/* Each is one word, which starts as zero, so that no other file needs windows.h. */
typedef void *clp_mutex, *clp_shared_lock, *clp_once, *clp_thread_handle;
#define CLP_UNLOCKED_MUTEX 0
#define CLP_UNLOCKED_SHARED_LOCK 0
#define CLP_NOT_YET 0
#else
#include <pthread.h>
typedef pthread_mutex_t clp_mutex;
typedef pthread_rwlock_t clp_shared_lock;
typedef pthread_once_t clp_once;
typedef pthread_t clp_thread_handle;
#define CLP_UNLOCKED_MUTEX PTHREAD_MUTEX_INITIALIZER
#define CLP_UNLOCKED_SHARED_LOCK PTHREAD_RWLOCK_INITIALIZER
#define CLP_NOT_YET PTHREAD_ONCE_INIT
#endif

void clp_mutex_lock(clp_mutex *mutex);
void clp_mutex_unlock(clp_mutex *mutex);
void clp_mutex_destroy(clp_mutex *mutex);

/* For many readers or one writer. */
void clp_begin_reading(clp_shared_lock *lock);
void clp_end_reading(clp_shared_lock *lock);
void clp_begin_writing(clp_shared_lock *lock);
void clp_end_writing(clp_shared_lock *lock);
void clp_shared_lock_destroy(clp_shared_lock *lock);

/* Returns once some thread has done the job. */
void clp_do_once(clp_once *once, void (*job)(void));

/* It must stay where it is until it is joined. */
typedef struct clp_thread {
    void (*job)(void *user);
    void *user;
    clp_thread_handle handle;
} clp_thread;

bool clp_thread_start(clp_thread *thread);
void clp_thread_join(clp_thread *thread);

/* Seconds on a monotonic clock. */
double clp_seconds(void);

/* A signal may cut it short. */
void clp_sleep(int milliseconds);

#endif
