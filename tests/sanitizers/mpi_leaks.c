// Linked into a sanitized program, where it keeps what MPI never frees out of the leak check.
#include <mpi.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the runtime's names
void __lsan_disable(void);
void __lsan_enable(void);
const char *__lsan_default_suppressions(void);

// What MPI's own threads take.
const char *__lsan_default_suppressions(void) {
    return "leak:libpmix\nleak:libevent\nleak:libopen-pal\nleak:libopen-rte\n";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    __lsan_disable();
    int status = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return status;
}

int MPI_Finalize(void) {
    __lsan_disable();
    int status = PMPI_Finalize();
    __lsan_enable();
    return status;
}
