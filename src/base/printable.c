/* Names that a program gave, made safe to show. */
#include "base/printable.h"

#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

/* Controls, what breaks a line or turns its direction, and the surrogates, which UTF-8 has not. */
static const uint32_t unsafe[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},  {0x200e, 0x200f},
                                     {0x2028, 0x202e}, {0x2066, 0x2069}, {0xd800, 0xdfff}};

/* The length of the safe character that `text` starts with, or 0. */
static int safe_length(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = length == 1 ? *text : *text & 0xffU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    for (size_t i = 0; i < count_of(unsafe); i++)
        if (code >= unsafe[i][0] && code <= unsafe[i][1])
            return 0;
    return code >= least[length] && code <= 0x10ffff ? length : 0;
}

char *printable(char *shown, const char *name, bool utf8) {
    char *end = shown;
    for (const unsigned char *at = (const unsigned char *)name; *at;) {
        int length = safe_length(at);
        if (length == 1 || (length > 1 && utf8)) {
            end = mempcpy(end, at, (size_t)length);
            at += length;
        } else {
            end += sprintf(end, "\\x%02x", *at++);
        }
    }
    *end = '\0';
    return shown;
}

bool printable_locale_is_utf8(void) {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
    if (!locale)
        return false;
    bool is_utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return is_utf8;
}
