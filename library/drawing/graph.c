#include "library/drawing/graph.h"

#include "base/path.h"
#include "column/interface/conn.h"
#include "layers/input/input.h"
#include "library/drawing/markup.h"

#include <stdlib.h>

// In pixels. A port is where a connection meets the side of a layer's box.
enum { MARGIN = 12, LETTER = 7, BOX_HEIGHT = 46, ROW_GAP = 34, PORT = 20, LANE = 12, ARROW = 8 };

// A connection goes straight down to the next layer, or round the side: backwards on the left.
typedef enum { LEFT, RIGHT, STRAIGHT } route;

typedef struct {
    int top, height;
    int ports[2], lanes[2]; // on each side
    bool has_straight_input;
} node;

// A connection, or a layer that a SparseCodeLayer reads.
typedef struct {
    const hc_layer *pre, *post;
    const char *name, *detail, *colour;
    bool is_dashed;
} arrow;

typedef struct {
    const arrow *arrow;
    int index, from, to, from_port, to_port, lane;
    route route;
} edge;

typedef struct {
    const hc_column *column;
    hc_list arrows;
    node *nodes;
    edge *edges;
    int box_left, box_width, width, height;
    int label_width[3], lanes[3]; // for each route
} drawing;

static const char *fill_of(const hc_layer *layer) {
    bool is_code = layer->sparse || hc_layer_type_of(layer)->is_sparse_code;
    return hc_as_input(layer) ? "#e3f4ec" : is_code ? "#fdf0d9" : "#e8f1fa";
}

static const char *colour_of(const hc_conn *conn) {
    return conn->channel < 0 ? "#7b8794" : conn->channel == 1 ? "#c2410c" : "#1f5f99";
}

static hc_path describe_layer(const hc_layer *layer) {
    return hc_path_format("%s, %s, phase %d", layer->object.type->keyword,
                          hc_format_shape(layer->domain.shape).text, layer->phase);
}

static hc_path describe_conn(const hc_conn *conn) {
    const hc_binding *plastic = hc_find_binding(&conn->object, "plasticityFlag");
    return hc_path_format("%s%s%s", conn->object.type->keyword,
                          conn->channel == 1 ? ", inhibits" : "",
                          plastic && hc_bound_number(plastic) != 0 ? ", learns" : "");
}

static void add_arrow(hc_pool *pool, hc_list *arrows, arrow value) {
    arrow *added = value.detail ? hc_list_new(pool, arrows, sizeof *added) : NULL;
    if (added)
        *added = value;
}

static void add_readings(hc_pool *pool, hc_list *arrows, const hc_layer *layer, const char *param,
                         const char *role) {
    const hc_binding *names = hc_find_binding(&layer->object, param);
    if (names && names->param->kind == HC_NAMES)
        HC_EACH (const hc_layer, source, ((const hc_names *)names->field)->groups)
            add_arrow(pool, arrows, (arrow){source, layer, role, "of the solver", "#15803d"});
}

// A failure leaves its error pending.
static hc_list list_arrows(const hc_column *column, hc_pool *pool) {
    hc_list arrows = {0};
    HC_EACH (const hc_layer, layer, column->layers) {
        add_readings(pool, &arrows, layer, "inputLayerName", "input");
        add_readings(pool, &arrows, layer, "maskLayerName", "mask");
    }
    HC_EACH (const hc_conn, conn, column->conns)
        add_arrow(pool, &arrows,
                  (arrow){conn->pre, conn->post, conn->object.name,
                          hc_pool_format(pool, "%s", describe_conn(conn).text), colour_of(conn),
                          conn->channel < 0});
    return arrows;
}

static int row_of(const hc_column *column, const hc_layer *layer) {
    void **found = bsearch(&layer, column->layers.items, (size_t)column->layers.count,
                           sizeof(void *), hc_compare_layers);
    return (int)(found - column->layers.items);
}

static int shortest_first(const void *a, const void *b) {
    const edge *first = a, *second = b;
    int difference = abs(first->to - first->from) - abs(second->to - second->from);
    return difference ? difference : first->index - second->index;
}

// The first that lies outside all lanes taken beside the rows that the edge passes.
static int take_lane(drawing *d, const edge *e) {
    int lane = 0, first = hc_min(e->from, e->to), last = hc_max(e->from, e->to);
    for (int row = first; row <= last; row++)
        lane = hc_max(lane, d->nodes[row].lanes[e->route]);
    for (int row = first; row <= last; row++)
        d->nodes[row].lanes[e->route] = lane + 1;
    return lane;
}

static void route_edge(drawing *d, edge *e) {
    node *from = &d->nodes[e->from], *to = &d->nodes[e->to];
    bool is_straight = e->to == e->from + 1 && !to->has_straight_input;
    e->route = is_straight ? STRAIGHT : e->to > e->from ? RIGHT : LEFT;
    to->has_straight_input |= is_straight;
    int letters = hc_text_width(e->arrow->name) + hc_text_width(e->arrow->detail);
    d->label_width[e->route] = hc_max(d->label_width[e->route], letters * LETTER + 2 * ARROW);
    if (is_straight)
        return;
    e->from_port = from->ports[e->route]++;
    e->to_port = to->ports[e->route]++;
    e->lane = take_lane(d, e);
    d->lanes[e->route] = hc_max(d->lanes[e->route], e->lane + 1);
}

static int side_width(const drawing *d, route side) {
    return d->label_width[side] + d->lanes[side] * LANE;
}

static void lay_out(drawing *d) {
    const hc_column *column = d->column;
    for (int i = 0; i < d->arrows.count; i++) {
        const arrow *a = d->arrows.items[i];
        d->edges[i] = (edge){a, i, row_of(column, a->pre), row_of(column, a->post)};
    }
    qsort(d->edges, (size_t)d->arrows.count, sizeof *d->edges, shortest_first);
    for (int i = 0; i < d->arrows.count; i++)
        route_edge(d, &d->edges[i]);
    d->height = MARGIN;
    for (int i = 0; i < column->layers.count; i++) {
        const hc_layer *layer = column->layers.items[i];
        node *n = &d->nodes[i];
        n->top = d->height + (i > 0 ? ROW_GAP : 0);
        n->height = hc_max(BOX_HEIGHT, PORT * hc_max(n->ports[LEFT], n->ports[RIGHT]) + PORT / 2);
        d->height = n->top + n->height;
        int letters = hc_max(hc_text_width(layer->object.name) * 3 / 2,
                             hc_text_width(describe_layer(layer).text));
        d->box_width = hc_max(d->box_width, letters * LETTER + MARGIN);
    }
    d->height += MARGIN;
    // The labels of straight connections begin in the middle, and must not reach the lanes.
    d->label_width[RIGHT] =
        hc_max(d->label_width[RIGHT], d->label_width[STRAIGHT] - d->box_width / 2);
    d->box_left = MARGIN + side_width(d, LEFT);
    d->width = d->box_left + d->box_width + side_width(d, RIGHT) + MARGIN;
}

static int port_height(const node *n, route side, int port) {
    return n->top + n->height / 2 + PORT * port - PORT * (n->ports[side] - 1) / 2;
}

static void draw_label(const edge *e, int x, int y, hc_buffer *svg) {
    hc_markup(svg,
              "<text x='%d' y='%d' text-anchor='%s' fill='%s'>%s "
              "<tspan fill='#616e7c' font-size='11'>%s</tspan></text>\n",
              x, y, e->route == LEFT ? "end" : "start", e->arrow->colour, e->arrow->name,
              e->arrow->detail);
}

static void draw_edge(const drawing *d, const edge *e, hc_buffer *svg) {
    const node *from = &d->nodes[e->from], *to = &d->nodes[e->to];
    const char *colour = e->arrow->colour;
    hc_markup(svg, "<path fill='none' stroke='%s' stroke-width='1.5' stroke-dasharray='%s' ",
              colour, e->arrow->is_dashed ? "5 3" : "none");
    if (e->route == STRAIGHT) {
        int x = d->box_left + d->box_width / 2;
        hc_markup(svg, "d='M%d %dV%d'/><path fill='%s' d='M%d %dl-4 -%dh8z'/>", x,
                  from->top + from->height, to->top - ARROW, colour, x, to->top, ARROW);
        draw_label(e, x + ARROW, to->top - ROW_GAP / 2 + 3, svg);
        return;
    }
    int out = e->route == LEFT ? -1 : 1, x = d->box_left + (out > 0 ? d->box_width : 0);
    int y = port_height(to, e->route, e->to_port);
    hc_markup(svg, "d='M%d %dH%dV%dH%d'/><path fill='%s' d='M%d %dl%d -4v8z'/>", x,
              port_height(from, e->route, e->from_port),
              x + out * (d->label_width[e->route] + (e->lane + 1) * LANE), y, x + out * ARROW,
              colour, x, y, out * ARROW);
    draw_label(e, x + out * (ARROW + 4), y - 5, svg);
}

static void draw_node(const drawing *d, const node *n, const hc_layer *layer, hc_buffer *svg) {
    int x = d->box_left + d->box_width / 2, y = n->top + n->height / 2;
    hc_markup(svg,
              "<rect x='%d' y='%d' width='%d' height='%d' rx='6' fill='%s' stroke='#9aa5b1'/>"
              "<g text-anchor='middle'><text x='%d' y='%d' font-size='14' font-weight='600' "
              "fill='#1f2933'>%s</text><text x='%d' y='%d' font-size='11' fill='#52606d'>%s</text>"
              "</g>\n",
              d->box_left, n->top, d->box_width, n->height, fill_of(layer), x, y - 3,
              layer->object.name, x, y + 14, describe_layer(layer).text);
}

bool hc_graph_svg(const hc_column *column, hc_buffer *svg) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list arrows = list_arrows(column, &pool);
    drawing d = {column, arrows, hc_pool_alloc(&pool, column->layers.count + 1, sizeof(node)),
                 hc_pool_alloc(&pool, arrows.count + 1, sizeof(edge))};
    if (d.nodes && d.edges) {
        lay_out(&d);
        hc_markup(svg,
                  "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%d' height='%d' "
                  "viewBox='0 0 %d %d' font-family='system-ui, sans-serif' font-size='12'>\n"
                  "<title>The network of %s</title>"
                  "<rect width='100%%' height='100%%' fill='white'/>\n",
                  d.width, d.height, d.width, d.height, column->object.name);
        for (int i = 0; i < arrows.count; i++)
            draw_edge(&d, &d.edges[i], svg);
        for (int i = 0; i < column->layers.count; i++)
            draw_node(&d, &d.nodes[i], column->layers.items[i], svg);
        hc_markup(svg, "</svg>\n");
    }
    return !hc_error_pending();
}

// Graphviz reads entities and backslashes in any label.
static void add_dot_label(const char *name, const char *detail, hc_buffer *dot) {
    hc_buffer_format(dot, " [label=\"");
    for (; *name; name++)
        if (*name == '&')
            hc_buffer_format(dot, "&amp;");
        else
            hc_buffer_format(dot, "%s%c", *name == '"' || *name == '\\' ? "\\" : "", *name);
    hc_buffer_format(dot, "\\n%s\"", detail);
}

bool hc_graph_dot(const hc_column *column, hc_buffer *dot) {
    hc_buffer_format(dot, "digraph column {\n"
                          "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n"
                          "  edge [fontname=Helvetica, fontsize=10];\n");
    HC_EACH (const hc_layer, layer, column->layers) {
        hc_buffer_format(dot, "  layer%d", layer->object.index);
        add_dot_label(layer->object.name, describe_layer(layer).text, dot);
        hc_buffer_format(dot, ", fillcolor=\"%s\"];\n", fill_of(layer));
    }
    HC_SCOPED(hc_pool) pool = {0};
    hc_list arrows = list_arrows(column, &pool);
    HC_EACH (const arrow, a, arrows) {
        hc_buffer_format(dot, "  layer%d -> layer%d", a->pre->object.index, a->post->object.index);
        add_dot_label(a->name, a->detail, dot);
        hc_buffer_format(dot, ", color=\"%s\"%s];\n", a->colour,
                         a->is_dashed ? ", style=dashed" : "");
    }
    return hc_buffer_format(dot, "}\n") && !hc_error_pending();
}
