#include "column/interface/shift.h"

#include "mpi/view.h"

struct hc_shifted_input {
    hc_view *view;
    hc_tensor tensor;
};

// A single pixel lies on one rank, and a broadcast layer on all. Towards one, a connection gathers
// from a larger layer by itself.
static bool lines_up(hc_domain pre, hc_domain post) {
    if (pre.replicated || post.replicated)
        return pre.replicated || hc_has_pixels(pre.shape);
    bool is_alike = true;
    for (int a = 0; a < HC_AXES; a++)
        is_alike &=
            pre.shape.extent[a] / pre.grain.at[a] == post.shape.extent[a] / post.grain.at[a];
    return is_alike;
}

static bool cuts_a_grain(const hc_conn *conn) {
    int parts = conn->object.column->grid.size.y;
    for (int part = 1; part < parts && conn->row_grain > 1; part++) {
        int cut = hc_cut(conn->post->domain, HC_Y, parts, part);
        if (cut % conn->row_grain != 0 && cut < conn->post->domain.shape.ny)
            return true;
    }
    return false;
}

// The rows of the post layer between a box and the grain before it.
static int rows_before(const hc_conn *conn, hc_box box) {
    return box.origin.y % hc_max(1, conn->row_grain);
}

static hc_box wanted_at(const void *context, hc_place place) {
    const hc_conn *conn = context;
    hc_shape pre = conn->pre->domain.shape, post = conn->post->domain.shape;
    hc_box box = hc_share(conn->post->domain, conn->object.column->grid.size, place);
    int grain = hc_max(1, conn->row_grain);
    int end = hc_min(post.ny, hc_round_up(box.origin.y + box.shape.ny, grain));
    box.origin.y -= rows_before(conn, box);
    box.shape.ny = end - box.origin.y;
    for (int a = 0; a < HC_AXES; a++) {
        box.origin.at[a] = (int)((int64_t)box.origin.at[a] * pre.extent[a] / post.extent[a]);
        box.shape.extent[a] = (int)((int64_t)box.shape.extent[a] * pre.extent[a] / post.extent[a]);
    }
    box.shape.nf = pre.nf;
    return hc_box_with_halo(box, conn->pre->halo);
}

bool hc_plan_shift(hc_conn *conn) {
    hc_column *column = conn->object.column;
    if ((conn->joint != HC_SHIFTED || lines_up(conn->pre->domain, conn->post->domain)) &&
        !cuts_a_grain(conn))
        return true;
    conn->shifted = hc_pool_alloc(&column->pool, conn->arbors, sizeof *conn->shifted);
    bool ok = conn->shifted != NULL;
    for (int arbor = 0; ok && arbor < conn->arbors; arbor++) {
        conn->shifted[arbor].view = hc_view_create(&column->pool, &column->grid, conn->pre->domain,
                                                   hc_published(conn->pre, 0), wanted_at, conn);
        ok = conn->shifted[arbor].view != NULL;
    }
    return ok;
}

// A view has no halo of its own: the rim of its box becomes one.
static hc_tensor with_halo(hc_tensor view, hc_point halo) {
    if (view.shape.nx == 0)
        return view;
    view.origin += hc_tensor_offset(&view, 0, halo.z, halo.y, halo.x);
    view.shape = hc_shape_with_halo(view.shape, hc_point_minus(view.halo, halo));
    view.halo = halo;
    return view;
}

void hc_shift_input(hc_conn *conn) {
    for (int arbor = 0; conn->shifted && arbor < conn->arbors; arbor++) {
        const hc_tensor *own = hc_published(conn->pre, conn->delay_steps[arbor]);
        hc_tensor *input = &conn->shifted[arbor].tensor;
        *input = with_halo(hc_view_fill(conn->shifted[arbor].view, own), own->halo);
        int64_t rows = (int64_t)rows_before(conn, conn->post->subdomain) *
                       conn->pre->domain.shape.ny / conn->post->domain.shape.ny;
        if (!hc_box_is_empty(conn->post->subdomain))
            input->origin += rows * input->stride_y;
    }
}

const hc_tensor *hc_conn_input(const hc_conn *conn, int arbor) {
    return conn->shifted ? &conn->shifted[arbor].tensor
                         : hc_published(conn->pre, conn->delay_steps[arbor]);
}
