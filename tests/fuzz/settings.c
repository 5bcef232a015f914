/* The input is an environment, with a variable on each line. */
#include "fuzz.h"

#include "base/settings.h"
#include "coll/choose.h"

#include <unistd.h>

enum { MOST_VARIABLES = 16 };

static void load(void *unused) {
    (void)unused;
    settings_report_unknown();
    settings_load();
    const struct setting *setting;
    for (size_t i = 0; (setting = settings_describe(i)); i++)
        if (setting->kind == SETTING_NUMBER || setting->kind == SETTING_BYTES)
            CHECK(*(int64_t *)setting->value >= 0);
    uint64_t digest = settings_job_digest();
    coll_configure();
    settings_load();
    CHECK_EQUAL(settings_job_digest(), digest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of((struct input){data, size}), *rest = text, *variables[MOST_VARIABLES + 1] = {0};
    char empty[2] = ""; /* glibc's getenv reads two bytes of every variable */
    for (int i = 0; i < MOST_VARIABLES && rest; i++) {
        char *line = strsep(&rest, "\n");
        variables[i] = *line ? line : empty;
    }
    char **former = environ;
    environ = variables;
    is_accepted(load, NULL);
    environ = former;
    free(text);
    return 0;
}
