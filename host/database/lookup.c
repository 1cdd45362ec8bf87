#include "database/lookup.h"

#include "base/embedded.h"
#include "base/error.h"
#include "database/document.h"
#include "database/sizes.h"
#include "database/transfer.h"
#include "problem/language.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const clp_embedded clp_shipped_tuning[];

/* An entry that may serve this device. */
typedef struct row {
    size_t number; /* in its file, from 1 */
    clp_kinship kinship;
    uint64_t family;
    clp_sizes sizes;
    char choice[CLP_CHOICE_TEXT_SIZE];
    char origin[128]; /* the other driver or device */
} row;

typedef struct table {
    char name[CLP_PATH_SIZE + 32];
    row *rows;
    size_t count;
} table;

struct clp_tuning {
    clp_device_identity device;
    clp_logger logger;
    table user, shipped;
};

static void log_ignored(const clp_tuning *tuning, const table *from, size_t number,
                        clpool_log_level level, const char *cause)
{
    char printable[512];
    clp_copy_printable(printable, sizeof printable, cause);
    clp_log(&tuning->logger, level, "ignoring entry %zu of %s: %s", number, from->name, printable);
}

static void add_row(const clp_tuning *tuning, table *to, const json_t *entry, size_t number)
{
    const clp_kinship kinship = clp_entry_kinship(entry, &tuning->device);
    if (kinship == CLP_UNRELATED && !*clp_field_text(entry, "device"))
        log_ignored(tuning, to, number, CLPOOL_LOG_WARNING, "it names no device");
    /* An entry has no choice until its first search ends. */
    if (kinship == CLP_UNRELATED || !json_object_get(entry, "choice"))
        return;
    clp_problem_key key;
    clpool_error fault;
    if (clp_entry_key(entry, &key, &fault) != CLPOOL_OK) {
        log_ignored(tuning, to, number, CLPOOL_LOG_WARNING, fault.message);
        return;
    }
    row *added = &to->rows[to->count++];
    *added = (row){.number = number, .kinship = kinship, .family = key.family, .sizes = key.sizes};
    clp_copy_printable(added->choice, sizeof added->choice, clp_field_text(entry, "choice"));
    clp_copy_printable(added->origin, sizeof added->origin,
                       clp_field_text(entry, kinship == CLP_SAME_DEVICE ? "driver" : "device"));
}

/* Takes the document, which is NULL if reading it gave `fault`. */
static clpool_status fill_table(const clp_tuning *tuning, table *to, json_t *document,
                                const clpool_error *fault, clpool_error *error)
{
    if (!document && fault->status == CLPOOL_OUT_OF_MEMORY)
        return CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY, "%s", fault->message);
    if (!document) {
        clp_log(&tuning->logger, CLPOOL_LOG_WARNING, "%s; planning without it", fault->message);
        return CLPOOL_OK;
    }
    const json_t *entries = clp_document_entries(document);
    size_t related = 0;
    for (size_t i = 0; i < json_array_size(entries); i++)
        related += clp_entry_kinship(json_array_get(entries, i), &tuning->device) != CLP_UNRELATED;
    to->rows = calloc(related + 1, sizeof *to->rows);
    for (size_t i = 0; to->rows && i < json_array_size(entries); i++)
        add_row(tuning, to, json_array_get(entries, i), i + 1);
    json_decref(document);
    return to->rows ? CLPOOL_OK : CLP_NO_MEMORY(error, "the tuning entries");
}

/* Takes the user's document, as fill_table does. */
static clpool_status open_tables(json_t *user, const char *path, clpool_error *fault,
                                 const char *shipped_text, const clp_device_identity *device,
                                 const clp_logger *logger, clp_tuning **tuning, clpool_error *error)
{
    *tuning = NULL;
    clp_tuning *made = calloc(1, sizeof *made);
    if (!made) {
        json_decref(user);
        return CLP_NO_MEMORY(error, "the tuning entries");
    }
    made->device = *device;
    made->logger = *logger;
    snprintf(made->user.name, sizeof made->user.name, "the tuning file '%s'", path);
    snprintf(made->shipped.name, sizeof made->shipped.name, "the shipped tuning database");
    clpool_status status = fill_table(made, &made->user, user, fault, error);
    if (status == CLPOOL_OK) {
        json_t *shipped;
        clp_document_parse(shipped_text, strlen(shipped_text), "shipped.json", &shipped, fault);
        status = fill_table(made, &made->shipped, shipped, fault, error);
    }
    if (status == CLPOOL_OK)
        *tuning = made;
    else
        clp_tuning_close(made);
    return status;
}

clpool_status clp_tuning_load(const char *path, const clp_device_identity *device,
                              const clp_logger *logger, clp_tuning **tuning, clpool_error *error)
{
    char resolved[CLP_PATH_SIZE] = "";
    json_t *user = NULL;
    clpool_error fault = {0};
    if (clp_tuning_path(path, resolved, &fault) == CLPOOL_OK)
        clp_document_load(resolved, &user, &fault);
    else if (!path) /* a user without a home has no file, which is no fault */
        clp_document_parse("", 0, resolved, &user, &fault);
    return open_tables(user, resolved, &fault, clp_shipped_tuning[0].text, device, logger, tuning,
                       error);
}

clpool_status clp_tuning_load_text(const char *user, size_t user_size, const char *shipped,
                                   const clp_device_identity *device, const clp_logger *logger,
                                   clp_tuning **tuning, clpool_error *error)
{
    json_t *document;
    clpool_error fault = {0};
    clp_document_parse(user, user_size, "in memory", &document, &fault);
    return open_tables(document, "in memory", &fault, shipped, device, logger, tuning, error);
}

void clp_tuning_close(clp_tuning *tuning)
{
    if (!tuning)
        return;
    free(tuning->user.rows);
    free(tuning->shipped.rows);
    free(tuning);
}

static bool is_nearer(const row *a, const row *b, const clp_sizes *sizes)
{
    const row *const rows[] = {a, b};
    double ranks[2][5];
    for (int i = 0; i < 2; i++) {
        ranks[i][0] = rows[i]->kinship;
        ranks[i][1] = clp_sizes_distance(&rows[i]->sizes, sizes);
        ranks[i][2] = clp_size_ratio(rows[i]->sizes.shape[0], sizes->shape[0]);
        ranks[i][3] = !clp_sizes_equal(&rows[i]->sizes, sizes);
        ranks[i][4] = (double)rows[i]->number;
    }
    size_t at = 0;
    while (at + 1 < CLP_COUNT_OF(ranks[0]) && ranks[0][at] == ranks[1][at])
        at++;
    return ranks[0][at] < ranks[1][at];
}

/* The nearest row that is farther than `after`, unless that is NULL. */
static const row *next_row(const table *from, const clp_problem_key *key, const row *after)
{
    const row *best = NULL;
    for (size_t i = 0; i < from->count; i++) {
        const row *other = &from->rows[i];
        if (other->family == key->family &&
            isfinite(clp_sizes_distance(&other->sizes, &key->sizes)) &&
            (!after || is_nearer(after, other, &key->sizes)) &&
            (!best || is_nearer(other, best, &key->sizes)))
            best = other;
    }
    return best;
}

static void explain(const clp_tuning *tuning, const table *from, const row *used,
                    const clp_layer *layer, clp_recipe *recipe)
{
    const clp_sizes sizes = clp_sizes_of(layer);
    clp_text text = {.data = recipe->reason, .size = sizeof recipe->reason};
    clp_text_add(&text, "tuned");
    if (clp_sizes_distance(&used->sizes, &sizes) > 1) {
        clp_text_add(&text, " at the nearest size, ");
        clp_print_sizes(used->sizes.shape, layer->problem.rank, &text);
        clp_text_add(&text, ",");
    } else if (used->sizes.shape[0] != sizes.shape[0]) {
        clp_text_add(&text, " at the nearest batch, %" PRId64 ",", used->sizes.shape[0]);
    } else if (!clp_sizes_equal(&used->sizes, &sizes)) {
        clp_text_add(&text, " with other strides,");
    }
    if (used->kinship == CLP_SAME_DRIVER)
        clp_text_add(&text, " on this device and driver");
    else if (used->kinship == CLP_SAME_DEVICE)
        clp_text_add(&text, " with another driver version, %s", used->origin);
    else
        clp_text_add(&text, " on the same architecture, %s (%s)", tuning->device.architecture,
                     used->origin);
    if (strcmp(used->choice, CLP_DEFAULT_CHOICE) == 0)
        clp_text_add(&text, ", where the default won");
    clp_text_add(&text, ": entry %zu of %s", used->number, from->name);
}

static bool recipe_from(const clp_tuning *tuning, const table *from, const clp_layer *layer,
                        const clp_device_facts *facts, clp_recipe *recipe)
{
    if (from->count == 0)
        return false;
    clp_problem_key key;
    clp_problem_key_make(layer, &key);
    /* Bounds the work and the log lines that a file of useless entries can cause. */
    const int most_attempts = 64;
    const row *next = NULL;
    for (int i = 0; i < most_attempts && (next = next_row(from, &key, next)); i++) {
        clpool_error fault;
        const clpool_status status =
            clp_transfer_choice(next->choice, &next->sizes, layer, facts, recipe, &fault);
        if (status == CLPOOL_OK) {
            explain(tuning, from, next, layer, recipe);
            return true;
        }
        /* A sound entry for other conditions may well not fit these. */
        const bool borrowed =
            !clp_sizes_equal(&next->sizes, &key.sizes) || next->kinship == CLP_SAME_ARCHITECTURE;
        log_ignored(tuning, from, next->number,
                    borrowed && status == CLPOOL_UNSUPPORTED ? CLPOOL_LOG_INFO : CLPOOL_LOG_WARNING,
                    fault.message);
    }
    return false;
}

clp_tuning_source clp_tuning_find(clp_tuning *tuning, const clp_layer *layer,
                                  const clp_device_facts *facts, clp_recipe *recipe)
{
    if (layer->info.output_elements == 0)
        return CLP_UNTUNED;
    if (recipe_from(tuning, &tuning->user, layer, facts, recipe))
        return CLP_TUNED_BY_USER;
    if (recipe_from(tuning, &tuning->shipped, layer, facts, recipe))
        return CLP_TUNED_AS_SHIPPED;
    return CLP_UNTUNED;
}
