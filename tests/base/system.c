/* What host/base promises on every system. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/threads.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

#define NAME "caf\xc3\xa9 \xe6\x97\xa5\xe6\x9c\xac \xf0\x9f\x8c\x8a %s"
#define VERSIONS 200
#define VERSION_BYTES 50000

static char folder[32];

static void make_folder(void)
{
    snprintf(folder, sizeof folder, "system-XXXXXX");
    make_unique_folder(folder);
}

static void remove_test_folder(void)
{
    remove_whole_folder(folder);
}

static const char *in_folder(char path[CLP_PATH_SIZE], const char *name)
{
    ck_assert(clp_path_join(path, folder, name));
    return path;
}

static void write_text(const char *path, const char *text)
{
    ASSERT_OK(clp_file_replace(path, &(clp_bytes){text, strlen(text)}, 1, true, &error));
}

static void assert_holds(const char *path, const char *text)
{
    char found[64] = "";
    FILE *stream = clp_open_stream(path);
    ck_assert_ptr_nonnull(stream);
    ck_assert_int_eq(clp_bytes_left_in(stream), strlen(text));
    ck_assert_uint_eq(fread(found, 1, sizeof found, stream), strlen(text));
    fclose(stream);
    ck_assert_str_eq(found, text);
}

static bool note_file(void *names, const char *name, const clp_file_facts *facts)
{
    if (facts->is_regular)
        clp_text_add(names, "%s:%d;", name, (int)facts->size);
    return true;
}

START_TEST(paths_are_utf_8_and_contents_are_bytes)
{
    char path[CLP_PATH_SIZE], real[CLP_PATH_SIZE], names[256] = "";
    write_text(in_folder(path, NAME), "first");
    write_text(path, "a\n\r\n\x1a");
    assert_holds(path, "a\n\r\n\x1a");
    ck_assert(clp_list_folder(folder, note_file, &(clp_text){names, sizeof names, 0}));
    ck_assert_str_eq(names, NAME ":5;");
    ck_assert(clp_real_path(path, real) && clp_root_length(real) && !clp_root_length(path));
    ck_assert_str_eq(clp_file_name(real), NAME);
    ck_assert(clp_remove(real));
    ck_assert(!clp_may_read(path) && errno == ENOENT);
}
END_TEST

START_TEST(a_path_may_pass_260_characters_and_mix_separators)
{
    char path[CLP_PATH_SIZE];
    clp_text text = {.data = path, .size = sizeof path};
    clp_text_add(&text, "%s", folder);
    for (int depth = 0; depth < 8; depth++)
        clp_text_add(&text, "%c%050d", depth % 2 ? '/' : *CLP_SEPARATORS, depth);
    ASSERT_OK(clp_make_parent_folders(path, &error));
    write_text(path, "deep");
    assert_holds(path, "deep");
    ASSERT_FAILS(clp_file_replace(folder, NULL, 0, false, &error), CLPOOL_FILE_ERROR, "a folder");
}
END_TEST

static atomic_int failed_writes;
static atomic_bool is_written;

static void write_versions(void *path)
{
    static char contents[VERSION_BYTES];
    for (int version = 0; version < VERSIONS; version++) {
        memset(contents, version, sizeof contents);
        failed_writes +=
            clp_file_replace(path, &(clp_bytes){contents, sizeof contents}, 1, false, NULL) != 0;
    }
    is_written = true;
}

START_TEST(a_reader_finds_the_old_file_or_the_new)
{
    static char contents[VERSION_BYTES];
    char path[CLP_PATH_SIZE];
    ASSERT_OK(clp_file_replace(in_folder(path, "file"), &(clp_bytes){contents, sizeof contents}, 1,
                               false, &error));
    clp_thread writer = {.job = write_versions, .user = path};
    ck_assert(clp_thread_start(&writer));
    int failed_reads = 0;
    do {
        const clp_file file = clp_open(path, CLP_TO_READ);
        failed_reads += file == CLP_NO_FILE || !clp_read(file, contents, sizeof contents) ||
                        memcmp(contents, contents + 1, sizeof contents - 1) != 0;
        clp_close(file);
        clp_sleep(1);
    } while (!is_written);
    clp_thread_join(&writer);
    ck_assert_int_eq(failed_reads, 0);
    ck_assert_int_eq(failed_writes, 0);
}
END_TEST

START_TEST(a_locked_byte_belongs_to_one_open_file)
{
    char path[CLP_PATH_SIZE];
    const clp_file first = clp_open(in_folder(path, "lock"), CLP_TO_UPDATE);
    const clp_file second = clp_open(path, CLP_TO_UPDATE);
    ck_assert(clp_has_trusted_owner(first));
    ck_assert(clp_lock_byte(first, 7, true) && clp_lock_byte(first, INT32_MAX, false));
    ck_assert(!clp_lock_byte(second, 7, false) && errno == EAGAIN);
    ck_assert(clp_lock_byte(second, 8, false));
    clp_unlock_byte(first, 7);
    ck_assert(clp_lock_byte(second, 7, false) && !clp_lock_byte(second, INT32_MAX, false));
    ck_assert(clp_close(first) && clp_lock_byte(second, INT32_MAX, true) && clp_close(second));
}
END_TEST

START_TEST(a_missing_library_is_named)
{
    char fault[256] = "";
    ck_assert_ptr_null(clp_library_load("no-such-library", &(clp_text){fault, sizeof fault, 0}));
    ck_assert_ptr_nonnull(strstr(fault, "no-such-library"));
}
END_TEST

START_TEST(a_product_stops_just_where_it_would_overflow)
{
    ck_assert_int_eq(clp_product(INT64_C(3037000499), INT64_C(3037000499)),
                     INT64_C(9223372030926249001));
    ck_assert_int_eq(clp_product(INT64_C(3037000500), INT64_C(-3037000500)), INT64_MAX);
    ck_assert_int_eq(clp_product(INT64_C(1) << 32, INT64_C(1) << 32), INT64_MAX);
    ck_assert_int_eq(clp_product(INT64_MIN, 0), 0);
    ck_assert_int_eq(clp_product(-INT64_MAX, 1), -INT64_MAX);
    ck_assert_int_eq(clp_floor_pow2(INT64_MAX), INT64_C(1) << 62);
    ck_assert_int_eq(clp_lowest_bit(UINT64_C(3) << 40), 40);
}
END_TEST

START_TEST(words_and_integers_are_cut_as_printf_cuts_them)
{
    char data[26];
    clp_text text = {.data = data, .size = sizeof data};
    clp_text_add_integer(&text, INT64_MIN);
    clp_text_add_integer(&text, 0);
    clp_text_add_words(&text, " and more");
    clp_text_add_integer(&text, 42);
    ck_assert_str_eq(data, "-92233720368547758080 and");
    ck_assert_uint_eq(text.length, 32);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("system");
    TCase *tests = add_case(suite, "system");
    tcase_add_checked_fixture(tests, make_folder, remove_test_folder);
    tcase_add_test(tests, paths_are_utf_8_and_contents_are_bytes);
    tcase_add_test(tests, a_path_may_pass_260_characters_and_mix_separators);
    tcase_add_test(tests, a_reader_finds_the_old_file_or_the_new);
    tcase_add_test(tests, a_locked_byte_belongs_to_one_open_file);
    tcase_add_test(tests, a_missing_library_is_named);
    tcase_add_test(tests, a_product_stops_just_where_it_would_overflow);
    tcase_add_test(tests, words_and_integers_are_cut_as_printf_cuts_them);
    return suite;
}
