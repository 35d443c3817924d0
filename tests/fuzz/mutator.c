// Changes params so that they still parse: most random bytes would never get past the parser.
#include "tests/fuzz/fuzz.h"

#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "library/types.h"

#include <string.h>

typedef struct {
    hc_taus random;
    const hc_param *chosen;
    uint32_t seen;
} lottery;

static bool draw(const hc_param *param, size_t offset, void *context) {
    (void)offset;
    lottery *l = context;
    if (hc_taus_next(&l->random) % ++l->seen == 0)
        l->chosen = param;
    return true;
}

static const char *odd_number(hc_taus *random) {
    static const char *const numbers[] = {
        "0",     "1",     "-1",       "2",          "3",           "0.5",     "0.001",
        "1e-30", "1000",  "65535",    "1048576",    "268435456",   "1e18",    "-1e18",
        "1e38",  "1e300", "infinity", "2147483647", "-2147483647", "-1e-300", "-infinity"};
    return numbers[hc_taus_next(random) % HC_COUNT(numbers)];
}

// The next `mark` after a random place.
static const char *find_any(const char *text, char mark, hc_taus *random) {
    const char *found = strchr(text + hc_taus_next(random) % (strlen(text) + 1), mark);
    return found ? found : strchr(text, mark);
}

static bool replace_number(const char *text, hc_taus *random, hc_buffer *out) {
    const char *equals = find_any(text, '=', random);
    size_t length = equals ? strspn(equals + 1, " 0123456789.e-") : 0;
    return length > 1 && hc_buffer_format(out, "%.*s= %s%s", (int)(equals - text), text,
                                          odd_number(random), equals + 1 + length);
}

static bool append_value(const char *text, const hc_param *param, hc_taus *random, hc_buffer *out) {
    if (param->choices) {
        const hc_choice *choice = param->choices;
        while (choice[1].word && hc_taus_next(random) % 3 != 0)
            choice++;
        return hc_buffer_format(out, "\"%s\"", choice->word);
    }
    if (param->kind < HC_STRING || param->kind == HC_ARRAY)
        return hc_buffer_format(out, "%s", odd_number(random));
    const char *quote = find_any(text, '"', random);
    return quote && hc_buffer_format(out, "\"%.*s\"", (int)strcspn(quote + 1, "\"\n"), quote + 1);
}

// Gives some group one of its type's parameters.
static bool set_parameter(const char *text, hc_taus *random, hc_buffer *out) {
    const char *open = find_any(text, '{', random), *close = open ? strchr(open, '}') : NULL;
    if (!close)
        return false;
    const char *line = open;
    while (line > text && line[-1] != '\n')
        line--;
    const hc_type *type = hc_find_type(hc_built_in_types(),
                                       hc_path_format("%.*s", (int)strcspn(line, " "), line).text);
    lottery l = {hc_taus_seeded(hc_taus_next(random))};
    if (!type || !type->params || !hc_visit_params(type->params, draw, &l) || !l.chosen)
        return false;
    const char *given = strstr(open, hc_path_format("%s ", l.chosen->name).text);
    return hc_buffer_format(out, "%.*s%s%s = ", (int)(close - text), text,
                            given && given < close ? "@" : "", l.chosen->name) &&
           append_value(text, l.chosen, random, out) && hc_buffer_format(out, ";\n%s", close);
}

bool fuzz_mutate_params(const char *text, uint32_t seed, hc_buffer *out) {
    hc_taus random = hc_taus_seeded(seed);
    uint32_t way = hc_taus_next(&random) % 4;
    return way == 0 ? replace_number(text, &random, out)
                    : way < 3 && set_parameter(text, &random, out);
}
