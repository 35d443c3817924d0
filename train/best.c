#include "train/best.h"

#include <string.h>

typedef struct {
    hc_parameter *parameter;
    float *values; // of the shard
} copy;

bool hc_best_allocate(hc_best *best, const hc_network *network) {
    *best = (hc_best){network, .loss = INFINITY};
    HC_EACH (hc_parameter, parameter, network->parameters) {
        if (!parameter->is_learned && !parameter->is_statistic)
            continue;
        copy *kept = hc_list_new(&network->trainer->column->pool, &best->copies, sizeof *kept);
        if (!kept ||
            !hc_declare_companion(parameter, HC_BEST_SUFFIX, HC_STATE_OPTIONAL, &kept->values))
            return false;
        kept->parameter = parameter;
    }
    return hc_declare_number(network->trainer, HC_KEPT_LOSS_SUFFIX, HC_FLOAT64, &best->loss,
                             HC_STATE_OPTIONAL);
}

void hc_best_offer(hc_best *best, double loss) {
    if (!(loss < best->loss))
        return;
    best->loss = loss;
    best->is_exported = false;
    HC_EACH (const copy, kept, best->copies) {
        hc_shard shard = hc_parameter_shard(kept->parameter);
        memcpy(kept->values, hc_weights_read(&kept->parameter->values, 0) + shard.first,
               (size_t)shard.count * sizeof(float));
    }
}

// Collective. The network's own arrays are the only ones with room for whole parameters.
static void swap_with_network(const hc_best *best) {
    HC_EACH (const copy, kept, best->copies) {
        hc_shard shard = hc_parameter_shard(kept->parameter);
        float *values = hc_weights_write(&kept->parameter->values, 0);
        for (int64_t i = 0; i < shard.count; i++) {
            float value = values[shard.first + i];
            values[shard.first + i] = kept->values[i];
            kept->values[i] = value;
        }
        hc_gather_parameter(kept->parameter, values);
    }
}

// All files are written before any is replaced, so that a full disk leaves those of one epoch.
static bool replace_files(hc_list parameters, const char *folder) {
    hc_path incoming = hc_path_join(folder, HC_INCOMING_NAME);
    bool ok = hc_export_parameters(parameters, incoming.text);
    HC_EACH (const hc_parameter, parameter, parameters)
        ok = ok && hc_move(hc_parameter_file(parameter, incoming.text).text,
                           hc_parameter_file(parameter, folder).text);
    return ok && hc_remove(incoming.text);
}

// Those of an earlier run, or of a later epoch on another branch.
static bool remove_files(hc_list parameters, const char *folder) {
    bool ok = true;
    HC_EACH (const hc_parameter, parameter, parameters)
        ok = ok && hc_remove(hc_parameter_file(parameter, folder).text);
    return ok;
}

bool hc_best_export(hc_best *best, const char *folder) {
    hc_comm all = best->network->trainer->column->grid.all;
    hc_list parameters = best->network->parameters;
    if (best->is_exported)
        return true;
    if (isinf(best->loss))
        return best->is_exported = hc_agree(all, all.rank > 0 || remove_files(parameters, folder));
    swap_with_network(best);
    bool ok = all.rank > 0 || replace_files(parameters, folder);
    swap_with_network(best);
    return best->is_exported = hc_agree(all, ok);
}
