#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_NUMBER 4096

void clp_text_add(clp_text *text, const char *format, ...)
{
    const size_t room = text->length < text->size ? text->size - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(room ? text->data + text->length : NULL, room, format, arguments);
    va_end(arguments);
    text->length += added > 0 ? (size_t)added : 0;
}

void clp_text_add_words(clp_text *text, const char *words)
{
    const size_t length = strlen(words);
    if (text->length < text->size) {
        const size_t room = text->size - text->length - 1, kept = length < room ? length : room;
        memcpy(text->data + text->length, words, kept);
        text->data[text->length + kept] = '\0';
    }
    text->length += length;
}

void clp_text_add_integer(clp_text *text, int64_t value)
{
    char digits[sizeof "-9223372036854775808"] = "", *first = digits + sizeof digits - 1;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    clp_text_add_words(text, first);
}

static int small_letter(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}

int clp_case_compare_start(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (small_letter(a[i]) != small_letter(b[i]) || !a[i])
            return small_letter(a[i]) - small_letter(b[i]);
    return 0;
}

int clp_case_compare(const char *a, const char *b)
{
    return clp_case_compare_start(a, b, SIZE_MAX);
}

const char *clp_case_find(const char *text, const char *part)
{
    for (const size_t length = strlen(part); clp_case_compare_start(text, part, length); text++)
        if (!*text)
            return NULL;
    return text;
}

char *clp_next_piece(char **rest, const char *separators)
{
    char *piece = *rest + strspn(*rest, separators);
    *rest = piece + strcspn(piece, separators);
    if (**rest)
        *(*rest)++ = '\0';
    return *piece ? piece : NULL;
}

/* What the program's locale has for a decimal point. It may be several bytes. */
static clp_digits local_point(void)
{
    char half[sizeof(clp_digits)];
    clp_digits point = {""};
    const int length = snprintf(half, sizeof half, "%.1f", 0.5);
    memcpy(point.text, half + 1, (size_t)length - 2);
    return point;
}

/* No way to choose strtod's locale is portable, so it is given the number in its own. */
double clp_real_parse(const char *text, char **end, bool binary32)
{
    char local[LONGEST_NUMBER + sizeof(clp_digits)], *stop;
    size_t length = strspn(text, " \t+-.0123456789abcdefinptxyABCDEFINPTXY");
    length = length < LONGEST_NUMBER ? length : LONGEST_NUMBER;
    memcpy(local, text, length);
    local[length] = '\0';

    char *dot = strchr(local, '.');
    size_t added = 0;
    if (dot) {
        const clp_digits point = local_point();
        added = strlen(point.text) - 1;
        memmove(dot + 1 + added, dot + 1, strlen(dot));
        memcpy(dot, point.text, added + 1);
    }
    const double value = binary32 ? strtof(local, &stop) : strtod(local, &stop);
    if (end)
        *end = (char *)text + (stop - local) - (dot && stop > dot ? added : 0);
    return value;
}

clp_digits clp_real_digits(double value, bool binary32)
{
    clp_digits digits;
    char *text = digits.text;
    if (value == trunc(value) && fabs(value) <= 0x1p63) {
        snprintf(text, sizeof digits.text, "%.0f", value);
        return digits;
    }
    for (int precision = 1; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(text, sizeof digits.text, "%.*g", precision, value);
        if ((binary32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    const clp_digits point = local_point();
    char *dot = strstr(text, point.text);
    if (dot) {
        const char *fraction = dot + strlen(point.text);
        *dot = '.';
        memmove(dot + 1, fraction, strlen(fraction) + 1);
    }
    return digits;
}
