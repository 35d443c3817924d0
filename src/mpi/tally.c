#include "mpi/tally.h"

enum { LARGEST_COUNT = 1 << 24 };

static MPI_Datatype tally_type;
static MPI_Op tally_addition;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void add_tallies(void *parts, void *totals, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) {
        const hc_tally *part = (const hc_tally *)parts + i;
        hc_tally *total = (hc_tally *)totals + i;
        // Ranks may take the two in either order, so neither a NaN nor a zero's sign may tell.
        double least = fmin(total->least, part->least) + 0.0;
        double greatest = fmax(total->greatest, part->greatest) + 0.0;
        hc_add_tally(total, part);
        total->least = least;
        total->greatest = greatest;
    }
}

static int undefine(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Op_free(&tally_addition);
    return MPI_Type_free(&tally_type);
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
static void define_until_finalize(void) {
    static bool is_defined;
    if (is_defined)
        return;
    MPI_Type_contiguous(sizeof(hc_tally) / sizeof(double), MPI_DOUBLE, &tally_type);
    MPI_Type_commit(&tally_type);
    MPI_Op_create(add_tallies, true, &tally_addition);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, undefine, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
    is_defined = true;
}

void hc_combine_tallies(hc_comm comm, hc_tally *tallies, int64_t count) {
    hc_count_reduction(comm, count, sizeof *tallies);
    for (int64_t at = 0; hc_has_peers(comm) && at < count; at += LARGEST_COUNT) {
        define_until_finalize();
        HC_WAITING(MPI_Allreduce(MPI_IN_PLACE, tallies + at,
                                 (int)hc_min64(LARGEST_COUNT, count - at), tally_type,
                                 tally_addition, comm.handle));
    }
}
