#include "connections/trainable/convolution.h"

// Below this many products for one sample, transforming the weights at each step does not repay.
enum { FEWEST_WINOGRAD_PRODUCTS = 1 << 25 };

// The choice is made for the whole layer, so that it is the same on every layout.
static bool suits_winograd(const hc_convolution *self) {
    const hc_geometry *window = &self->conn->weights->geometry;
    hc_shape pre = self->conn->pre->domain.shape;
    return hc_is_cube_of_three(window) && self->pool <= 2 && pre.nz > 1 &&
           hc_product(hc_element_size(pre), 27 * (int64_t)window->pre_features) >=
               FEWEST_WINOGRAD_PRODUCTS;
}

bool hc_convolution_allocate(hc_convolution *self, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_pool *pool = &column->pool;
    hc_shape subdomain = hc_subdomain_of(&column->grid, conn->post->domain).shape;
    self->conn = conn;
    self->method = suits_winograd(self) ? &hc_winograd_convolution : &hc_direct_convolution;
    self->winners = hc_pool_alloc(pool, hc_shape_size(subdomain), sizeof *self->winners);
    int64_t scratch = 0;
    return self->winners && self->method->allocate(self, &scratch) &&
           hc_arrays_create(&self->scratch, pool, column->threads, scratch);
}

void hc_convolution_prepare(hc_convolution *self) {
    if (hc_form_catches_up(self->conn->weights, &self->arranged))
        self->method->arrange_weights(self);
    if (self->method->prepare)
        self->method->prepare(self);
}
