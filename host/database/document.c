#include "database/document.h"

#include "base/error.h"
#include "base/files.h"
#include "problem/language.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_NAME "clpool-tuning"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

#define REFUSE(error, name, format, ...)                                                           \
    CLP_FAIL(error, CLPOOL_FILE_ERROR, "the tuning file '%s' " format, name, __VA_ARGS__)

static clpool_status check_size(size_t size, const char *name, clpool_error *error)
{
    if (size <= CLP_TUNING_MAX_BYTES)
        return CLPOOL_OK;
    return REFUSE(error, name, "is too large: %zu bytes, past the limit of %zu", size,
                  CLP_TUNING_MAX_BYTES);
}

static clpool_status check_header(const json_t *document, const char *name, clpool_error *error)
{
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (strcmp(clp_field_text(document, "format"), FORMAT_NAME) != 0)
        return REFUSE(error, name, "is damaged, or not clpool's: it lacks \"format\": \"%s\"",
                      FORMAT_NAME);
    if (version > CLP_TUNING_VERSION)
        return REFUSE(error, name, "has version %lld, from a newer clpool: this one reads %d",
                      (long long)version, CLP_TUNING_VERSION);
    if (version < 1)
        return REFUSE(error, name, "is damaged: %s", "\"version\" is not a positive integer");
    if (!json_is_array(clp_document_entries(document)))
        return REFUSE(error, name, "is damaged: %s", "\"entries\" is not an array");
    return CLPOOL_OK;
}

static bool is_blank(const char *text, size_t size)
{
    while (size && text[size - 1] && strchr(" \t\r\n", text[size - 1]))
        size--;
    return size == 0;
}

clpool_status clp_document_parse(const char *text, size_t size, const char *name, json_t **document,
                                 clpool_error *error)
{
    *document = NULL;
    CLP_TRY(check_size(size, name, error));
    const size_t mark = strlen(BYTE_ORDER_MARK);
    if (size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0) {
        text += mark;
        size -= mark;
    }
    if (is_blank(text, size)) {
        *document = json_pack("{ss si s[]}", "format", FORMAT_NAME, "version", CLP_TUNING_VERSION,
                              "entries");
        return *document ? CLPOOL_OK : CLP_NO_MEMORY(error, "the tuning file");
    }
    json_error_t fault;
    /* A rewrite would lose one of two fields with the same name. */
    json_t *parsed = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (!parsed && (!*fault.text || json_error_code(&fault) == json_error_out_of_memory))
        return CLP_NO_MEMORY(error, "the tuning file");
    if (!parsed) {
        char cause[sizeof fault.text];
        clp_copy_printable(cause, sizeof cause, fault.text);
        return REFUSE(error, name, "is damaged at line %d: %s", fault.line, cause);
    }
    const clpool_status status = check_header(parsed, name, error);
    if (status == CLPOOL_OK)
        *document = parsed;
    else
        json_decref(parsed);
    return status;
}

static clpool_status read_document(clp_file file, const char *path, json_t **document,
                                   clpool_error *error)
{
    clp_file_facts facts;
    if (!clp_facts_of_file(file, &facts) || !facts.is_regular)
        return REFUSE(error, path, "is %s", "not a regular file");
    const size_t size = (size_t)facts.size;
    CLP_TRY(check_size(size, path, error));
    char *text = malloc(size + 1);
    if (!text)
        return CLP_NO_MEMORY(error, "the tuning file");
    const clpool_status status = clp_read(file, text, size)
                                     ? clp_document_parse(text, size, path, document, error)
                                     : REFUSE(error, path, "cannot be read %s", "to its end");
    free(text);
    return status;
}

clpool_status clp_document_load(const char *path, json_t **document, clpool_error *error)
{
    *document = NULL;
    const clp_file file = clp_open(path, CLP_TO_READ);
    if (file == CLP_NO_FILE && (errno == ENOENT || errno == ENOTDIR))
        return clp_document_parse("", 0, path, document, error);
    if (file == CLP_NO_FILE)
        return REFUSE(error, path, "cannot be read: %s", strerror(errno));
    const clpool_status status = read_document(file, path, document, error);
    clp_close(file);
    return status;
}

clpool_status clp_document_save(const char *path, const json_t *document, clpool_error *error)
{
    /* Renaming over a read-only file would succeed. */
    if (!clp_may_write(path) && errno != ENOENT)
        return REFUSE(error, path, "cannot be written: %s", strerror(errno));
    const size_t size = json_dumpb(document, NULL, 0, JSON_INDENT(2));
    if (size >= CLP_TUNING_MAX_BYTES)
        return REFUSE(error, path, "is full: it would pass the limit of %zu bytes",
                      CLP_TUNING_MAX_BYTES);
    char *text = size ? malloc(size) : NULL;
    const clp_bytes pieces[] = {{text, size}, {"\n", 1}};
    const clpool_status status =
        text && json_dumpb(document, text, size, JSON_INDENT(2)) == size
            ? clp_file_replace(path, pieces, CLP_COUNT_OF(pieces), true, error)
            : CLP_NO_MEMORY(error, "the tuning file");
    free(text);
    return status;
}

json_t *clp_document_entries(const json_t *document)
{
    return json_object_get(document, "entries");
}

const char *clp_field_text(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text ? text : "";
}

clp_kinship clp_entry_kinship(const json_t *entry, const clp_device_identity *device)
{
    if (strcmp(clp_field_text(entry, "device"), device->name) == 0)
        return strcmp(clp_field_text(entry, "driver"), device->driver) == 0 ? CLP_SAME_DRIVER
                                                                            : CLP_SAME_DEVICE;
    if (*device->architecture &&
        strcmp(clp_field_text(entry, "architecture"), device->architecture) == 0)
        return CLP_SAME_ARCHITECTURE;
    return CLP_UNRELATED;
}

clpool_status clp_entry_layer(const json_t *entry, clp_layer *layer, clpool_error *error)
{
    /* Up to release 1.1, a sum into codes was filed without its out_type. */
    return clp_parse_saturating(clp_field_text(entry, "problem"), layer, error);
}

clpool_status clp_entry_key(const json_t *entry, clp_problem_key *key, clpool_error *error)
{
    clp_layer layer;
    CLP_TRY(clp_entry_layer(entry, &layer, error));
    clp_problem_key_make(&layer, key);
    return CLPOOL_OK;
}

clpool_status clp_tuning_path(const char *given, char path[CLP_PATH_SIZE], clpool_error *error)
{
    if (!given)
        return clp_user_path(CLP_USER_DATA, "tuning.json", path, error);
    if (!*given || snprintf(path, CLP_PATH_SIZE, "%s", given) >= CLP_PATH_SIZE)
        return CLP_FAIL(error, CLPOOL_FILE_ERROR, "the tuning file's path '%.200s' is %s", given,
                        *given ? "too long" : "empty");
    return CLPOOL_OK;
}
