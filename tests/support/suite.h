/* What every Check program shares. */
#ifndef TEST_SUITE_H
#define TEST_SUITE_H

#include <check.h>
#include <clpool/status.h>

/* Each test program defines this; support/main.c runs it. */
Suite *make_suite(void);

/* A case of the suite, with a time limit that leaves room for compiling kernels. */
TCase *add_case(Suite *suite, const char *name);

/* Replaces the six Xs that end the path, as mkdtemp does. */
void make_unique_folder(char *path);
void remove_whole_folder(const char *path);

/* If it is set, it runs before each test. Windows has no fork to undo what the last one did. */
extern void (*reset_for_test)(void);

/* `call` reports into a clpool_error named `error`, which this macro declares. */
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        clpool_error error = {0};                                                                  \
        const clpool_status returned = (call);                                                     \
        ck_assert_msg(returned == CLPOOL_OK, "%s: %.1500s", #call, error.message);                 \
    } while (0)

#define ASSERT_FAILS(call, expected, word)                                                         \
    do {                                                                                           \
        clpool_error error = {0};                                                                  \
        ck_assert_int_eq((call), (expected));                                                      \
        ck_assert_msg(strstr(error.message, word), "no '%s' in: %.1500s", word, error.message);    \
    } while (0)

#endif
