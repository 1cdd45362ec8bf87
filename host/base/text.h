/* Building text in a fixed buffer, and words and numbers under any locale. */
#ifndef CLP_TEXT_H
#define CLP_TEXT_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* length keeps counting past size, so length >= size means that the text was cut. */
typedef struct clp_text {
    char *data;
    size_t size;
    size_t length;
} clp_text;

void clp_text_add(clp_text *text, const char *format, ...) CLP_PRINTF(2, 3);

/* The same for plain words and whole numbers, several times faster. */
void clp_text_add_words(clp_text *text, const char *words);
void clp_text_add_integer(clp_text *text, int64_t value);

/* strcmp, strncmp and strstr, to which ASCII's capitals are small letters. */
int clp_case_compare(const char *a, const char *b);
int clp_case_compare_start(const char *a, const char *b, size_t length);
const char *clp_case_find(const char *text, const char *part);

/* Cuts the next piece that is not empty off `*rest`. NULL after the last. */
char *clp_next_piece(char **rest, const char *separators);

typedef struct clp_digits {
    char text[32];
} clp_digits;

/* The fewest digits that read back as the same binary32 or binary64. */
clp_digits clp_real_digits(double value, bool binary32);

/* strtod, or strtof, in the C locale. */
double clp_real_parse(const char *text, char **end, bool binary32);

#endif
