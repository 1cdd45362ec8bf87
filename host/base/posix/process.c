#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

int64_t clp_process_id(void)
{
    return getpid();
}

bool clp_after_fork(void (*job)(void))
{
    return pthread_atfork(NULL, NULL, job) == 0;
}

void clp_environment_add(const char *name, clp_text *value)
{
    const char *found = getenv(name);
    clp_text_add(value, "%s", found ? found : "");
}

/* The lock is on the process's own folder, where the system has one. */
void clp_take_turn(void (*job)(void *user), void *user)
{
    const int process = open("/proc/self", O_RDONLY | O_CLOEXEC);
    while (process >= 0 && flock(process, LOCK_EX) != 0 && errno == EINTR)
        continue;
    job(user);
    if (process < 0)
        return;
    flock(process, LOCK_UN); /* closing is not enough if another thread has forked */
    close(process);
}

void *clp_pages_allocate(size_t bytes)
{
    void *memory;
    return posix_memalign(&memory, (size_t)sysconf(_SC_PAGESIZE), bytes) == 0 ? memory : NULL;
}

void clp_pages_free(void *memory)
{
    free(memory);
}

void *clp_library_load(const char *name, clp_text *fault)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        clp_text_add(fault, "%s", dlerror());
    return library;
}

clp_function clp_library_function(void *library, const char *name)
{
    void *address = dlsym(library ? library : RTLD_DEFAULT, name);
    clp_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}
