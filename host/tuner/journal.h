/* One tuner's hold on one entry of the tuning file.
 * The locks are bytes of FILE.lock, which the system releases if the tuner dies: byte 0 while the
 * file is rewritten, and a byte for each entry while it is searched. */
#ifndef CLP_JOURNAL_H
#define CLP_JOURNAL_H

#include "database/document.h"
#include "tuner/record.h"

typedef struct clp_journal {
    char path[CLP_PATH_SIZE]; /* with links resolved, so that every tuner finds the same lock */
    clp_file lock_file;
    clp_device_identity device;
    clp_problem_key key;
} clp_journal;

/* `path` is NULL for the default. Refuses a damaged file. Leaves nothing to close on failure. */
clpool_status clp_journal_open(clp_journal *journal, const char *path,
                               const clp_device_identity *device, const clp_layer *layer,
                               clpool_error *error);
void clp_journal_close(clp_journal *journal);

/* Takes the entry until the journal is closed, unless another tuner has it. Does not wait. */
clpool_status clp_journal_claim(clp_journal *journal, bool *claimed, clpool_error *error);

clpool_status clp_journal_load(const clp_journal *journal, clp_record *record, clpool_error *error);

/* Changes this entry alone, in the file as it is now. */
clpool_status clp_journal_save(const clp_journal *journal, const clp_record *record,
                               clpool_error *error);

/* For a process that is about to exit while its tuner, on another journal, is in mid-step. Forgets
 * the running trial, which is not to blame, and keeps the file locked against further saves. */
void clp_journal_abandon(const clp_journal *journal);

#endif
