#include "app/predict/model.h"

#include "app/encode/latest.h"
#include "base/log.h"
#include "base/text.h"
#include "io/output/printed.h"
#include "library/types.h"
#include "params/build.h"

#include <string.h>

// A batch has at most so many values in all its layers, unless one sample has more.
enum { BATCH_VALUES = 1 << 21, LARGEST_BATCH = 64 };

// The run has given its warnings already.
static hc_column *build_quietly(hc_model *model) {
    hc_options options = {.params_file = model->params.file};
    hc_log_begin_part(false, "");
    hc_column *column = hc_build_column((hc_column_spec){"", &options, hc_built_in_types(),
                                                         .default_seed = HC_SMALLEST_SEED,
                                                         .parsed = &model->params},
                                        NULL);
    hc_log_end_part();
    return column;
}

static bool read_text(hc_model *model, const char *run, hc_path *file, hc_buffer *text) {
    model->folder = hc_find_run(hc_path_expand(run).text);
    if (model->folder.text[0] == '\0')
        return hc_fail("%s has no pv.params, and no folder output with one; name the outputPath or "
                       "a checkpoint of a run that has trained",
                       run);
    *file = hc_find_printed_params(model->folder.text);
    return hc_text_read(file->text, text);
}

static bool choose_trainer(hc_model *model, const char *choice) {
    HC_SCOPED(hc_buffer) names = {0};
    int matches = 0;
    HC_EACH (const hc_object, object, model->run->objects) {
        if (object->type->family != HC_TRAINER)
            continue;
        hc_buffer_format(&names, "%s%s", names.size ? ", " : "", object->name);
        if (!choice || strcmp(choice, object->name) == 0) {
            model->trainer = object;
            matches++;
        }
    }
    if (names.size == 0)
        return hc_fail("%s has no BackpropTrainer; for sparse codes, use hypercol encode",
                       model->params.file);
    return matches == 1 || hc_fail("choose a trainer of %s with --trainer NAME: %s",
                                   model->params.file, names.data);
}

static bool feeds_output(const hc_network *network, const hc_object *object) {
    HC_EACH (const hc_node, node, network->nodes)
        if (node->is_source && &hc_origin_of(network, node->layer)->object == object)
            return true;
    return false;
}

static bool find_readers(hc_model *model) {
    HC_EACH (const hc_object, object, model->run->objects) {
        if (!feeds_output(hc_network_of(model->trainer), object))
            continue;
        hc_input_layer *reader = hc_as_input((const hc_layer *)object);
        if (!reader)
            return hc_fail("the network is fed by %s, a %s, but predict needs layers that read "
                           "data sets",
                           object->name, object->type->keyword);
        if (reader->covers_border)
            return hc_fail("%s has useInputBCflag, which predict cannot follow", object->name);
        if (!hc_list_add(&model->pool, &model->readers, reader))
            return false;
    }
    return true;
}

bool hc_model_read(hc_model *model, hc_comm comm, const char *run, const char *trainer) {
    HC_SCOPED(hc_buffer) text = {0};
    hc_path file = {""};
    if (!hc_agree(comm, comm.rank > 0 || read_text(model, run, &file, &text)) ||
        !hc_broadcast_buffer(comm, &text))
        return false;
    hc_broadcast(comm, &file, sizeof file);
    model->params = (hc_document){&model->pool, hc_pool_format(&model->pool, "%s", file.text)};
    if (model->params.file && hc_parse_params(&model->params, hc_buffer_text(&text)))
        model->run = build_quietly(model);
    return hc_agree(comm, model->run && choose_trainer(model, trainer) && find_readers(model));
}

// 1 if the connection has no such parameter.
static double step_of(const hc_conn *conn, const char *name, int axis) {
    const hc_binding *binding =
        hc_find_binding(&conn->object, hc_path_format("%s%c", name, hc_axis_capital(axis)).text);
    return binding ? hc_bound_number(binding) : 1;
}

bool hc_model_trims(const hc_model *model, int axis) {
    HC_EACH (const hc_conn, conn, model->run->conns) {
        if (!hc_find_binding(&conn->object, "padding") ||
            !hc_node_of(hc_network_of(model->trainer), conn->post))
            continue;
        int step = (int)(step_of(conn, "stride", axis) * step_of(conn, "maxPoolSize", axis));
        if (step > 0 &&
            conn->post->domain.shape.extent[axis] < conn->pre->domain.shape.extent[axis] / step)
            return true;
    }
    return false;
}

static bool is_needed(const hc_network *network, const hc_object *object) {
    if (object->type->family == HC_CONNECTION) {
        const hc_conn *conn = (const hc_conn *)object;
        return conn->channel >= 0 && hc_node_of(network, conn->post);
    }
    if (object->type->family != HC_LAYER)
        return false;
    HC_EACH (const hc_object, user, object->named_by)
        if (hc_list_find(network->filters, (const void *)user) >= 0 &&
            &((const hc_layer *)user)->original->object == object && is_needed(network, user))
            return true;
    return hc_node_of(network, (const hc_layer *)object) != NULL;
}

static bool sizes_the_column(const char *name) {
    return hc_is_among_words(name, "nx ny nz dt");
}

static bool shapes_a_layer(const char *name) {
    return hc_find_param(hc_layer_shape_params, name) != NULL;
}

// The files that the run started from may be gone, and so are the groups that it has named.
static bool outlasts_training(const char *name) {
    return !hc_starts_with(name, "init") &&
           !hc_is_among_words(name, "weightInitType InitVType triggerLayerName needPostIndexLayer");
}

static void keep_settings(hc_group *group, bool (*is_kept)(const char *name)) {
    for (int i = group->settings.count - 1; i >= 0; i--) {
        const char *name = ((const hc_setting *)group->settings.items[i])->name;
        if (!is_kept(name))
            hc_group_remove(group, name);
    }
}

static bool set(hc_model *model, hc_group *group, const char *name, double number) {
    return hc_group_set_number(&model->pool, group, name, group->where, number) != NULL;
}

static int choose_batch(const hc_network *network) {
    int64_t values = 0;
    HC_EACH (const hc_node, node, network->nodes)
        values += hc_element_size(node->layer->domain.shape);
    return (int)hc_max64(1, hc_min64(LARGEST_BATCH, BATCH_VALUES / hc_max64(1, values)));
}

static bool rewrite_params(hc_model *model) {
    const hc_network *network = hc_network_of(model->trainer);
    hc_group *column = model->params.groups.items[0];
    keep_settings(column, sizes_the_column);
    bool ok = set(model, column, "nbatch", choose_batch(network)) &&
              set(model, column, "stopTime", model->run->dt);
    HC_EACH (const hc_object, object, model->run->objects) {
        hc_group *group = hc_find_group(&model->params, object->name);
        if (!is_needed(network, object)) {
            hc_remove_group(&model->params, group);
        } else if (feeds_output(network, object)) {
            group->keyword = "ConstantLayer";
            keep_settings(group, shapes_a_layer);
            ok = ok && set(model, group, "valueBC", ((const hc_layer *)object)->border_value);
        } else {
            keep_settings(group, outlasts_training);
            ok = ok && (object->parameters.count == 0 || set(model, group, "plasticityFlag", 0));
        }
    }
    return ok;
}

static hc_layer *twin_of(const hc_model *model, const hc_layer *layer) {
    return hc_index_find(&model->column->objects_by_name, layer->object.name);
}

// With no driver around it, the column has neither output nor checkpoints.
bool hc_model_build(hc_model *model, int threads) {
    hc_column *column = model->column = rewrite_params(model) ? build_quietly(model) : NULL;
    if (!column)
        return false;
    hc_place one = HC_ONE_PART;
    column->grid = hc_grid_create(hc_comm_serial(), one, one);
    column->writes_nothing = true;
    model->output = twin_of(model, hc_loss_of(model->trainer)->output);
    return hc_network_resolve(&model->network, &column->object, model->output, model->output) &&
           hc_column_allocate(column, threads) && hc_column_initialize(column);
}

hc_tensor *hc_model_input(const hc_model *model, const hc_input_layer *reader) {
    return hc_history_newest(&twin_of(model, &reader->layer)->history);
}

void hc_model_apply(const hc_model *model) {
    HC_EACH (const hc_input_layer, reader, model->readers)
        hc_layer_fill_halo(twin_of(model, &reader->layer), hc_model_input(model, reader));
    hc_network_forward(&model->network);
}

void hc_model_free(hc_model *model) {
    hc_column_free(model->column);
    hc_column_free(model->run);
    hc_pool_free(&model->pool);
}
