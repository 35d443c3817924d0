// The section of a report that says where the time went.
#include "app/report/page.h"

#include "base/text.h"
#include "io/checkpoint/directory.h"
#include "io/lines.h"

#include <stdlib.h>
#include <string.h>

enum { PROFILE_CELLS = 5, MOST_ROWS = 40 };

typedef struct {
    const char *name, *kind;
    double seconds, waiting, gflop;
} cost;

typedef struct {
    hc_page *page;
    hc_list costs;
} profile;

static bool add_cost(profile *p, cost c) {
    hc_pool *pool = &p->page->pool;
    c.name = hc_pool_format(pool, "%s", c.name);
    c.kind = hc_pool_format(pool, "%s", c.kind);
    cost *copy = c.name && c.kind ? hc_list_new(pool, &p->costs, sizeof c) : NULL;
    if (copy)
        *copy = c;
    return copy != NULL;
}

// Undoes the quoting of a CSV cell, in place.
static char *unquote(char *cell) {
    if (cell[0] != '"')
        return cell;
    char *to = cell;
    for (const char *from = cell + 1; *from && (*from != '"' || *++from == '"'); from++)
        *to++ = *from;
    *to = '\0';
    return cell;
}

// The cells are taken from the right, since a name may hold commas.
static bool read_profile_line(profile *p, char *line) {
    char *cells[PROFILE_CELLS] = {line};
    for (int i = PROFILE_CELLS - 1; i > 0; i--) {
        char *comma = strrchr(line, ',');
        if (!comma)
            return true;
        *comma = '\0';
        cells[i] = comma + 1;
    }
    cost c = {unquote(line), cells[1], 0, strtod(cells[3], NULL), strtod(cells[4], NULL)};
    return !hc_parse_double(cells[2], &c.seconds) || !isfinite(c.seconds) || add_cost(p, c);
}

// A file with another first line, such as PetaVision's, gives no costs.
static void read_costs(profile *p, const char *path) {
    hc_lines lines;
    char *line = hc_lines_open(&lines, path) ? hc_lines_next(&lines) : NULL;
    bool more = line && strcmp(line, "object,type,seconds,waiting_seconds,gflop") == 0;
    while (more && (line = hc_lines_next(&lines)))
        more = read_profile_line(p, line);
    hc_file_close(&lines.file);
}

static hc_path timers_in(const char *checkpoint) {
    hc_path path = hc_path_in_first_block(hc_path_join(checkpoint, "timers.txt").text);
    return hc_exists(path.text) ? path : (hc_path){""};
}

static hc_path newest_timers(const char *folder, hc_pool *pool) {
    hc_list names = {0};
    hc_path newest = {""};
    hc_list_numbered_checkpoints(folder, pool, &names);
    for (int i = names.count - 1; i >= 0 && newest.text[0] == '\0'; i--)
        newest = timers_in(hc_path_join(folder, names.items[i]).text);
    return newest;
}

// The params name the checkpoints from where the run was started, which may not be here.
static hc_path find_timers(hc_page *page) {
    const hc_checkpoint_settings *settings = &page->column->checkpoints;
    const char *named = settings->periodic ? settings->folder : settings->last_folder;
    hc_path found = timers_in(page->folder);
    if (hc_is_empty(named))
        return found;
    hc_path given = hc_path_expand(named), above = hc_path_parent(page->folder);
    hc_path places[] = {hc_path_join(page->folder, hc_path_name(given.text)),
                        hc_path_join(above.text, given.text),
                        hc_path_join(above.text, hc_path_name(given.text)), given};
    for (int i = 0; i < HC_COUNT(places) && found.text[0] == '\0'; i++)
        found = settings->periodic ? newest_timers(places[i].text, &page->pool)
                                   : timers_in(places[i].text);
    return found;
}

static int longest_first(const void *a, const void *b) {
    const cost *first = *(cost *const *)a, *second = *(cost *const *)b;
    return first->seconds != second->seconds ? (first->seconds < second->seconds ? 1 : -1)
                                             : strcmp(first->name, second->name);
}

static void add_row(hc_buffer *html, const cost *c, double total, double longest) {
    hc_markup(html,
              "<tr><td>%s</td><td>%s</td><td class='number'>%.3f</td>"
              "<td class='number'>%.1f%%</td>",
              c->name, c->kind, c->seconds, total > 0 ? 100 * c->seconds / total : 0);
    hc_markup(html, "<td class='number'>%.3f</td><td class='number'>%s</td>", c->waiting,
              c->gflop > 0 && c->seconds > 0 ? hc_path_format("%.1f", c->gflop / c->seconds).text
                                             : "");
    hc_markup(html, "<td class='bar'><div style='width:%.1f%%'></div></td></tr>\n",
              longest > 0 ? 100 * c->seconds / longest : 0);
}

static void add_table(hc_buffer *html, hc_list costs) {
    qsort(costs.items, (size_t)costs.count, sizeof(void *), longest_first);
    double total = 0, longest = ((const cost *)costs.items[0])->seconds;
    HC_EACH (const cost, c, costs)
        total += c->seconds;
    hc_markup(html, "<table><tr><th>object</th><th>kind</th><th class='number'>seconds</th>"
                    "<th class='number'>share</th>");
    hc_markup(html, "<th class='number'>waiting (s)</th><th class='number'>GFLOP/s</th>");
    hc_markup(html, "<th></th></tr>\n");
    for (int i = 0; i < hc_min(costs.count, MOST_ROWS); i++)
        add_row(html, costs.items[i], total, longest);
    hc_markup(html, "</table>\n");
    if (costs.count > MOST_ROWS)
        hc_markup(html, "<p class='note'>The longest %d of %d.</p>\n", MOST_ROWS, costs.count);
}

void hc_report_time(hc_page *page) {
    profile p = {page};
    hc_path path = find_timers(page);
    if (hc_error_pending()) // a folder that cannot be listed is not an empty one
        return;
    if (path.text[0] == '\0')
        hc_markup(&page->html, "<p class='note'>Each checkpoint records this, and none has been "
                               "found.</p>\n");
    else
        read_costs(&p, path.text);
    if (p.costs.count == 0)
        return;
    hc_markup(&page->html, "<p class='note'>From %s.</p>\n", path.text);
    add_table(&page->html, p.costs);
}
