#include "app/accelerate/dependence.h"

#include "base/text.h"

bool hc_is_one_of(const hc_object *object, const char *keywords) {
    return hc_is_among_words(object->type->keyword, keywords);
}

double hc_number_of(const hc_object *object, const char *param, double otherwise) {
    const hc_binding *binding = hc_find_binding(object, param);
    return binding ? hc_bound_number(binding) : otherwise;
}

const hc_layer *hc_layer_of(const hc_object *object, const char *param) {
    const hc_binding *binding = hc_find_binding(object, param);
    return binding && binding->param->kind == HC_LAYER_NAME ? *(hc_layer **)binding->field : NULL;
}

const hc_layer *hc_source_layer(const hc_layer *layer, int index) {
    if (index < layer->inputs.count)
        return ((const hc_conn *)layer->inputs.items[index])->pre;
    index -= layer->inputs.count;
    if (layer->original && index-- == 0)
        return layer->original;
    return index == 0 ? hc_layer_of(&layer->object, "maskLayerName") : NULL;
}

bool hc_depends_on(const hc_layer *layer, const hc_layer *cause) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list reached = {0};
    bool *is_reached = hc_pool_alloc(&pool, layer->object.column->objects.count + 1, sizeof(bool));
    bool ok = is_reached && hc_list_add(&pool, &reached, (void *)layer), depends = layer == cause;
    for (int next = 0; ok && !depends && next < reached.count; next++) {
        const hc_layer *source;
        for (int i = 0; ok && (source = hc_source_layer(reached.items[next], i)); i++) {
            depends |= source == cause;
            ok = is_reached[source->object.index] || hc_list_add(&pool, &reached, (void *)source);
            is_reached[source->object.index] = true;
        }
    }
    return depends;
}
