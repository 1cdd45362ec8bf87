/* The tuning file's JSON, which docs/tuning.md defines. */
#ifndef CLP_DOCUMENT_H
#define CLP_DOCUMENT_H

#include "base/filesystem.h"
#include "database/identity.h"

#include <jansson.h>

#define CLP_TUNING_VERSION 1
#define CLP_TUNING_MAX_BYTES ((size_t)8 << 20)
/* The choice of an entry for which nothing beat the heuristic. */
#define CLP_DEFAULT_CHOICE "default"

/* A blank text gives a document without entries. A damaged or newer one is CLPOOL_FILE_ERROR, with
 * `name` in the message. The caller releases the document. */
clpool_status clp_document_parse(const char *text, size_t size, const char *name, json_t **document,
                                 clpool_error *error);

/* The same for a file, which is blank if it does not exist. */
clpool_status clp_document_load(const char *path, json_t **document, clpool_error *error);

/* Replaces the file whole. */
clpool_status clp_document_save(const char *path, const json_t *document, clpool_error *error);

/* The borrowed array. */
json_t *clp_document_entries(const json_t *document);

/* "" if the field is missing or is no string. */
const char *clp_field_text(const json_t *object, const char *field);

/* Best first. */
typedef enum clp_kinship {
    CLP_SAME_DRIVER,
    CLP_SAME_DEVICE,
    CLP_SAME_ARCHITECTURE,
    CLP_UNRELATED,
} clp_kinship;

clp_kinship clp_entry_kinship(const json_t *entry, const clp_device_identity *device);

/* Fails if the entry's problem does not parse. */
clpool_status clp_entry_layer(const json_t *entry, clp_layer *layer, clpool_error *error);
clpool_status clp_entry_key(const json_t *entry, clp_problem_key *key, clpool_error *error);

/* `given`, or the user's default file if that is NULL. */
clpool_status clp_tuning_path(const char *given, char path[CLP_PATH_SIZE], clpool_error *error);

#endif
