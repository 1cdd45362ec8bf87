#include "tuner/journal.h"

#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static clpool_status cannot(const char *action, const char *path, clpool_error *error)
{
    return CLP_FAIL(error, CLPOOL_FILE_ERROR, "cannot %s the tuning file '%.1024s': %s", action,
                    path, strerror(errno));
}

/* Creating the file first gives a link whose target does not exist yet something to resolve to. */
static clpool_status resolve(const char *path, char resolved[CLP_PATH_SIZE], clpool_error *error)
{
    CLP_TRY(clp_make_parent_folders(path, error));
    const clp_file file = clp_open(path, CLP_TO_UPDATE);
    if (file == CLP_NO_FILE)
        return cannot("write", path, error);
    clp_close(file);
    return clp_real_path(path, resolved) ? CLPOOL_OK : cannot("find", path, error);
}

clpool_status clp_journal_open(clp_journal *journal, const char *path,
                               const clp_device_identity *device, const clp_layer *layer,
                               clpool_error *error)
{
    char given[CLP_PATH_SIZE];
    json_t *document;
    CLP_TRY(clp_tuning_path(path, given, error));
    CLP_TRY(clp_document_load(given, &document, error));
    json_decref(document);
    CLP_TRY(resolve(given, journal->path, error));

    char lock_path[CLP_PATH_SIZE + sizeof ".lock"];
    snprintf(lock_path, sizeof lock_path, "%s.lock", journal->path);
    journal->lock_file = clp_open(lock_path, CLP_TO_UPDATE);
    if (journal->lock_file == CLP_NO_FILE)
        return cannot("make a lock beside", journal->path, error);
    journal->device = *device;
    clp_problem_key_make(layer, &journal->key);
    return CLPOOL_OK;
}

void clp_journal_close(clp_journal *journal)
{
    clp_close(journal->lock_file);
}

clpool_status clp_journal_claim(clp_journal *journal, bool *claimed, clpool_error *error)
{
    const char *names[] = {journal->device.name, journal->device.driver, journal->key.text};
    uint64_t hash = 0;
    for (size_t i = 0; i < CLP_COUNT_OF(names); i++)
        hash = XXH3_64bits_withSeed(names[i], strlen(names[i]), hash);
    *claimed = clp_lock_byte(journal->lock_file, (int32_t)(1 + (hash >> 34)), false);
    if (*claimed || errno == EAGAIN)
        return CLPOOL_OK;
    return cannot("lock", journal->path, error);
}

static json_t *find_entry(const clp_journal *journal, const json_t *document)
{
    const json_t *entries = clp_document_entries(document);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        clp_problem_key key;
        if (clp_entry_kinship(entry, &journal->device) == CLP_SAME_DRIVER &&
            clp_entry_key(entry, &key, NULL) == CLPOOL_OK &&
            strcmp(key.text, journal->key.text) == 0)
            return entry;
    }
    return NULL;
}

static json_t *add_entry(const clp_journal *journal, json_t *document)
{
    const clp_device_identity *device = &journal->device;
    json_t *entry = json_pack("{ss ss ss ss}", "device", device->name, "driver", device->driver,
                              "architecture", device->architecture, "problem", journal->key.text);
    return json_array_append_new(clp_document_entries(document), entry) == 0 ? entry : NULL;
}

clpool_status clp_journal_load(const clp_journal *journal, clp_record *record, clpool_error *error)
{
    json_t *document;
    CLP_TRY(clp_document_load(journal->path, &document, error));
    clp_record_read(find_entry(journal, document), record);
    json_decref(document);
    return CLPOOL_OK;
}

static clpool_status rewrite(const clp_journal *journal, const clp_record *record,
                             clpool_error *error)
{
    json_t *document;
    CLP_TRY(clp_document_load(journal->path, &document, error));
    json_t *entry = find_entry(journal, document);
    if (!entry)
        entry = add_entry(journal, document);
    const clpool_status status = entry && clp_record_write(record, entry)
                                     ? clp_document_save(journal->path, document, error)
                                     : CLP_NO_MEMORY(error, "the tuning file");
    json_decref(document);
    return status;
}

clpool_status clp_journal_save(const clp_journal *journal, const clp_record *record,
                               clpool_error *error)
{
    if (!clp_lock_byte(journal->lock_file, 0, true))
        return cannot("lock", journal->path, error);
    const clpool_status status = rewrite(journal, record, error);
    clp_unlock_byte(journal->lock_file, 0);
    return status;
}

void clp_journal_abandon(const clp_journal *journal)
{
    clp_record *record = malloc(sizeof *record);
    if (record && clp_lock_byte(journal->lock_file, 0, true) &&
        clp_journal_load(journal, record, NULL) == CLPOOL_OK && record->trial_count &&
        record->trials[record->trial_count - 1].outcome == CLP_TRIAL_RUNNING) {
        record->trial_count--;
        record->tried--;
        rewrite(journal, record, NULL);
    }
    free(record);
}
