#include "app/commands.h"

#include "app/campaign/layouts.h"
#include "app/campaign/placement.h"
#include "base/error.h"
#include "library/driver/model.h"
#include "params/flags.h"

#include <math.h>

enum { MOST_RANKS = 1 << 20, MOST_THREADS = 4096 };

static bool check_machine(hc_machine machine) {
    if (machine.ranks < 1 || machine.ranks > MOST_RANKS)
        return hc_fail("--ranks N must give the ranks of one column, from 1 to %d", MOST_RANKS);
    if (machine.threads < 1 || machine.threads > MOST_THREADS)
        return hc_fail("--threads is %d, but takes 1 to %d", machine.threads, MOST_THREADS);
    return (machine.memory > 0 && machine.bandwidth > 0) ||
           hc_fail("--memory and --bandwidth take numbers above 0");
}

static int run(int count, char **arguments) {
    hc_machine machine = {.threads = 1, .memory = INFINITY, .bandwidth = HC_USUAL_BANDWIDTH};
    hc_placement placement = {0};
    const hc_flag flags[] = {{"--ranks", .integer = &placement.ranks},
                             {"--threads", .integer = &machine.threads},
                             {"--memory", .number = &machine.memory},
                             {"--bandwidth", .number = &machine.bandwidth},
                             {"--torus", .text = &placement.torus_text},
                             {"--box", .text = &placement.box_text},
                             {"--instances", .integer = &placement.instances},
                             {"--hosts", .text = &placement.hosts_file},
                             {"--rank-file", .text = &placement.rank_file},
                             {NULL}};
    hc_syntax syntax = {"plan", "PARAMS --ranks N", 0, 1, flags};
    if (!hc_read_command_line(syntax, &count, arguments))
        return HC_MISUSE;
    bool places = placement.torus_text || placement.box_text || placement.instances ||
                  placement.hosts_file || placement.rank_file;
    bool ok = places ? hc_complete_placement(&placement)
                     : count == 1 || hc_fail("expected: hypercol plan %s", syntax.operands);
    machine.ranks = placement.ranks;
    if (!ok || !check_machine(machine))
        return HC_MISUSE;
    return (count == 0 || hc_compare_layouts(arguments[0], machine)) &&
                   (!places || hc_write_placement(&placement))
               ? HC_SUCCESS
               : HC_FAILURE;
}

const hc_subcommand hc_plan_command = {
    "plan", "compare the layouts of a column, and place instances on a torus",
    "PARAMS --ranks N [flags]\n"
    "       hypercol plan [PARAMS] --torus XxYxZ --box XxYxZ [flags]\n\n"
    "Lists the valid grids of N ranks, with the memory of a rank, the bytes of halos and "
    "reductions\n"
    "in a step, and the files in a checkpoint, and recommends one. It opens no input file.\n\n"
    "  --threads N        in each rank (default 1)\n"
    "  --memory GB        that a rank may take\n"
    "  --bandwidth GB/S   of a rank, for the predicted time of the messages (default 10)\n\n"
    "With a torus, it writes the node of each rank, so that each instance has a box of its own "
    "and\n"
    "its ranks go round a ring of neighbours.\n\n"
    "  --ranks N          of one instance (default: one on each node of the box)\n"
    "  --instances N      default: as many as fit\n"
    "  --hosts FILE       the nodes' names, x fastest, to write in place of (x,y,z)\n"
    "  --rank-file FILE   default: ranks.txt\n\n"
    "Example: hypercol plan cosmoflow.params --ranks 128 --torus 48x36x48 --box 8x2x8",
    run};
