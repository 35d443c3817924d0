#include "mpi/reduce.h"

enum { LARGEST_COUNT = 1 << 24 };

static MPI_Datatype partial_type;
static MPI_Op partial_addition;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void add_partials(void *parts, void *totals, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) {
        const hc_partial_sum *part = (const hc_partial_sum *)parts + i;
        hc_partial_sum *total = (hc_partial_sum *)totals + i;
        // Ranks may take the two in either order, so neither a NaN nor a zero's sign may tell.
        double least = fmin(total->least, part->least) + 0.0;
        double greatest = fmax(total->greatest, part->greatest) + 0.0;
        hc_add_partial(total, part);
        total->least = least;
        total->greatest = greatest;
    }
}

static int undefine(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Op_free(&partial_addition);
    return MPI_Type_free(&partial_type);
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
static void define_until_finalize(void) {
    static bool is_defined;
    if (is_defined)
        return;
    MPI_Type_contiguous(sizeof(hc_partial_sum) / sizeof(double), MPI_DOUBLE, &partial_type);
    MPI_Type_commit(&partial_type);
    MPI_Op_create(add_partials, true, &partial_addition);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, undefine, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
    is_defined = true;
}

void hc_reduce_partials(hc_comm comm, hc_partial_sum *partials, int64_t count) {
    hc_count_reduction(comm, count, sizeof *partials);
    for (int64_t at = 0; hc_has_peers(comm) && at < count; at += LARGEST_COUNT) {
        define_until_finalize();
        HC_WAITING(MPI_Allreduce(MPI_IN_PLACE, partials + at,
                                 (int)hc_min64(LARGEST_COUNT, count - at), partial_type,
                                 partial_addition, comm.handle));
    }
}
