#include "invented.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const clp_device_identity invented_device = {
    .name = "Invented GPU gfx1030", .driver = "2.0", .architecture = "gfx1030"};

const clp_device_facts invented_facts = {
    .compute_units = 40, .max_group = 1024, .local_bytes = 65536, .local_is_dedicated = true};

char warnings[16384];

static void gather(void *user, clpool_log_level level, const char *message)
{
    (void)user;
    const size_t used = strlen(warnings);
    if (level == CLPOOL_LOG_WARNING)
        snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

const clp_logger test_logger = {gather, NULL};

clp_layer layer_of(const char *text)
{
    clp_layer layer;
    ASSERT_OK(clp_layer_parse(text, &layer, &error));
    return layer;
}

bool same_choice(const clp_choice *a, const clp_choice *b)
{
    return a->variant == b->variant && memcmp(a->knobs, b->knobs, sizeof a->knobs) == 0;
}

static char folder[32];

void enter_empty_folder(void)
{
    *warnings = '\0';
    snprintf(folder, sizeof folder, "tuning-XXXXXX");
    make_unique_folder(folder);
    ck_assert(chdir(folder) == 0);
}

void leave_folder(void)
{
    ck_assert(chdir("..") == 0);
    remove_whole_folder(folder);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *read_file(const char *path)
{
    static char text[1 << 18];
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}
