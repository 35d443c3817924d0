#include "io/weights/shards.h"

#include "io/pvp/writer.h"
#include "io/weights/restore.h"
#include "mpi/shard.h"

#include <string.h>

// The whole patches from value `first` on that fit into a band.
static hc_shard band_at(const hc_weights *like, int64_t first) {
    int64_t capacity = hc_piece_capacity(like) / like->patch_size * like->patch_size;
    return (hc_shard){first, hc_min64(capacity, hc_arbor_size(like) - first)};
}

// What a rank's shard has of a band, and where that lies in each of them.
typedef struct {
    int count;
    int64_t in_shard, in_band;
} overlap;

static overlap overlap_of(hc_comm comm, int rank, const hc_weights *like, hc_shard band) {
    hc_shard shard = hc_shard_of(hc_arbor_size(like), rank, comm.size);
    hc_shard common = hc_shard_overlap(shard, band);
    return (overlap){(int)common.count, common.first - shard.first, common.first - band.first};
}

static void gather(hc_comm comm, const hc_weights *like, hc_shard range, const float *shard,
                   float *band) {
    overlap part = overlap_of(comm, comm.rank, like, range);
    if (part.count > 0 && comm.rank > 0)
        hc_send_floats(comm, 0, shard + part.in_shard, part.count);
    else if (part.count > 0)
        memcpy(band + part.in_band, shard + part.in_shard, (size_t)part.count * sizeof *band);
    for (int rank = 1; comm.rank == 0 && rank < comm.size; rank++) {
        part = overlap_of(comm, rank, like, range);
        if (part.count > 0)
            hc_receive_floats(comm, rank, band + part.in_band, part.count);
    }
}

static void scatter(hc_comm comm, const hc_weights *like, hc_shard range, const float *band,
                    float *shard) {
    overlap part = overlap_of(comm, comm.rank, like, range);
    if (part.count > 0 && comm.rank > 0)
        hc_receive_floats(comm, 0, shard + part.in_shard, part.count);
    else if (part.count > 0)
        memcpy(shard + part.in_shard, band + part.in_band, (size_t)part.count * sizeof *band);
    for (int rank = 1; comm.rank == 0 && rank < comm.size; rank++) {
        part = overlap_of(comm, rank, like, range);
        if (part.count > 0)
            hc_send_floats(comm, rank, band + part.in_band, part.count);
    }
}

static hc_pvp_weight_header header_of(hc_comm comm, const hc_weights *like, const float *shard,
                                      double time) {
    hc_pvp_weight_header header =
        hc_pvp_weight_header_for(like->held.shape, like->part.shape, 1, time, false);
    hc_pvp_widen_extremes(&header, shard,
                          hc_shard_of(hc_arbor_size(like), comm.rank, comm.size).count);
    float extremes[] = {-header.min, header.max};
    hc_all_reduce(comm, extremes, HC_COUNT(extremes), sizeof *extremes, MPI_FLOAT, MPI_MAX);
    // Which of 0 and -0 is found first depends on the shards, and both come out as 0 here.
    header.min = 0 - extremes[0];
    header.max = 0 + extremes[1];
    return header;
}

void hc_write_shards(hc_comm comm, hc_writer *writer, const hc_weights *like, const float *shard,
                     double time, float *band) {
    hc_pvp_weight_header header = header_of(comm, like, shard, time);
    hc_write(writer, &header, sizeof header);
    for (hc_shard range = band_at(like, 0); range.count > 0;
         range = band_at(like, range.first + range.count)) {
        gather(comm, like, range, shard, band);
        for (int64_t at = 0; comm.rank == 0 && at < range.count; at += like->patch_size)
            hc_pvp_write_patch(writer, &header, band + at);
    }
}

bool hc_read_shards(hc_comm comm, const char *path, const hc_weights *like, float *shard,
                    float *band) {
    hc_pvp_reader reader = {0};
    bool is_open = hc_agree(comm, comm.rank > 0 || (hc_pvp_open(&reader, path, HC_PVP_WEIGHTS) &&
                                                    hc_check_kernels(&reader, like)));
    bool ok = is_open;
    for (hc_shard range = band_at(like, 0); is_open && range.count > 0;
         range = band_at(like, range.first + range.count)) {
        ok =
            ok && (comm.rank > 0 || hc_pvp_read_values(&reader, 0, range.first, range.count, band));
        scatter(comm, like, range, band, shard);
    }
    hc_pvp_close(&reader);
    return hc_agree(comm, ok);
}
